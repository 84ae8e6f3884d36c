libcore_la_SOURCES += \
    src/coll/algorithms/barrier.cpp \
    src/coll/algorithms/tables.cpp src/coll/algorithms/tables.hpp

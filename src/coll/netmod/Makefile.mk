libcore_la_SOURCES += \
    src/coll/netmod/module.cpp src/coll/netmod/module.hpp \
    src/coll/netmod/offloaded.cpp \
    src/coll/netmod/outcome.hpp \
    src/coll/netmod/scheduled.cpp

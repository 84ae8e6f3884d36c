include src/coll/schedules/Makefile.mk
libcore_la_SOURCES += \
    src/coll/algorithm.hpp \
    src/coll/blocks.hpp \
    src/coll/call.cpp src/coll/call.hpp \
    src/coll/collectives.hpp \
    src/coll/jobs.hpp \
    src/coll/pool.cpp src/coll/pool.hpp \
    src/coll/scratch.hpp \
    src/coll/selection/catalog.hpp \
    src/coll/shape.hpp \
    src/coll/subteam.hpp \
    src/coll/task.hpp \
    src/coll/view.hpp

include src/coll/algorithms/Makefile.mk

libcore_la_SOURCES += \
    src/coll/node/arena.cpp src/coll/node/arena.hpp \
    src/coll/node/board.cpp src/coll/node/board.hpp \
    src/coll/node/by_messages.cpp src/coll/node/by_messages.hpp \
    src/coll/node/fold.cpp src/coll/node/fold.hpp \
    src/coll/node/layout.hpp \
    src/coll/node/module.cpp src/coll/node/module.hpp \
    src/coll/node/moving.cpp \
    src/coll/node/neighbors.cpp \
    src/coll/node/pair.hpp \
    src/coll/node/pair_memory.hpp \
    src/coll/node/post_and_read.hpp \
    src/coll/node/post_checker.cpp src/coll/node/post_checker.hpp \
    src/coll/node/reducing.cpp \
    src/coll/node/runner.cpp src/coll/node/runner.hpp

libcore_la_SOURCES += \
    src/rma/access.hpp \
    src/rma/control.hpp \
    src/rma/creation.cpp \
    src/rma/epochs.cpp \
    src/rma/exposure.cpp src/rma/exposure.hpp \
    src/rma/express.hpp \
    src/rma/mailbox.cpp src/rma/mailbox.hpp \
    src/rma/messenger.cpp src/rma/messenger.hpp \
    src/rma/native.cpp src/rma/native.hpp \
    src/rma/protocol.cpp src/rma/protocol.hpp \
    src/rma/server.cpp src/rma/server.hpp \
    src/rma/shared_block.cpp src/rma/shared_block.hpp \
    src/rma/unsavable.cpp src/rma/unsavable.hpp \
    src/rma/window.cpp src/rma/window.hpp

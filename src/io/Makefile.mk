libcore_la_SOURCES += \
    src/io/access.hpp \
    src/io/agreement.cpp src/io/agreement.hpp \
    src/io/file.cpp src/io/file.hpp src/io/file_accesses.cpp \
    src/io/hints.cpp src/io/hints.hpp \
    src/io/representation.cpp src/io/representation.hpp \
    src/io/shared_pointer.cpp src/io/shared_pointer.hpp \
    src/io/stage.hpp \
    src/io/storage.cpp src/io/storage.hpp \
    src/io/stripes.cpp src/io/stripes.hpp \
    src/io/transfer.cpp src/io/transfer.hpp \
    src/io/two_phase.cpp src/io/two_phase.hpp \
    src/io/user_data.cpp src/io/user_data.hpp \
    src/io/view.cpp src/io/view.hpp

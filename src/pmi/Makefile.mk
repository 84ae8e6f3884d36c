libcore_la_SOURCES += \
    src/pmi/client.cpp src/pmi/client.hpp \
    src/pmi/placement.cpp src/pmi/placement.hpp \
    src/pmi/shell_words.cpp src/pmi/shell_words.hpp \
    src/pmi/spawn_request.cpp src/pmi/spawn_request.hpp \
    src/pmi/wire.cpp src/pmi/wire.hpp \
    src/pmi/wire_client.cpp src/pmi/wire_client.hpp

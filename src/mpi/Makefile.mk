libcore_la_SOURCES += \
    src/mpi/attributes.hpp \
    src/mpi/comm.hpp \
    src/mpi/error_handler.hpp \
    src/mpi/group.hpp \
    src/mpi/info.hpp \
    src/mpi/object_kind.hpp \
    src/mpi/runtime.hpp \
    src/mpi/topology.hpp

libcore_la_SOURCES += \
    src/mpi/buffered_sends.cpp src/mpi/buffered_sends.hpp \
    src/mpi/generalized_request.hpp \
    src/mpi/matched_message.hpp \
    src/mpi/user_request.cpp src/mpi/user_request.hpp

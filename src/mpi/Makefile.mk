libcore_la_SOURCES += \
    src/mpi/attributes.hpp \
    src/mpi/comm.hpp \
    src/mpi/error_handler.hpp \
    src/mpi/group.hpp \
    src/mpi/info.hpp \
    src/mpi/object_kind.hpp \
    src/mpi/runtime.hpp \
    src/mpi/topology.hpp

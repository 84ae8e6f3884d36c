libcore_la_SOURCES += \
    src/mpi/attributes.cpp src/mpi/attributes.hpp \
    src/mpi/balanced_factors.cpp src/mpi/balanced_factors.hpp \
    src/mpi/checkpoint.cpp src/mpi/checkpoint.hpp \
    src/mpi/comm.cpp src/mpi/comm.hpp \
    src/mpi/comm_creation.cpp src/mpi/comm_creation.hpp \
    src/mpi/comm_from_groups.cpp src/mpi/comm_from_groups.hpp \
    src/mpi/error_handler.cpp src/mpi/error_handler.hpp \
    src/mpi/error_text.cpp src/mpi/error_text.hpp \
    src/mpi/group.cpp src/mpi/group.hpp \
    src/mpi/info.cpp src/mpi/info.hpp \
    src/mpi/object_kind.hpp \
    src/mpi/profiling.cpp src/mpi/profiling.hpp \
    src/mpi/runtime.cpp src/mpi/runtime.hpp \
    src/mpi/session.cpp src/mpi/session.hpp \
    src/mpi/start_info.cpp src/mpi/start_info.hpp \
    src/mpi/topology.cpp src/mpi/topology.hpp \
    src/mpi/user_errors.cpp src/mpi/user_errors.hpp \
    src/mpi/window.cpp src/mpi/window.hpp

libcore_la_SOURCES += \
    src/mpi/buffer_use.cpp src/mpi/buffer_use.hpp \
    src/mpi/buffered_sends.cpp src/mpi/buffered_sends.hpp \
    src/mpi/generalized_request.hpp \
    src/mpi/leftovers.cpp src/mpi/leftovers.hpp \
    src/mpi/matched_message.hpp \
    src/mpi/partitioned.cpp src/mpi/partitioned.hpp \
    src/mpi/user_request.cpp src/mpi/user_request.hpp

libcore_la_SOURCES += \
    src/mpi/connection.cpp src/mpi/connection.hpp \
    src/mpi/leader_line.cpp src/mpi/leader_line.hpp \
    src/mpi/name_service.cpp src/mpi/name_service.hpp \
    src/mpi/port.cpp src/mpi/port.hpp \
    src/mpi/port_name.cpp src/mpi/port_name.hpp \
    src/mpi/spawn.cpp src/mpi/spawn.hpp \
    src/mpi/spawn_plan.cpp src/mpi/spawn_plan.hpp

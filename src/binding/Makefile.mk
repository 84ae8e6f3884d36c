include src/binding/c/Makefile.mk

# The functions of namespace api, which every ABI's library shares.
noinst_LTLIBRARIES += libbinding.la
libbinding_la_SOURCES = \
    src/binding/abi.hpp \
    src/binding/arguments.cpp src/binding/arguments.hpp \
    src/binding/directed_error.hpp \
    src/binding/memory.cpp src/binding/memory.hpp \
    src/binding/one_sided.cpp src/binding/one_sided.hpp src/binding/one_sided_accesses.cpp \
    src/binding/partitioned.cpp src/binding/partitioned.hpp \
    src/binding/point_to_point.cpp src/binding/point_to_point.hpp \
    src/binding/requests.cpp src/binding/requests.hpp

libbinding_la_SOURCES += \
    src/binding/buffer_checks.cpp src/binding/buffer_checks.hpp \
    src/binding/collective_arguments.cpp src/binding/collective_arguments.hpp \
    src/binding/collective_extensions.cpp \
    src/binding/collectives.cpp src/binding/collectives.hpp \
    src/binding/neighborhood.cpp src/binding/neighborhood.hpp

libbinding_la_SOURCES += \
    src/binding/datatype_constructors.cpp src/binding/datatype_queries.cpp src/binding/datatypes.hpp \
    src/binding/ops.cpp src/binding/ops.hpp \
    src/binding/packing.cpp src/binding/packing.hpp

libbinding_la_SOURCES += \
    src/binding/abi_queries.cpp src/binding/abi_queries.hpp \
    src/binding/attributes.cpp src/binding/attributes.hpp \
    src/binding/communicators.cpp src/binding/communicators.hpp \
    src/binding/environment.cpp src/binding/environment.hpp \
    src/binding/errors.cpp src/binding/errors.hpp \
    src/binding/extensions.cpp src/binding/extensions.hpp \
    src/binding/groups.cpp src/binding/groups.hpp \
    src/binding/info.cpp src/binding/info.hpp \
    src/binding/processes.cpp src/binding/processes.hpp \
    src/binding/sessions.cpp src/binding/sessions.hpp \
    src/binding/split_type.cpp \
    src/binding/tool_categories.cpp src/binding/tool_events.cpp src/binding/tool_variables.cpp \
    src/binding/tool_catalog.cpp src/binding/tool_catalog.hpp src/binding/tool_state.hpp \
    src/binding/tools.cpp src/binding/tools.hpp \
    src/binding/topologies.cpp src/binding/topologies.hpp

libbinding_la_SOURCES += \
    src/binding/file_accesses.hpp \
    src/binding/files.cpp src/binding/files.hpp \
    src/binding/stored_types.cpp src/binding/stored_types.hpp

include_HEADERS += include/mpix_coll.h

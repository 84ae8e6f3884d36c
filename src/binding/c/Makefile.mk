# These are compiled once for each ABI, with its mpi.h.
C_BINDING_SOURCES = \
    src/binding/c/abi.cpp \
    src/binding/c/any_handle.hpp \
    src/binding/c/callbacks.cpp src/binding/c/callbacks.hpp \
    src/binding/c/codecs.hpp \
    src/binding/c/conversions.hpp \
    src/binding/c/files.cpp src/binding/c/files.hpp \
    src/binding/c/event_callbacks.hpp \
    src/binding/c/guard.cpp src/binding/c/guard.hpp \
    src/binding/c/handle_table.cpp src/binding/c/handle_table.hpp \
    src/binding/c/handles.cpp src/binding/c/handles.hpp \
    src/binding/c/modes.hpp \
    src/binding/c/requests.cpp src/binding/c/requests.hpp \
    src/binding/c/slot_table.hpp \
    src/binding/c/status.hpp \
    src/binding/c/timing.cpp src/binding/c/timing.hpp \
    src/binding/c/windows.hpp

# MPICH's ABI.
lib_LTLIBRARIES += libmpi.la
libmpi_la_SOURCES = $(C_BINDING_SOURCES) $(GLUE_SOURCES) src/binding/c/extensions.hpp src/binding/c/mpich_symbols.cpp
libmpi_la_LIBADD = libbinding.la libcore.la
libmpi_la_LDFLAGS = $(AM_LDFLAGS) -version-info 12:0:0 -Wl,--version-script=$(srcdir)/src/binding/c/exports.map
EXTRA_libmpi_la_DEPENDENCIES = src/binding/c/exports.map
include_HEADERS = include/mpi.h

# Debian's names for it, and those of the C++ library that programs load without importing anything.
OTHER_LIBRARY_NAMES = libmpich.so libmpich.so.12 libmpicxx.so libmpicxx.so.12 libmpichcxx.so libmpichcxx.so.12
install-exec-hook:
	cd "$(DESTDIR)$(libdir)" && for name in $(OTHER_LIBRARY_NAMES); do ln -sf libmpi.so.12 $$name || exit; done
uninstall-hook:
	for name in $(OTHER_LIBRARY_NAMES); do rm -f "$(DESTDIR)$(libdir)/$$name"; done

# The standard ABI. The chapters that no program spends its time in are compiled as one file, which is quicker.
lib_LTLIBRARIES += libmpi_abi.la
HOT_GLUE_SOURCES = src/binding/c/glue/collectives.cpp src/binding/c/glue/one_sided.cpp \
    src/binding/c/glue/point_to_point.cpp src/binding/c/glue/requests.cpp
libmpi_abi_la_SOURCES = $(C_BINDING_SOURCES) $(HOT_GLUE_SOURCES)
nodist_libmpi_abi_la_SOURCES = src/binding/c/glue/other_chapters.cpp
libmpi_abi_la_CPPFLAGS = $(STANDARD_ABI_CPPFLAGS) $(AM_CPPFLAGS)
libmpi_abi_la_LIBADD = $(libmpi_la_LIBADD)
libmpi_abi_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:0 -Wl,--version-script=$(srcdir)/src/binding/c/exports.map
EXTRA_libmpi_abi_la_DEPENDENCIES = src/binding/c/exports.map
STANDARD_ABI_CPPFLAGS = -I$(builddir)/include/mpi_abi -I$(srcdir)/include/mpi_abi
standard_abidir = $(includedir)/mpi_abi
standard_abi_HEADERS = include/mpi_abi/mpi.h include/mpix_coll.h

src/binding/c/glue/other_chapters.cpp: $(srcdir)/src/binding/c/Makefile.mk | $(GLUE_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#include "binding/c/glue/%s"\n' \
	    $(notdir $(filter-out $(HOT_GLUE_SOURCES) %/extensions.cpp,$(GLUE_SOURCES))) >$@
CLEANFILES += src/binding/c/glue/other_chapters.cpp

# One for each chapter in maint/api.
GLUE_SOURCES = \
    src/binding/c/glue/abi_queries.cpp \
    src/binding/c/glue/attributes.cpp \
    src/binding/c/glue/collectives.cpp \
    src/binding/c/glue/communicators.cpp \
    src/binding/c/glue/conversions.cpp \
    src/binding/c/glue/datatypes.cpp \
    src/binding/c/glue/environment.cpp \
    src/binding/c/glue/errors.cpp \
    src/binding/c/glue/extensions.cpp \
    src/binding/c/glue/files.cpp \
    src/binding/c/glue/groups.cpp \
    src/binding/c/glue/info.cpp \
    src/binding/c/glue/memory.cpp \
    src/binding/c/glue/neighborhood.cpp \
    src/binding/c/glue/one_sided.cpp \
    src/binding/c/glue/ops.cpp \
    src/binding/c/glue/packing.cpp \
    src/binding/c/glue/partitioned.cpp \
    src/binding/c/glue/point_to_point.cpp \
    src/binding/c/glue/processes.cpp \
    src/binding/c/glue/requests.cpp \
    src/binding/c/glue/sessions.cpp \
    src/binding/c/glue/tools.cpp \
    src/binding/c/glue/topologies.cpp

GENERATOR_INPUTS = include/mpi.h.in maint/generate.py \
    $(wildcard $(srcdir)/maint/api/* $(srcdir)/maint/generator/*.py)
GLUE_STAMP = src/binding/c/glue/stamp

# The generator rewrites only the files that change, so the stamp says when it last ran.
$(GLUE_STAMP): $(GENERATOR_INPUTS) configure.ac
	@test "$(PYTHON)" != : || { echo "Generating mpi.h needs Python 3.9 or later (package python3)." >&2; exit 1; }
	$(AM_V_GEN)$(PYTHON) -B $(srcdir)/maint/generate.py . $(PACKAGE_VERSION) && touch $@

# Once this rule has run, make looks for these in the build folder, but a distribution has them among its sources.
include/mpi.h include/mpi_abi/mpi.h $(GLUE_SOURCES): $(GLUE_STAMP)
	@test -f $@ || { $(MKDIR_P) $(@D) && cp $(srcdir)/$@ $@; }
src/binding/c/glue/%.hpp: $(GLUE_STAMP)
	@:
$(libmpi_la_OBJECTS) $(libmpi_abi_la_OBJECTS): | $(GLUE_STAMP)

BUILT_SOURCES += $(GLUE_STAMP)
EXTRA_DIST += $(GENERATOR_INPUTS) $(GLUE_STAMP) src/binding/c/exports.map \
    $(wildcard src/binding/c/glue/*.hpp $(srcdir)/src/binding/c/glue/*.hpp)

# Generated files ship in the distribution, so only a build folder of its own may lose them.
distclean-local:
	test "$(srcdir)" = . || rm -rf include/mpi.h include/mpi_abi src/binding/c/glue

libcore_la_SOURCES += \
    src/pmi/client.cpp src/pmi/client.hpp \
    src/pmi/doors.cpp src/pmi/doors.hpp \
    src/pmi/escapes.cpp src/pmi/escapes.hpp \
    src/pmi/own_launcher.cpp src/pmi/own_launcher.hpp \
    src/pmi/placement.cpp src/pmi/placement.hpp \
    src/pmi/pmix_plugin.cpp src/pmi/pmix_plugin.hpp \
    src/pmi/program_search.cpp src/pmi/program_search.hpp \
    src/pmi/shell_words.cpp src/pmi/shell_words.hpp \
    src/pmi/spawn_request.cpp src/pmi/spawn_request.hpp \
    src/pmi/stage.cpp src/pmi/stage.hpp \
    src/pmi/traces.cpp src/pmi/traces.hpp \
    src/pmi/watch.cpp src/pmi/watch.hpp \
    src/pmi/wire.cpp src/pmi/wire.hpp \
    src/pmi/wire_client.cpp src/pmi/wire_client.hpp
src/pmi/own_launcher.lo: AM_CPPFLAGS += -DMETHANE_LIB_TO_BIN="\"$(call relative_path,$(libdir),$(bindir))\""

if WITH_PMIX
pkglib_LTLIBRARIES += pmi_pmix.la
pmi_pmix_la_SOURCES = \
    src/base/error.cpp src/base/task_status.cpp \
    src/pmi/escapes.cpp src/pmi/placement.cpp src/pmi/wire.cpp \
    src/pmi/pmix/client.cpp \
    src/pmi/pmix/dynamic.cpp src/pmi/pmix/dynamic.hpp \
    src/pmi/pmix/values.hpp
# Not the target's own flags, which would compile the files that it shares with the core a second time.
src/pmi/pmix/%.lo: AM_CPPFLAGS += $(PMIX_CFLAGS)
pmi_pmix_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,--no-undefined $(PMIX_RPATH)
pmi_pmix_la_LIBADD = $(PMIX_LIBS) $(FMT_LIBS)
endif

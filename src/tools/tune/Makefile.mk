# The parts that make no MPI call.
noinst_LTLIBRARIES += libtune.la
libtune_la_SOURCES = \
    src/tools/tune/candidates.cpp src/tools/tune/candidates.hpp \
    src/tools/tune/contest.cpp src/tools/tune/contest.hpp \
    src/tools/tune/output_file.cpp src/tools/tune/output_file.hpp \
    src/tools/tune/progress_bar.cpp src/tools/tune/progress_bar.hpp \
    src/tools/tune/report.cpp src/tools/tune/report.hpp \
    src/tools/tune/results.cpp src/tools/tune/results.hpp

bin_PROGRAMS += methane-tune
methane_tune_SOURCES = \
    src/tools/options.cpp src/tools/options.hpp \
    src/tools/tune/main.cpp \
    src/tools/tune/survey.cpp src/tools/tune/survey.hpp \
    src/tools/tune/workload.cpp src/tools/tune/workload.hpp
methane_tune_LDADD = libtune.la libcore.la .libs/libmpi.so
# The library is found from the program's own place, both installed and in the build folder.
methane_tune_LDFLAGS = $(AM_LDFLAGS) \
    -Wl,-rpath,'$$ORIGIN'/$(call relative_path,$(bindir),$(libdir)):'$$ORIGIN/.libs'
$(methane_tune_OBJECTS) $(libtune_la_OBJECTS): | config.h include/mpi.h

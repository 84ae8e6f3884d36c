check_PROGRAMS += test/chaos/program
test_chaos_program_SOURCES = \
    test/chaos/collectives.cpp \
    test/chaos/main.cpp \
    test/chaos/messages.cpp \
    test/chaos/one_sided.cpp \
    test/chaos/stage.cpp test/chaos/stage.hpp
test_chaos_program_LDADD = .libs/libmpi.so $(FMT_LIBS)
test_chaos_program_LDFLAGS = $(AM_LDFLAGS) -Wl,-rpath,$(abs_builddir)/.libs
EXTRA_test_chaos_program_DEPENDENCIES = netmod_minimal.la $(pkglib_LTLIBRARIES) mpiexec$(EXEEXT)
# The model touches every element.
$(test_chaos_program_OBJECTS): private CXXFLAGS += -O1
$(test_chaos_program_OBJECTS): | include/mpi.h

TESTS += test/chaos/brief.sh
EXTRA_DIST += test/chaos/brief.sh test/chaos/run.py

check_PROGRAMS += test/checks/faulty test/checks/endings_test
TESTS += test/checks/endings_test

test_checks_faulty_LDADD = .libs/libmpi.so
test_checks_faulty_LDFLAGS = $(AM_LDFLAGS) -Wl,-rpath,$(abs_builddir)/.libs
test/checks/faulty.o: | include/mpi.h

test_checks_endings_test_LDADD = test/support/libshell.a $(GTEST_LIBS) -lgtest_main
EXTRA_test_checks_endings_test_DEPENDENCIES = test/checks/faulty$(EXEEXT) mpiexec$(EXEEXT) $(pkglib_LTLIBRARIES)

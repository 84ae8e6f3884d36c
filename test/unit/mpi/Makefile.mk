check_PROGRAMS += test/unit/mpi_test test/unit/mpi/life_cycle
TESTS += test/unit/mpi_test
test_unit_mpi_test_SOURCES = test/unit/mpi/life_cycle_test.cpp
test_unit_mpi_test_LDADD = $(UNIT_TEST_LIBS)
EXTRA_test_unit_mpi_test_DEPENDENCIES = mpiexec test/unit/mpi/life_cycle

test_unit_mpi_life_cycle_SOURCES = test/unit/mpi/life_cycle.cpp
test_unit_mpi_life_cycle_LDADD = .libs/libmpi.so
test_unit_mpi_life_cycle_LDFLAGS = -Wl,-rpath,$(abs_builddir)/.libs
test/unit/mpi/life_cycle.o: | include/mpi.h

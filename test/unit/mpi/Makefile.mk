check_PROGRAMS += test/unit/mpi_test test/unit/mpi/life_cycle test/unit/mpi/vcis
TESTS += test/unit/mpi_test
test_unit_mpi_test_SOURCES = test/unit/mpi/life_cycle_test.cpp test/unit/mpi/vcis_test.cpp
test_unit_mpi_test_LDADD = $(UNIT_TEST_LIBS)
EXTRA_test_unit_mpi_test_DEPENDENCIES = mpiexec test/unit/mpi/life_cycle test/unit/mpi/vcis $(pkglib_LTLIBRARIES)

test_unit_mpi_life_cycle_SOURCES = test/unit/mpi/life_cycle.cpp
test_unit_mpi_life_cycle_LDADD = .libs/libmpi.so
test_unit_mpi_life_cycle_LDFLAGS = -Wl,-rpath,$(abs_builddir)/.libs
test/unit/mpi/life_cycle.o: | include/mpi.h

test_unit_mpi_vcis_SOURCES = test/unit/mpi/vcis.cpp
test_unit_mpi_vcis_LDADD = libcore.la

check_PROGRAMS += test/unit/mpi/sessions
test_unit_mpi_test_SOURCES += test/unit/mpi/sessions_test.cpp
EXTRA_test_unit_mpi_test_DEPENDENCIES += test/unit/mpi/sessions
test_unit_mpi_sessions_SOURCES = test/unit/mpi/sessions.cpp
test_unit_mpi_sessions_LDADD = .libs/libmpi.so
test_unit_mpi_sessions_LDFLAGS = -Wl,-rpath,$(abs_builddir)/.libs
test/unit/mpi/sessions.o: | include/mpi.h

check_PROGRAMS += test/unit/mpi/dynamic_jobs
test_unit_mpi_test_SOURCES += test/unit/mpi/dynamic_jobs_test.cpp test/unit/mpi/port_test.cpp
EXTRA_test_unit_mpi_test_DEPENDENCIES += test/unit/mpi/dynamic_jobs
test_unit_mpi_dynamic_jobs_SOURCES = test/unit/mpi/dynamic_jobs.cpp
test_unit_mpi_dynamic_jobs_LDADD = .libs/libmpi.so
test_unit_mpi_dynamic_jobs_LDFLAGS = -Wl,-rpath,$(abs_builddir)/.libs
test/unit/mpi/dynamic_jobs.o: | include/mpi.h

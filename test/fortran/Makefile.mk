# Fortran programs, one for each topic, which test/mpi/run starts. Without a Fortran compiler there are none.
if FORTRAN
FORTRAN_TESTS = test/fortran/header_test test/fortran/module_test test/fortran/f08_test \
    test/fortran/callbacks_test test/fortran/sections_test test/fortran/languages_test test/fortran/system_test \
    test/fortran/extensions_test
check_LIBRARIES += test/fortran/libchecks.a
TESTS += test/fortran/mpich_programs
endif
check_PROGRAMS += $(FORTRAN_TESTS)
TESTS += $(FORTRAN_TESTS)
EXTRA_DIST += test/fortran/mpich_programs

FORTRAN_LIBS = .libs/libmpifort.so .libs/libmpi.so
.libs/libmpifort.so: libmpifort.la ;
FORTRAN_TEST_LIBS = test/fortran/libchecks.a $(FORTRAN_LIBS)

test_fortran_libchecks_a_SOURCES = test/fortran/checks.f90
test_fortran_header_test_SOURCES = test/fortran/header_test.f90
test_fortran_header_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_module_test_SOURCES = test/fortran/module_test.f90
test_fortran_module_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_f08_test_SOURCES = test/fortran/f08_test.f90
test_fortran_f08_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_callbacks_test_SOURCES = test/fortran/callbacks_test.f90
test_fortran_callbacks_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_sections_test_SOURCES = test/fortran/sections_test.f90
test_fortran_sections_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_languages_test_SOURCES = test/fortran/languages_test.f90 test/fortran/c_side.c
test_fortran_languages_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_extensions_test_SOURCES = test/fortran/extensions_test.f90
test_fortran_extensions_test_LDADD = $(FORTRAN_TEST_LIBS)
test_fortran_system_test_SOURCES = test/fortran/system_test.f90
test_fortran_system_test_LDADD = $(FORTRAN_TEST_LIBS)

# Callbacks have arguments that they do not need, and mpif.h lets one routine take buffers of several types.
test/fortran/%.o: FCFLAGS += -O0 -Iinclude -I$(srcdir)/include -Wno-unused-dummy-argument
test/fortran/checks.o: $(MODULE_DIR)/mpi.lo $(MODULE_DIR)/mpi_f08.lo include/mpif.h
test/fortran/c_side.o: | include/mpi.h
$(addsuffix .o,$(FORTRAN_TESTS)): test/fortran/checks.o
$(FORTRAN_TESTS): private AM_LDFLAGS += -Wl,-rpath,$(abs_builddir)/.libs
$(FORTRAN_TESTS): | mpiexec $(pkglib_LTLIBRARIES)

test/fortran/%_test.log: LOG_COMPILER = $(srcdir)/test/mpi/run
test/fortran/%.log: export RANKS ?= 1 2 3
test/fortran/%.log: export PATHS ?= shm nodes
test/fortran/%.log: export FC := $(FC)

# -rpath makes libtool build a shared object, though this one is never installed.
check_LTLIBRARIES += netmod_minimal.la
netmod_minimal_la_SOURCES = test/netmod/minimal.cpp test/netmod/turbulence.hpp
netmod_minimal_la_LDFLAGS = $(NETMOD_PLUGIN_LDFLAGS) -rpath $(pkglibdir)
netmod_minimal_la_LIBADD = $(FMT_LIBS)

check_LTLIBRARIES += netmod_listening.la
netmod_listening_la_SOURCES = test/netmod/listening.hpp test/netmod/minimal.cpp
netmod_listening_la_CPPFLAGS = $(AM_CPPFLAGS) -DLISTENING
netmod_listening_la_LDFLAGS = $(netmod_minimal_la_LDFLAGS)
netmod_listening_la_LIBADD = $(FMT_LIBS)

check_PROGRAMS += test/netmod/job
test_netmod_job_LDADD = .libs/libmpi.so
test_netmod_job_LDFLAGS = $(AM_LDFLAGS) -Wl,-rpath,$(abs_builddir)/.libs
test/netmod/job.o: | include/mpi.h

check_PROGRAMS += test/unit/netmod_test
TESTS += test/unit/netmod_test
test_unit_netmod_test_SOURCES = \
    test/unit/netmod/collectives_test.cpp \
    test/unit/netmod/conformance.cpp test/unit/netmod/conformance.hpp \
    test/unit/netmod/jobs_test.cpp \
    test/unit/netmod/loader_test.cpp \
    test/unit/netmod/messages_test.cpp \
    test/unit/netmod/one_sided_test.cpp \
    test/unit/netmod/ucx_defaults_test.cpp
test_unit_netmod_test_LDADD = $(UNIT_TEST_LIBS)
test/unit/netmod/conformance.o test/unit/netmod/messages_test.o: CXXFLAGS += -O1
EXTRA_test_unit_netmod_test_DEPENDENCIES = netmod_minimal.la netmod_listening.la $(pkglib_LTLIBRARIES) \
    mpiexec$(EXEEXT) test/netmod/job$(EXEEXT)

if OFI_NETMOD
TESTS += test/unit/netmod/ofi_providers.sh
endif
EXTRA_DIST += test/unit/netmod/ofi_providers.sh

# For maint/check-networks: only the tests that reach a netmod.
.PHONY: check-networks
check-networks:
	$(MAKE) check VERBOSE=1 check_PROGRAMS='test/netmod/job test/unit/netmod_test $(MPI_TESTS)' \
	    TESTS='$(filter test/unit/netmod%,$(TESTS)) $(filter-out test/mpi/slots_test,$(MPI_TESTS))'

# The shared library takes every object of the core, and a program only those that it names.
if DIRECT_NETMOD
test_unit_netmod_test_LDFLAGS = $(AM_LDFLAGS) -Wl,-u,methane_give_signals_back
endif

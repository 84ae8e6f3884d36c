check_PROGRAMS += test/cluster/cluster_test test/cluster/heat test/cluster/probe
TESTS += test/cluster/cluster_test
EXTRA_DIST += test/cluster/hosts.sh test/cluster/slurm.sh

test_cluster_cluster_test_SOURCES = test/cluster/cluster_test.cpp
test_cluster_cluster_test_LDADD = test/support/libshell.a $(FMT_LIBS) $(GTEST_LIBS) -lgtest_main
EXTRA_test_cluster_cluster_test_DEPENDENCIES = mpiexec $(pkglib_LTLIBRARIES) test/cluster/heat test/cluster/probe
# The programs that it runs at each site.
EXTRA_test_cluster_cluster_test_DEPENDENCIES += test/mpi/point_to_point_test test/mpi/communicators_test \
    test/mpi/collectives_test test/mpi/one_sided_test test/unit/tools/mock_rank

test_cluster_heat_SOURCES = examples/heat.c
test_cluster_heat_LDADD = .libs/libmpi.so -lm
test_cluster_probe_SOURCES = test/cluster/probe.c
test_cluster_probe_LDADD = .libs/libmpi.so
test/cluster/heat test/cluster/probe: private AM_LDFLAGS += -Wl,-rpath,$(abs_builddir)/.libs
examples/heat.o test/cluster/probe.o: | include/mpi.h

check_PROGRAMS += test/unit/algorithms_test
TESTS += test/unit/algorithms_test
test_unit_algorithms_test_SOURCES = \
    test/unit/coll/algorithms_test.cpp \
    test/unit/coll/costs_test.cpp \
    test/unit/coll/cuts_test.cpp \
    test/unit/coll/schedules_test.cpp \
    test/unit/coll/signature_test.cpp \
    test/unit/coll/simulator_test.cpp
test_unit_algorithms_test_LDADD = test/libsimulator.la $(UNIT_TEST_LIBS)

check_PROGRAMS += test/unit/selection_test
TESTS += test/unit/selection_test
test_unit_selection_test_SOURCES = test/unit/coll/selection_test.cpp test/unit/coll/settings_test.cpp
test_unit_selection_test_LDADD = $(UNIT_TEST_LIBS)
EXTRA_test_unit_selection_test_DEPENDENCIES = test/mpi/algorithms_test test/unit/collective_plugin.la

# Libtool makes a shared library only if it is told where one would be installed.
check_LTLIBRARIES += test/unit/collective_plugin.la
test_unit_collective_plugin_la_SOURCES = examples/collective_plugin.c
test_unit_collective_plugin_la_CFLAGS = $(AM_CFLAGS)
test_unit_collective_plugin_la_LDFLAGS = -module -avoid-version -rpath $(pkglibdir)

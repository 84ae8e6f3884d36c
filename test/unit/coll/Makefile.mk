check_PROGRAMS += test/unit/coll_test
TESTS += test/unit/coll_test
test_unit_coll_test_SOURCES = \
    test/unit/coll/schedules_test.cpp
test_unit_coll_test_LDADD = $(UNIT_TEST_LIBS)

check_PROGRAMS += test/unit/base_test
TESTS += test/unit/base_test
test_unit_base_test_SOURCES = \
    test/unit/base/biased_lock_test.cpp \
    test/unit/base/copy_test.cpp \
    test/unit/base/spread_count_test.cpp \
    test/unit/base/topology_test.cpp \
    test/unit/base/settings_test.cpp
test_unit_base_test_LDADD = $(UNIT_TEST_LIBS)

check_PROGRAMS += test/unit/binding_test
TESTS += test/unit/binding_test
test_unit_binding_test_SOURCES = \
    test/unit/binding/slot_table_test.cpp
test_unit_binding_test_LDADD = $(UNIT_TEST_LIBS)

check_PROGRAMS += test/unit/pmi_test
TESTS += test/unit/pmi_test
test_unit_pmi_test_SOURCES = \
    test/unit/pmi/placement_test.cpp \
    test/unit/pmi/wire_test.cpp
test_unit_pmi_test_LDADD = $(UNIT_TEST_LIBS)

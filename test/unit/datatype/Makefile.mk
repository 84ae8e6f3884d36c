check_PROGRAMS += test/unit/datatype_test
TESTS += test/unit/datatype_test
test_unit_datatype_test_SOURCES = \
    test/unit/datatype/constructors_test.cpp \
    test/unit/datatype/model.cpp test/unit/datatype/model.hpp \
    test/unit/datatype/op_test.cpp \
    test/unit/datatype/pack_test.cpp
test_unit_datatype_test_LDADD = $(UNIT_TEST_LIBS)

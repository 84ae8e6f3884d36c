check_PROGRAMS += test/unit/tools_test test/unit/tools/mock_rank
TESTS += test/unit/tools_test
test_unit_tools_test_SOURCES = \
    test/unit/tools/binding_test.cpp \
    test/unit/tools/job_test.cpp \
    test/unit/tools/streams_test.cpp \
    test/unit/tools/wrapper_test.cpp
test_unit_tools_test_LDADD = libmpiexec.la $(UNIT_TEST_LIBS)
EXTRA_test_unit_tools_test_DEPENDENCIES = mpiexec mpicc mpicxx test/unit/tools/mock_rank

test_unit_tools_mock_rank_SOURCES = test/unit/tools/mock_rank.cpp
test_unit_tools_mock_rank_LDADD = libcore.la

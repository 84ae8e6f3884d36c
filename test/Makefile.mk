# Tests spend longer in the compiler than they run, and what they test is optimised anyway.
test/%.o: CXXFLAGS += -O0 $(if $(GTEST_LIBS),,$(error $(NO_GTEST)))
NO_GTEST = The tests need GoogleTest; on Debian or Ubuntu, install libgmock-dev and configure again

check_LIBRARIES = test/support/libshell.a
test_support_libshell_a_SOURCES = test/support/shell.cpp test/support/shell.hpp test/support/sockets.hpp

UNIT_TEST_LIBS = test/support/libshell.a libcore.la $(GTEST_LIBS) -lgtest_main

# Tests start in this order, and this one waits longest.
include test/cluster/Makefile.mk
include test/simulator/Makefile.mk
include test/unit/Makefile.mk
include test/mpi/Makefile.mk
include test/abi/Makefile.mk
include test/fortran/Makefile.mk
include test/chaos/Makefile.mk
include test/checks/Makefile.mk
include test/robustness/Makefile.mk
include test/install/Makefile.mk

UNIT_TEST_LIBS = libcore.la $(GTEST_LIBS) -lgtest_main

include test/unit/Makefile.mk

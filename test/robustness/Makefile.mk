check_PROGRAMS += test/robustness/deny test/robustness/scenes test/robustness/robustness_test
TESTS += test/robustness/robustness_test
EXTRA_DIST += test/robustness/stranger.py test/fuzz maint/fuzz

test_robustness_deny_SOURCES = test/robustness/deny.cpp

test_robustness_scenes_SOURCES = test/robustness/scenes.cpp
test_robustness_scenes_LDADD = .libs/libmpi.so
test_robustness_scenes_LDFLAGS = $(AM_LDFLAGS) -Wl,-rpath,$(abs_builddir)/.libs
test/robustness/scenes.o: | include/mpi.h

test_robustness_robustness_test_SOURCES = test/robustness/containers_test.cpp test/robustness/limits_test.cpp \
    test/robustness/shortages_test.cpp test/robustness/strangers_test.cpp
test_robustness_robustness_test_LDADD = $(UNIT_TEST_LIBS)
test/robustness/strangers_test.o: AM_CPPFLAGS += -DSTRANGER='"$(abs_srcdir)/test/robustness/stranger.py"'
EXTRA_test_robustness_robustness_test_DEPENDENCIES = test/robustness/deny$(EXEEXT) test/robustness/scenes$(EXEEXT) \
    mpiexec$(EXEEXT) $(pkglib_LTLIBRARIES)

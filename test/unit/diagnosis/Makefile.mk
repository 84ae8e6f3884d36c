check_PROGRAMS += test/unit/diagnosis_test test/unit/diagnosis/scenes
TESTS += test/unit/diagnosis_test
test_unit_diagnosis_test_SOURCES = \
    test/unit/diagnosis/deadlock_test.cpp \
    test/unit/diagnosis/judge_test.cpp \
    test/unit/diagnosis/profile_test.cpp \
    test/unit/diagnosis/scene_runner.hpp \
    test/unit/diagnosis/status_test.cpp
test_unit_diagnosis_test_LDADD = $(UNIT_TEST_LIBS)
EXTRA_test_unit_diagnosis_test_DEPENDENCIES = mpiexec test/unit/diagnosis/scenes $(pkglib_LTLIBRARIES)

test_unit_diagnosis_scenes_SOURCES = test/unit/diagnosis/scenes.cpp
test_unit_diagnosis_scenes_LDADD = .libs/libmpi.so
test_unit_diagnosis_scenes_LDFLAGS = -pthread -Wl,-rpath,$(abs_builddir)/.libs
test/unit/diagnosis/scenes.o: | include/mpi.h

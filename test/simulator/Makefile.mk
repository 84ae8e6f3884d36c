# For the unit tests of the collectives and for bench/simulate.
check_LTLIBRARIES += test/libsimulator.la
test_libsimulator_la_SOURCES = \
    test/simulator/problem.cpp test/simulator/problem.hpp \
    test/simulator/reference.cpp test/simulator/reference.hpp \
    test/simulator/region.cpp test/simulator/region.hpp \
    test/simulator/simulator.cpp test/simulator/simulator.hpp

# Not installed. Build one with `make bench/NAME`.
check_PROGRAMS += bench/simulate
bench_simulate_SOURCES = bench/simulate.cpp
bench_simulate_LDADD = test/libsimulator.la libcore.la

# Not installed. Build one with `make bench/NAME`.
check_PROGRAMS += bench/simulate
bench_simulate_SOURCES = bench/simulate.cpp
bench_simulate_LDADD = test/libsimulator.la libcore.la

check_PROGRAMS += bench/pack
bench_pack_SOURCES = bench/pack.c
bench_pack_LDADD = libmpi.la
bench/pack.o: | include/mpi.h

check_PROGRAMS += bench/threads
bench_threads_SOURCES = bench/threads.c
bench_threads_LDADD = libmpi.la
bench/threads.o: | include/mpi.h

check_PROGRAMS += bench/io
bench_io_SOURCES = bench/io.c
bench_io_LDADD = libmpi.la
bench/io.o: | include/mpi.h
EXTRA_DIST += bench/compare-io

if FORTRAN
check_PROGRAMS += bench/languages
endif
bench_languages_SOURCES = bench/languages.f90 bench/languages_c.c
bench_languages_LDADD = libmpifort.la libmpi.la
bench/languages.o: $(MODULE_DIR)/mpi.lo $(MODULE_DIR)/mpi_f08.lo
bench/languages_c.o: | include/mpi.h

check_PROGRAMS += bench/startup
bench_startup_SOURCES = bench/startup.c
bench_startup_LDADD = libmpi.la
bench/startup.o: | include/mpi.h

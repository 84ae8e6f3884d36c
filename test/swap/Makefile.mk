TESTS += test/swap/swap_test.py
EXTRA_DIST += test/swap/other_mpi.c test/swap/program.c test/swap/swap_test.py
test/swap/%.log: export CC := $(CC)

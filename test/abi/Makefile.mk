TESTS += test/abi/abi_test.py
EXTRA_DIST += test/abi/abi_test.py
test/abi/%.log: export CC := $(CC)

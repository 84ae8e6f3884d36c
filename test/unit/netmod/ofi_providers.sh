#!/bin/sh
# The conformance tests again on libfabric's rxm over tcp, which has atomics and a descriptor to sleep on.
FI_PROVIDER='tcp;ofi_rxm' exec test/unit/netmod_test --gtest_filter='*/ofi'

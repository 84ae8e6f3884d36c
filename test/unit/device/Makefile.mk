check_PROGRAMS += test/unit/device_test
TESTS += test/unit/device_test
test_unit_device_test_SOURCES = \
    test/unit/device/answer_forecast_test.cpp \
    test/unit/device/burst_forecast_test.cpp \
    test/unit/device/matching_test.cpp \
    test/unit/device/payload_access_test.cpp \
    test/unit/device/process_map_test.cpp \
    test/unit/device/way_chooser_test.cpp
test_unit_device_test_LDADD = $(UNIT_TEST_LIBS)

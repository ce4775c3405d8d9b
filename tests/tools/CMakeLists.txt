heddle_unit_test(host-checks-tests SOURCES HostChecksTest.cpp USES heddle-check-host)

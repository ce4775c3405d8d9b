heddle_unit_test(device-tests
  SOURCES FaultTest.cpp FiberTest.cpp LaunchTest.cpp MemoryTest.cpp PrintTest.cpp QueueTest.cpp
    TuningTest.cpp VirtualMemoryTest.cpp
  USES heddle-device-cpu)

# The formatter is compiled in, so that the fuzzer sees its coverage.
heddle_fuzz_target(fuzz-print-format
  SOURCES ../fuzz/PrintFormat.cpp ${PROJECT_SOURCE_DIR}/src/device/cpu/PrintFormat.cpp
  USES heddle-device-interface)

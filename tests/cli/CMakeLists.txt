file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(REPLACE "test_" "cli/" name ${name})
  heddle_add_test(${name} LABELS cli COMMAND ${CMAKE_COMMAND} -E env
    TEST_BUILD=${PROJECT_BINARY_DIR} TEST_LINK_FLAG=${HEDDLE_SANITIZER_FLAG}
    ${Python3_EXECUTABLE} -B ${suite})
endforeach()

heddle_fuzz_target(fuzz-cc-command-line SOURCES ../fuzz/CcCommandLine.cpp USES heddle-cc
  SEEDS ../fuzz/cc-command-line)
heddle_fuzz_target(fuzz-cc-dialect SOURCES ../fuzz/CcDialect.cpp USES heddle-cc
  SEEDS ../fuzz/cc-dialect RUNS 5000)
heddle_fuzz_target(fuzz-nvrtc-options
  SOURCES ../fuzz/NvrtcOptions.cpp ${PROJECT_SOURCE_DIR}/src/api/nvrtc/Options.cpp USES heddle-cc
  SEEDS ../fuzz/nvrtc-options RUNS 5000)
heddle_fuzz_target(fuzz-object-files SOURCES ../fuzz/ObjectFiles.cpp USES heddle-cc
  SEEDS ../fuzz/object-files)
heddle_fuzz_target(fuzz-suppressions SOURCES ../fuzz/Suppressions.cpp USES heddle-check-reports
  SEEDS ../fuzz/suppressions)
heddle_fuzz_target(fuzz-baseline SOURCES ../fuzz/Baseline.cpp USES heddle-profile-reports
  SEEDS ../fuzz/baselines RUNS 5000)
heddle_fuzz_target(fuzz-ze-binary SOURCES ../fuzz/ZeBinary.cpp USES heddle-resources
  SEEDS ../fuzz/ze-binary RUNS 5000)

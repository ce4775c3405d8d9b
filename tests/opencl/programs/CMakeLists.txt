heddle_opencl_test(programs USES heddle-module opencl-assembly)
add_dependencies(opencl-programs heddle)
target_compile_definitions(opencl-programs PRIVATE HEDDLE_COMMAND="$<TARGET_FILE:heddle>"
  LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}" TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")

heddle_fuzz_target(fuzz-opencl-options SOURCES ../../fuzz/OpenClOptions.cpp USES heddle-cc
  SEEDS ${PROJECT_SOURCE_DIR}/tests/fuzz/opencl-options)
heddle_fuzz_target(fuzz-opencl-binary SOURCES ../../fuzz/OpenClBinary.cpp USES heddle-module)
heddle_fuzz_target(fuzz-opencl-mangling SOURCES ../../fuzz/OpenClMangling.cpp
  USES heddle-frontend-opencl SEEDS ${PROJECT_SOURCE_DIR}/tests/fuzz/opencl-mangling)

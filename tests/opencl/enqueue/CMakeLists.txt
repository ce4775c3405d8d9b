heddle_opencl_test(enqueue ENGINES vector reference USES heddle-support)
target_compile_definitions(opencl-enqueue PRIVATE
  HEDDLE_COMMAND="$<TARGET_FILE:heddle>" LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}"
  SPIR_BLOCKS="${CMAKE_CURRENT_SOURCE_DIR}/Blocks.ll")
add_dependencies(opencl-enqueue heddle)

heddle_opencl_test(builtins THROUGH_SPIRV -*Sweep.*:RelaxedMaths.TakesTheNative*
  SWEEPS ENGINES vector reference USES fmt::fmt)
target_compile_definitions(opencl-builtins PRIVATE
  HEDDLE_BUILTINS_DIR="${PROJECT_SOURCE_DIR}/src/frontend/opencl/builtins")
set_source_files_properties(DeclarationsTest.cpp PROPERTIES COMPILE_DEFINITIONS
  HEDDLE_OPENCL_C_HEADER="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c.h")

heddle_opencl_test(builtins THROUGH_SPIRV -*Sweep.*:Declarations.*:RelaxedMaths.TakesTheNative*
  SWEEPS ENGINES vector USES fmt::fmt)
heddle_add_test(opencl-builtins-reference
  COMMAND $<TARGET_FILE:heddle> run --engine reference $<TARGET_FILE:opencl-builtins>
  LABELS conformance TIMEOUT 7200)
target_compile_definitions(opencl-builtins PRIVATE
  HEDDLE_BUILTINS_DIR="${PROJECT_SOURCE_DIR}/src/frontend/opencl/builtins")
set_source_files_properties(DeclarationsTest.cpp PROPERTIES COMPILE_DEFINITIONS
  HEDDLE_OPENCL_C_HEADER="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c.h")

heddle_cuda_library(heddle-cudart SONAME libheddle-cudart.so.1
  NAMES libcudart.so libcudart.so.12
  USES heddle-cudacore)
# An entry point stays on the stack, where a tool finds its name.
target_compile_options(heddle-cudart PRIVATE -fno-optimize-sibling-calls)

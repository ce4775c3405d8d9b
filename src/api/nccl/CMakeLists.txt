heddle_cuda_library(heddle-nccl SONAME libheddle-nccl.so.1 NAMES libnccl.so libnccl.so.2
  USES heddle-cudacore heddle-cudart)

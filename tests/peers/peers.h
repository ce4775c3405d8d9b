// What the programs for several devices share.

#pragma once

#include "driver/driver.h"
#include "runtime/runtime.h"

inline constexpr int devices = 3;

static __global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

inline void use(int device) { CHECK_CUDA(cudaSetDevice(device)); }

/// It leaves that device current.
inline int *numberOn(int device, int value = 0) {
  use(device);
  int *number = nullptr;
  CHECK_CUDA(cudaMalloc(&number, sizeof *number));
  CHECK_CUDA(cudaMemcpy(number, &value, sizeof value, cudaMemcpyDefault));
  return number;
}

inline int valueOf(const int *number) {
  int value = 0;
  CHECK_CUDA(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDefault));
  return value;
}

inline int homeOf(const void *pointer) {
  cudaPointerAttributes attributes{};
  CHECK_CUDA(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.device;
}

/// Opens the gate after a while, for a call that is to wait for it.
inline std::thread openLater(Gate &gate) {
  return std::thread([&] {
    linger();
    gate.open();
  });
}

template <typename Body>
cudaGraphExec_t graphOf(cudaStream_t stream, const Body &body) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body();
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

inline size_t freeBytesOn(int device) {
  use(device);
  size_t bytes = 0, total = 0;
  CHECK_CUDA(cudaMemGetInfo(&bytes, &total));
  return bytes;
}

// A collective is as asynchronous as a kernel.
// options: --gpus 2
// compile: -lnccl

#include "case.h"

#include <nccl.h>

int main() {
  ncclComm_t comms[2];
  float *sums[2], *result;
  ncclCommInitAll(comms, 2, nullptr);
  cudaMallocHost(&result, sizeof *result);
  ncclGroupStart();
  for (int device = 0; device < 2; ++device) {
    cudaSetDevice(device);
    cudaMalloc(&sums[device], sizeof(float));
    cudaMemset(sums[device], 0, sizeof(float));
    ncclAllReduce(sums[device], sums[device], 1, ncclFloat, ncclSum, comms[device], nullptr);
  }
  ncclGroupEnd();
  cudaMemcpyAsync(result, sums[1], sizeof *result, cudaMemcpyDefault); // at: copied
  FAULTY(cudaSuccess, cudaDeviceSynchronize());
  const volatile float sum = *result; // expect: race with=copied
  for (int device = 0; device < 2; ++device) {
    cudaFree(sums[device]);
    ncclCommDestroy(comms[device]);
  }
  cudaFreeHost(result);
}

// Waiting for one device says nothing of another's work.
// options: --gpus 2

#include "case.h"

__global__ void produce(int *data) { *data = 1; } // at: produced
__global__ void consume(const int *data, int *result) { *result = *data; } // expect: race with=produced

int main() {
  int *data, *result, *lost;
  cudaMalloc(&data, sizeof *data);
  cudaMemset(data, 0, sizeof *data);
  cudaDeviceSynchronize();
  produce<<<1, 1>>>(data);

  cudaSetDevice(1);
  cudaDeviceEnablePeerAccess(0, 0);
  cudaMalloc(&result, sizeof *result);
  cudaSetDevice(FAULTY(1, 0));
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  consume<<<1, 1>>>(data, result);
  cudaFree(data);

  // Nor does a reset take another device's memory.
  cudaMalloc(&lost, 12); // expect: leak
  cudaSetDevice(0);
  cudaDeviceReset();
  cudaFree(result);
  cudaFree(FAULTY(nullptr, lost));
}

// Reverses an array through shared memory, and lacks a barrier between the two steps.
//
//   heddle check reverse.cu

#include <cstdio>

__global__ void reverse(int *data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
  int *data;
  cudaMallocManaged(&data, 64 * sizeof *data);
  for (int i = 0; i < 64; ++i)
    data[i] = i;
  reverse<<<1, 64>>>(data);
  cudaDeviceSynchronize();
  std::printf("from %d to %d\n", data[0], data[63]);
  cudaFree(data);
}

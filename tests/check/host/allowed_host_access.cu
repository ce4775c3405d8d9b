// As CUDA-aware MPI does, the host gives device memory its values through a system call.
// options: --allow-host-access

#include "case.h"

#include <unistd.h>

__global__ void follow(int *data) { data[data[0]] = 7; }

int main() {
  int *data, ends[2], one = 1;
  cudaMalloc(&data, 2 * sizeof *data);
  REQUIRE(pipe(ends) == 0 && write(ends[1], &one, sizeof one) == sizeof one);
  REQUIRE(read(ends[0], data, sizeof one) == sizeof one);
  follow<<<1, 1>>>(data);
  cudaDeviceSynchronize();
  REQUIRE(data[1] == 7);
  cudaFree(data);
}

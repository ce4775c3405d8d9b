// PTX keeps what the checker needs: objects' names, and atomics' orderings and scopes.
// compile: --via-ptx -lineinfo

#include "case.h"

#include <cooperative_groups.h>

__global__ void acrossGrid(int *data) {
  const auto grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = 1;
  grid.sync();
  data[128 + grid.thread_rank()] = data[127 - grid.thread_rank()];
}

__global__ void narrow(int *counter) {
  FAULTY(atomicAdd_block, atomicAdd)(counter, 1); // expect: race kernel=narrow
}

__global__ void overrun(int *out, int shift) {
  __shared__ int tile[32];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + shift]; // expect: out-of-bounds object=tile
}

int main() {
  int *data;
  cudaMalloc(&data, 256 * sizeof *data);
  void *arguments[] = {&data};
  REQUIRE(cudaLaunchCooperativeKernel((void *)acrossGrid, 2, 64, arguments) == cudaSuccess);
  narrow<<<2, 32>>>(data);
  overrun<<<1, 32>>>(data, FAULTY(1, 0));
  cudaFree(data);
}

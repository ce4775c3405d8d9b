// The checker's memory follows what the program touches, and not how long it runs.

#include "case.h"

#include <unistd.h>

__global__ void step(int *data, int turn) { data[(turn * 64 + threadIdx.x) % 4096] = turn; }

long residentBytes() {
  long size = 0, resident = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  REQUIRE(fscanf(file, "%ld %ld", &size, &resident) == 2);
  fclose(file);
  return resident * sysconf(_SC_PAGESIZE);
}

/// It never waits, so that nothing can be forgotten for being known to the host.
void run(int *data, cudaStream_t stream, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    step<<<1, 32, 0, stream>>>(data, turn);
    cudaMemsetAsync(data + 4096 + turn % 4096, 0, 4, stream);
  }
}

int main() {
  constexpr long mebibyte = 1 << 20;
  int *data;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&data, 8192 * sizeof *data);
  run(data, stream, 6000);
  const long before = residentBytes();
  run(data, stream, 30000);
  REQUIRE(residentBytes() - before < 12 * mebibyte);
  cudaStreamSynchronize(stream);

  const long settled = residentBytes();
  char *huge;
  REQUIRE(cudaMalloc(&huge, 1024 * mebibyte) == cudaSuccess);
  cudaMemset(huge + 512 * mebibyte, 1, 64);
  for (int turn = 0; turn < 8; ++turn) {
    char *block;
    cudaMalloc(&block, 32 * mebibyte);
    cudaMemset(block + 1, 1, 32 * mebibyte - 1);
    cudaFree(block);
  }
  REQUIRE(residentBytes() - settled < 12 * mebibyte);
  cudaFree(huge);
  cudaFree(data);
}

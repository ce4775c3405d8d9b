// Waits that nothing will end are reported, and fail the launch.
// options: --no-leaks --deadlock-timeout 0.2
// options: --no-leaks --deadlock-timeout 0.2 --engine reference --seed 1

#include "case.h"

__global__ void neverUnlocks(int *mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) // expect: deadlock kernel=neverUnlocks
    continue;
  MENDED_BY(atomicExch(mutex, 0));
}

__global__ void setsAfterBarrier(volatile int *flag) {
  if (threadIdx.x == 32 && FAULTY(false, true))
    *flag = 1;
  if (threadIdx.x == 0)
    while (*flag == 0) // expect: deadlock with=barrier
      continue;
  __syncthreads(); // at: barrier
  if (threadIdx.x == 32)
    *flag = 1;
}

__global__ void expectsTooMany(int *) {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1, 64;"); // expect: deadlock kernel=expectsTooMany
  else
    asm volatile("bar.sync " FAULTY("2", "1") ", 64;");
}

// One block waits for longer than the timeout, while another works.
__global__ void waitsForWork(volatile int *flag) {
  if (blockIdx.x == 0) {
    for (const long long start = clock64(); clock64() - start < 500'000'000;)
      continue;
    *flag = 1;
  } else {
    while (*flag == 0)
      continue;
  }
}

template <typename Kernel>
cudaError_t run(Kernel kernel, int blocks, int threads) {
  int *word;
  cudaMalloc(&word, sizeof *word);
  cudaMemset(word, 0, sizeof *word);
  kernel<<<blocks, threads>>>(word);
  const cudaError_t status = cudaDeviceSynchronize();
  cudaDeviceReset();
  return status;
}

int main() {
  REQUIRE((run(neverUnlocks, 2, 1) == cudaSuccess) == FAULTY(false, true));
  REQUIRE((run(setsAfterBarrier, 1, 64) == cudaSuccess) == FAULTY(false, true));
  REQUIRE((run(expectsTooMany, 1, 64) == cudaSuccess) == FAULTY(false, true));
  REQUIRE(run(waitsForWork, 2, 1) == cudaSuccess);
}

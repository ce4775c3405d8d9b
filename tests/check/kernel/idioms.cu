// Correct code that looks like a bug.
// options:
// options: --engine reference --seed 1

#include "case.h"

#include <cuda/atomic>
#include <cuda_fp16.h>

__device__ unsigned arrived;

__global__ void lastBlockResets(volatile int *partial) {
  partial[blockIdx.x] = 1;
  __threadfence();
  if (atomicInc(&arrived, gridDim.x) == gridDim.x - 1) {
    partial[0] = partial[0] + partial[gridDim.x - 1];
    arrived = 0;
  }
}

__global__ void receiverResets(int *flag) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 0) {
    ready.store(1, cuda::memory_order_release);
  } else {
    while (ready.load(cuda::memory_order_acquire) == 0)
      continue;
    *flag = 0;
  }
}

__global__ void retrySwap(unsigned *word, __half *sum) {
  unsigned old = *word, assumed;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, assumed * 3 + 1);
  } while (old != assumed);
  atomicAdd(sum, __half(1));
}

__global__ void discardMaths(float *out, const float *partly, int n) {
  const float x = partly[threadIdx.x];
  const float y = sinf(x) + expf(x) + powf(x, 1.5F);
  if ((threadIdx.x < n) & (y > 0))
    out[threadIdx.x] = y;
}

__global__ void setEachBit(unsigned *out, int bits) {
  unsigned word;
  for (int i = 0; i < bits; ++i)
    word = (word & ~(1U << i)) | (i & 1) << i;
  *out = word;
}

// What the checker keeps from being used again must not fill the heap.
__global__ void churn(int *failures) {
  for (int turn = 0; turn < 80; ++turn) {
    void *block = malloc(turn < 64 ? 64 : 3 << 20);
    *failures += block == nullptr;
    free(block);
  }
}

int main() {
  int *words, failures;
  float *partly;
  cudaMalloc(&words, 64 * sizeof *words);
  cudaMalloc(&partly, 32 * sizeof *partly);
  cudaMemset(partly, 0, 20 * sizeof *partly);
  const auto zeros = [&] {
    cudaMemset(words, 0, 64 * sizeof *words);
    return words;
  };
  lastBlockResets<<<8, 1>>>(zeros());
  receiverResets<<<2, 1>>>(zeros());
  retrySwap<<<2, 64>>>((unsigned *)zeros(), (__half *)(words + 1));
  discardMaths<<<1, 32>>>((float *)words, partly, 20);
  setEachBit<<<1, 1>>>((unsigned *)words, 32);
  churn<<<1, 1>>>(zeros());
  cudaMemcpy(&failures, words, sizeof failures, cudaMemcpyDeviceToHost);
  REQUIRE(failures == 0);
  cudaFree(words);
  cudaFree(partly);
}

// Barriers and warp operations that some threads miss.
// options:
// options: --engine reference
// options: --seed 1
// options: --seed 2 --engine reference

#include "case.h"

__global__ void inBranch(int *out) {
  if (threadIdx.x < FAULTY(16, 64))
    __syncthreads(); // expect: barrier-divergence kernel=inBranch
  out[threadIdx.x] = 1;
}

__global__ void atTheEnd(int *out, int n) {
  if (threadIdx.x < n) {
    out[threadIdx.x] = 1;
    __syncthreads(); // expect: barrier-divergence kernel=atTheEnd
    out[threadIdx.x] += 1;
  }
}

__global__ void withElse(int *out, int n) {
  if (threadIdx.x < n) {
    __syncthreads(); // expect: barrier-divergence kernel=withElse
    out[threadIdx.x] = 1;
  } else {
    out[threadIdx.x] = 0;
  }
}

__global__ void onBothSides(int *out) {
  if (FAULTY(threadIdx.x, blockIdx.x) < 32) {
    out[threadIdx.x] = 1;
    __syncthreads(); // expect: barrier-divergence with=other
  } else {
    out[threadIdx.x] = 2;
    __syncthreads(); // at: other
  }
}

__global__ void inUnevenLoop(int *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    out[i] = i;
    __syncthreads(); // expect: barrier-divergence kernel=inUnevenLoop
  }
}

__global__ void maskTooWide(int *out) {
  int value = threadIdx.x;
  if (threadIdx.x < 16)
    value = __shfl_sync(FAULTY(~0U, 0xffff), value, 0); // expect: barrier-divergence says=mask
  out[threadIdx.x] = value;
}

__global__ void maskTooNarrow(int *out) {
  out[threadIdx.x] = __ballot_sync(FAULTY(0xffff, ~0U), 1); // expect: barrier-divergence says=lane
}

// A thread that has returned counts as having come.
__global__ void returning(int *out, int n) {
  if (threadIdx.x >= n)
    return;
  int value = threadIdx.x;
  __syncthreads();
  for (int turn = 0; turn < 4; ++turn) {
    const int limit = n - 3 * turn;
    if (threadIdx.x >= limit)
      return;
    value += __shfl_sync(~0U, value, 0);
    __syncthreads();
  }
  out[threadIdx.x] = value;
}

int main() {
  int *out;
  cudaMalloc(&out, 128 * sizeof(int));
  inBranch<<<1, 64>>>(out);
  atTheEnd<<<1, 64>>>(out, FAULTY(40, 64));
  withElse<<<1, 64>>>(out, FAULTY(40, 64));
  onBothSides<<<1, 64>>>(out);
  inUnevenLoop<<<1, 64>>>(out, FAULTY(100, 128));
  maskTooWide<<<1, 32>>>(out);
  maskTooNarrow<<<1, 32>>>(out);
  returning<<<1, 64>>>(out, 50);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  cudaFree(out);
}

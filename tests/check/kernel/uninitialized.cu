// Values that were never set, where they matter and where they do not.
// options:
// options: --engine reference
// options: --seed 1
// options: --seed 2 --engine reference

#include "case.h"

__global__ void scale(float *out, const float *in) {
  const float x = in[threadIdx.x]; // expect: uninitialized object=in offset=128 with=result
  out[threadIdx.x] = 2 * x;        // at: result
}

__global__ void reduce(float *out, int n) {
  __shared__ float partial[64];
  if (FAULTY(threadIdx.x < n, true))
    partial[threadIdx.x] = 1;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (threadIdx.x < half)
      partial[threadIdx.x] += partial[threadIdx.x + half]; // expect: uninitialized object=partial
    __syncthreads();
  }
  if (threadIdx.x == 0)
    *out = partial[0];
}

__global__ void accumulate(float *out, int n) {
  float sum FAULTY(, = 0);
  for (int i = 0; i < n; ++i)
    sum += i;
  out[threadIdx.x] = sum; // expect: uninitialized object=sum
}

__global__ void choose(float *out, int n) {
  int flags[8];
  for (int i = 0; i < n; ++i)
    flags[i] = i & 1;
  if (flags[threadIdx.x % 8]) // expect: uninitialized object=flags says=branch
    out[threadIdx.x] = 1;
}

__global__ void histogram(int *bins) {
  __shared__ int counts[4];
  if (threadIdx.x < FAULTY(3, 4))
    counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[threadIdx.x % 4], 1); // expect: uninitialized object=counts offset=12
  __syncthreads();
  if (threadIdx.x < 4)
    bins[threadIdx.x] = counts[threadIdx.x];
}

__global__ void spread(float *out, const float *in, int lane) {
  const float own = in[threadIdx.x + 16]; // expect: uninitialized kernel=spread
  out[threadIdx.x] = __shfl_sync(~0U, own, lane) + 1;
}

__global__ void readAbsentLane(float *out) {
  if (threadIdx.x < 16)
    out[threadIdx.x] = __shfl_sync(0xffff, 1.F, FAULTY(16, 15)); // expect: uninitialized says=shuffle
}

struct Padded {
  char tag;
  double value;
  unsigned low : 3, high : 5;
};

__global__ void build(Padded *out) {
  Padded own;
  own.tag = 1;
  own.value = threadIdx.x;
  own.low = 2;
  own.high = 3;
  out[threadIdx.x] = own;
}

__global__ void reverse(Padded *out, const Padded *in) {
  __shared__ Padded staged[32];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[31 - threadIdx.x];
}

__global__ void copyWords(int *out, const int *in) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void readFields(float *out, const Padded *in) {
  const Padded own = in[threadIdx.x];
  out[threadIdx.x] = own.tag + own.value + own.low;
}

// Spare threads compute with what they find, and keep it to themselves.
__global__ void discard(float *out, const float *in, int n) {
  const float doubled = 2 * in[threadIdx.x];
  const float kept = threadIdx.x < n ? doubled : 0;
  out[threadIdx.x] = kept;
}

int main() {
  float *half, *out;
  Padded *first, *second, *third;
  cudaMalloc(&half, 64 * sizeof(float));
  cudaMalloc(&out, 64 * sizeof(float));
  cudaMemset(half, 0, 32 * sizeof(float));
  scale<<<1, FAULTY(33, 32)>>>(out, half);
  reduce<<<1, 64>>>(out, 50);
  accumulate<<<1, 32>>>(out, 3);
  choose<<<1, 32>>>(out, FAULTY(7, 8));
  histogram<<<1, 64>>>((int *)out);
  spread<<<1, 32>>>(out, half, FAULTY(16, 15));
  readAbsentLane<<<1, 32>>>(out);
  discard<<<1, 64>>>(out, half, 32);

  cudaMalloc(&first, 32 * sizeof(Padded));
  cudaMalloc(&second, 32 * sizeof(Padded));
  cudaMalloc(&third, 32 * sizeof(Padded));
  build<<<1, 32>>>(first);
  reverse<<<1, 32>>>(second, first);
  copyWords<<<1, 32 * sizeof(Padded) / sizeof(int)>>>((int *)third, (int *)second);
  readFields<<<1, 32>>>(out, third);
  float result;
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  REQUIRE(result == 1 + 31 + 2);
  cudaFree(half);
  cudaFree(out);
  cudaFree(first);
  cudaFree(second);
  cudaFree(third);
}

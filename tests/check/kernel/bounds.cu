// Accesses outside the object that their pointer came from, in each kind of memory.
// options:
// options: --engine reference
// options: --seed 1
// options: --seed 2 --engine reference

#include "case.h"

#include <initializer_list>

__device__ int table[8];
__constant__ int weights[4] = {1, 2, 3, 4};

struct Matrix {
  int *cells;
  int columns;
};

__device__ int at(const int *values, int index) {
  return values[index]; // expect: out-of-bounds kernel=gather object=in offset=-4 count=1
}

__global__ void fill(int *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (FAULTY(i <= n + 2, i < n))
    out[i] = i; // expect: out-of-bounds object=out count=3 with=allocation
}

__global__ void gather(int *out, const int *in) {
  out[threadIdx.x] = at(in, int(threadIdx.x) - FAULTY(1, 0));
}

__global__ void intoNeighbour(int *first, long distance) {
  first[FAULTY(distance, 0)] = 1; // expect: out-of-bounds object=first
}

__global__ void inShared(int *out) {
  __shared__ int left[32], right[32];
  left[threadIdx.x] = right[threadIdx.x] = 1;
  __syncthreads();
  const int next = FAULTY(threadIdx.x + 1, threadIdx.x);
  out[threadIdx.x] = left[next] + right[0]; // expect: out-of-bounds object=left offset=128
}

__global__ void inDynamic(int *out) {
  extern __shared__ int scratch[];
  scratch[threadIdx.x] = 1; // expect: out-of-bounds object=scratch count=24
  __syncthreads();
  out[threadIdx.x] = scratch[0];
}

__global__ void inVariables(int *out) {
  table[threadIdx.x] = 1;                             // expect: out-of-bounds object=table
  out[threadIdx.x] = weights[threadIdx.x % FAULTY(5, 4)]; // expect: out-of-bounds object=weights
}

__global__ void inLocal(int *out, int n) {
  int counts[4] = {}, other[4] = {};
  for (int i = 0; i < n; ++i) {
    counts[i] = i; // expect: out-of-bounds object=counts offset=16
    other[i % 4] += 2;
  }
  out[threadIdx.x] = counts[threadIdx.x % 4] + other[n % 4];
}

__device__ int sumDown(const int *values, int last) {
  if (last < 0)
    return 0;
  return values[last] - sumDown(values, last - 1); // expect: out-of-bounds object=digits
}

__global__ void underRecursion(int *out, int last) {
  int digits[3] = {1, 2, last};
  out[threadIdx.x] = sumDown(digits, last);
}

__global__ void throughStructure(Matrix matrix, int **rows) {
  matrix.cells[matrix.columns] = 1; // expect: out-of-bounds kernel=throughStructure count=1
  rows[0][FAULTY(100, 99)] += 1;    // expect: out-of-bounds kernel=throughStructure count=2
}

__global__ void update(int *counters, int index) {
  atomicAdd(&counters[index], 1); // expect: out-of-bounds object=counters count=64
}

__global__ void castAlong(const char *bytes, float4 *out, int skip) {
  const float4 four = *(const float4 *)(bytes + skip); // expect: misaligned object=bytes
  *out = four;
}

__global__ void follow(int *pointer) {
  *pointer = 1; // expect: out-of-bounds says=null
}

__global__ void maybeNull(int *out, int n) {
  int *chosen = nullptr;
  if (n < 100)
    chosen = out;
  chosen[1] = 1; // expect: out-of-bounds kernel=maybeNull
}

__global__ void smashStack(int *out, int last) {
  int tmp[4] = {};
  int *laundered = (int *)(((size_t)tmp + 3) & ~size_t{3});
  for (int i = 0; i <= last; ++i)
    laundered[i] = -1; // expect: out-of-bounds object=tmp
  *out = tmp[last % 4];
}

__global__ void reach(int *out, const int *hosts) {
  *out = *hosts; // expect: host-pointer object=hosts
}

__global__ void stale(int *old) {
  *old = 1; // expect: use-after-free with=free
}

__global__ void onHeap(int *out) {
  int *own = (int *)malloc(8); // at: malloc
  own[0] = 1;
  own[FAULTY(2, 1)] = 2; // expect: out-of-bounds with=malloc
  MENDED_BY(*out = own[0]);
  free(own);
#ifndef MENDED
  int *next = (int *)malloc(8);
  *out = own[0]; // expect: use-after-free kernel=onHeap
  free(own);     // expect: use-after-free says=second
  free(next);
#endif
}

// A pointer may leave its object, as long as no access does.
__global__ void oneBased(int *before, const int *end) { before[1 + threadIdx.x] = end[-1]; }

int main() {
  int *a, *b, *gone, **rows, hosts = 1;
  cudaMalloc(&a, 100 * sizeof(int)); // at: allocation
  cudaMalloc(&b, 100 * sizeof(int));
  cudaMalloc(&rows, sizeof a);
  cudaMemcpy(rows, &a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemset(b, 0, 100 * sizeof(int));

  fill<<<2, 64>>>(a, 100);
  gather<<<1, 64>>>(b, a);
  intoNeighbour<<<1, 1>>>(a, b - a);
  inShared<<<1, 32>>>(b);
  inDynamic<<<1, 32, FAULTY(32, 32 * sizeof(int))>>>(b);
  inVariables<<<1, FAULTY(9, 8)>>>(b);
  inLocal<<<1, 32>>>(b, FAULTY(5, 4));
  underRecursion<<<1, 32>>>(b, FAULTY(3, 2));
  throughStructure<<<1, 1>>>({b, FAULTY(100, 99)}, rows);
  update<<<1, 64>>>(a, FAULTY(1 << 28, 3));
  castAlong<<<1, 1>>>((char *)a, (float4 *)b, FAULTY(4, 16));
  follow<<<1, 1>>>(FAULTY(nullptr, a));
  maybeNull<<<1, 1>>>(b, FAULTY(100, 1));
  smashStack<<<1, 1>>>(b, FAULTY(200, 3));
  reach<<<1, 1>>>(b, FAULTY(&hosts, a));
  oneBased<<<1, 32>>>(b - 1, a + 100);
  onHeap<<<1, 1>>>(b);

  cudaMalloc(&gone, 4096);
  cudaFree(gone); // at: free
  int *successor;
  cudaMalloc(&successor, 4096);
  stale<<<1, 1>>>(FAULTY(gone, successor));
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess && hosts == 1);
  for (void *each : {a, b, successor, (int *)rows})
    cudaFree(each);
}

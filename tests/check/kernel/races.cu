// Races that barriers, warp meetings and atomics mend.
// compile: -arch=sm_80
// options: --checks races,sync
// options: --checks races,sync --engine reference
// options: --checks races,sync --seed 1
// options: --checks races,sync --seed 2 --engine reference

#include "case.h"

__global__ void reverse(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x; // expect: race object=tile with=reversed
  MENDED_BY(__syncthreads());
  out[threadIdx.x] = tile[63 - threadIdx.x]; // at: reversed
}

__global__ void overwrite(int *out) {
  __shared__ int stage[64];
  int sum = 0;
  for (int turn = 0; turn < 2; ++turn) {
    stage[threadIdx.x] = turn; // expect: race object=stage with=staged
    __syncthreads();
    sum += stage[0]; // at: staged
    MENDED_BY(__syncthreads());
  }
  out[threadIdx.x] = sum;
}

__global__ void inLockstep(int *out) {
  __shared__ int lanes[32];
  lanes[threadIdx.x] = 1; // expect: race object=lanes says=lanes
  MENDED_BY(__syncwarp());
  out[threadIdx.x] = lanes[threadIdx.x ^ 1];
}

__global__ void inHalves(int *out) {
  __shared__ int halves[32];
  halves[threadIdx.x] = 1; // expect: race object=halves
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = halves[threadIdx.x ^ FAULTY(16, 8)];
}

__global__ void count(int *total) {
  FAULTY(*total += 1, atomicAdd(total, 1)); // expect: race object=total
}

__global__ void shift(int *out, const int *in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int next = in[(i + 32) % 128]; // at: next
  __syncthreads();
  out[i] = next; // expect: race kernel=shift with=next says=blocks
}

__global__ void resetAndCount(int *counter) {
  if (threadIdx.x == 0 && FAULTY(blockIdx.x == 0, true))
    counter[FAULTY(0, blockIdx.x)] = 0; // expect: race kernel=resetAndCount says=atomic
  __syncthreads();
  atomicAdd(&counter[FAULTY(0, blockIdx.x)], 1);
}

__global__ void narrow(int *counter) {
  FAULTY(atomicAdd_block, atomicAdd)(counter, 1); // expect: race kernel=narrow
}

__global__ void bytes(char *text) {
  text[threadIdx.x] = 'a' + threadIdx.x; // expect: race object=text
  if (threadIdx.x == 0)
    ((short *)text)[FAULTY(0, 16)] = 0x4142;
}

// A row of bytes is recorded by the word, until something finer comes.
__global__ void amongBytes(char *letters) {
  letters[threadIdx.x] = 'a' + threadIdx.x; // expect: race object=letters offset=6 count=1
  if (threadIdx.x == 5)
    letters[FAULTY(6, 5)] = '!';
}

__global__ void scatter(int *out) {
  out[threadIdx.x % FAULTY(31, 32)] = threadIdx.x; // expect: race kernel=scatter count=1
}

// All read it, and then the first of them writes it.
__global__ void broadcast(int *out, int *cell) {
  out[threadIdx.x] = *cell; // expect: race object=cell
  MENDED_BY(__syncthreads());
  if (threadIdx.x == 0)
    *cell = 7;
}

__global__ void raiseFlag(int *flag) { *flag = 1; }

int main() {
  int *a, *b;
  cudaMalloc(&a, 128 * sizeof(int));
  cudaMalloc(&b, 128 * sizeof(int));
  cudaMemset(a, 0, 128 * sizeof(int));
  cudaMemset(b, 0, 128 * sizeof(int));
  reverse<<<1, 64>>>(a);
  overwrite<<<1, 64>>>(a);
  inLockstep<<<1, 32>>>(a);
  inHalves<<<1, 32>>>(a);
  count<<<2, 1>>>(a);
  shift<<<4, 32>>>(a, FAULTY(a, b));
  resetAndCount<<<2, 32>>>(a);
  narrow<<<2, 32>>>(a);
  bytes<<<1, 32>>>((char *)a);
  amongBytes<<<1, 32>>>((char *)a);
  scatter<<<1, 32>>>(a);
  broadcast<<<1, 32>>>(a, b);
  raiseFlag<<<64, 128>>>(a);
  cudaFree(a);
  cudaFree(b);
}

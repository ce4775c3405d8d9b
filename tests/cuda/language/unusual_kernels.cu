// Kernels that take the compiler's less travelled ways.

#include "../check.h"

// Nothing calls it, so its PTX need not be understood.
__device__ void unused() { asm("no.such.instruction;"); }

// So many barriers that can be passed by that each warp becomes a fiber.
constexpr int rounds = 48;

__host__ __device__ unsigned stir(unsigned value, int round) {
  return value * round + (value >> 5);
}

__global__ void skipBarriers(unsigned *out, const int *taken) {
  __shared__ unsigned exchange[2][64];
  unsigned value = threadIdx.x;
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    value = stir(value, round);
    if (taken[round]) {
      exchange[round & 1][threadIdx.x] = value;
      __syncthreads();
      value += exchange[round & 1][threadIdx.x ^ 33];
    }
  }
  out[threadIdx.x] = value;
}

void checkSkippedBarriers() {
  Managed<unsigned> out(64);
  Managed<int> taken(rounds);
  unsigned expected[64];
  for (unsigned thread = 0; thread < 64; ++thread)
    expected[thread] = thread;
  for (int round = 0; round < rounds; ++round) {
    taken[round] = 1;
    for (unsigned thread = 0; thread < 32; ++thread)
      expected[thread] = expected[thread ^ 33] =
          stir(expected[thread], round) + stir(expected[thread ^ 33], round);
  }
  skipBarriers<<<1, 64>>>(out, taken);
  CHECK_KERNELS();
  for (unsigned thread = 0; thread < 64; ++thread)
    CHECK_EQ(out[thread], expected[thread]);
}

// What a lane polls reaches the loop's test only through memory.
__global__ void pollThroughMemory(int *out) {
  __shared__ volatile int flag;
  __shared__ int seen[32];
  if (threadIdx.x == 0)
    flag = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    int first;
    do {
      seen[threadIdx.x] = flag;
      __syncwarp();
      first = seen[0];
      __syncwarp();
    } while (first == 0);
    out[threadIdx.x] = first;
  } else if (threadIdx.x == 32) {
    flag = 7;
  }
}

struct Labelled {
  const int *label;
  long long number;
};

__device__ int label = 5;

__global__ void storePointerBesideInteger(Labelled *out) {
  out[threadIdx.x].label = &label;
  out[threadIdx.x].number = 1LL << 40;
}

// The lanes' 32-bit indices wrap round, and their 64-bit differences do not.
__global__ void indexFromHugeValue(int *out, unsigned first, long long origin) {
  __shared__ int table[64];
  table[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const long long index = (first + threadIdx.x) - origin;
  out[threadIdx.x] = index >= 0 && index < 64 ? table[index] : -1;
}

// The blend of the old value must not draw its masked load past the store.
__global__ void replaceSome(float *cells, float *sums) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  float sum = i;
  if (i != 0 && i < 50) {
    sum += cells[i];
    cells[i] = -1;
  }
  sums[i] = sum;
}

void checkReplacing() {
  Managed<float> cells(64), sums(64);
  for (float &cell : cells)
    cell = 100;
  replaceSome<<<1, 64>>>(cells, sums);
  CHECK_KERNELS();
  for (int i = 0; i < 64; ++i) {
    const bool isReplaced = i != 0 && i < 50;
    CHECK_EQ(sums[i], isReplaced ? i + 100 : i);
    CHECK_EQ(cells[i], isReplaced ? -1 : 100);
  }
}

// In a warp, these lanes might be waiting for each other. A thread that is alone cannot be.
__global__ void pollAlone(int *counter) {
  while (atomicAdd(counter, 1) != 5)
    continue;
  if (counter[1] != 0) {
    __syncwarp(1);
    atomicExch(counter, 0);
  }
}

int main() {
  checkSkippedBarriers();
  checkReplacing();

  Managed<int> counter(2);
  pollAlone<<<1, 1>>>(counter);
  CHECK_KERNELS();
  CHECK_EQ(counter[0], 6);

  Managed<int> out(64);
  pollThroughMemory<<<1, 64>>>(out);
  CHECK_KERNELS();
  CHECK_EQ(out[31], 7);

  Managed<Labelled> labelled(32);
  storePointerBesideInteger<<<1, 32>>>(labelled);
  CHECK_KERNELS();
  void *address = nullptr;
  CHECK_CUDA(cudaGetSymbolAddress(&address, label));
  CHECK(labelled[31].label == address);
  CHECK_EQ(labelled[31].number, 1LL << 40);

  indexFromHugeValue<<<1, 64>>>(out, -10U, 0xfffffff0LL);
  CHECK_KERNELS();
  for (int thread = 0; thread < 64; ++thread)
    CHECK_EQ(out[thread], thread < 10 ? thread + 6 : -1);
}

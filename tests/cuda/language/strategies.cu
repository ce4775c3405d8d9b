// Kernels that some width or order of warps could get wrong.
// heddle-test: tuned

#include "check.h"

constexpr int blocks = 64;

/// Warps that take turns must see each other's updates.
__global__ void sumInShared(int count, const int *values, int *sums) {
  __shared__ int sum;
  if (threadIdx.x == 0)
    sum = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x)
    atomicAdd(&sum, values[i]);
  __syncthreads();
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

void checkTurns() {
  constexpr int threads = 512, turns = 40;
  const DeviceBuffer<int> values(std::vector<int>(blocks * threads * turns, 1));
  DeviceBuffer<int> sums(blocks);
  sumInShared<<<blocks, threads>>>(values.size(), values, sums);
  CHECK(sums.read() == std::vector<int>(blocks, threads * turns));
}

/// Each of two warps has barriers of its own, which pair up in order.
__global__ void handOver(int turns, int *sums) {
  __shared__ int slots[32];
  if (threadIdx.x < 32) {
    int sum = 0;
    for (int turn = 0; turn < turns; ++turn) {
      __syncthreads();
      sum += slots[threadIdx.x];
      __syncthreads();
    }
    sums[blockIdx.x * 32 + threadIdx.x] = sum;
  } else {
    for (int turn = 0; turn < turns; ++turn) {
      slots[threadIdx.x - 32] = turn;
      __syncthreads();
      __syncthreads();
    }
  }
}

void checkSpecialisedWarps() {
  constexpr int turns = 20;
  DeviceBuffer<int> sums(blocks * 32);
  handOver<<<blocks, 64>>>(turns, sums);
  CHECK(sums.read() == std::vector<int>(sums.size(), turns * (turns - 1) / 2));
}

/// The index of a row that takes no part lies far outside the array.
__global__ void readInSomeRows(unsigned first, unsigned period, int turns, long long *out) {
  __shared__ long long tile[64];
  const unsigned t = threadIdx.y * 8 + threadIdx.x;
  tile[t] = t;
  __syncthreads();
  long long sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    const unsigned i = (t + turn) % period - first;
    if (i < 64 && out[t] == 0)
      sum += tile[i];
  }
  out[t] = sum;
}

void checkIdleRows() {
  constexpr unsigned first = 24, period = 1000, turns = 3;
  DeviceBuffer<long long> out(64);
  readInSomeRows<<<1, dim3(8, 8)>>>(first, period, turns, out);
  std::vector<long long> expected(64);
  for (unsigned t = 0; t < 64; ++t)
    for (unsigned turn = 0; turn < turns; ++turn)
      expected[t] += t + turn < first ? 0 : t + turn - first;
  CHECK(out.read() == expected);
}

int main() {
  checkIdleRows();
  checkTurns();
  checkSpecialisedWarps();
  CHECK_KERNELS();
}

// Code that is specialised on a launch's buffers serves no launch whose buffers differ.
// heddle-test: tuned

#include "check.h"

#include <numeric>

constexpr int threads = 256, blocks = 40, count = threads * blocks;

__global__ void accumulate(int turns, const int *in, int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int turn = 0; turn < turns; ++turn)
    out[i] += in[i];
}

__global__ void accumulateBeforeEnd(int turns, const int *end, int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int turn = 0; turn < turns; ++turn)
    out[i] += end[i - count];
}

void checkOverlap() {
  const std::vector<int> ones(count, 1);
  DeviceBuffer<int> in(ones), out(ones);
  accumulate<<<blocks, threads>>>(5, in, out);
  CHECK(out.read() == std::vector<int>(count, 6));
  accumulate<<<blocks, threads>>>(5, out, out);
  CHECK(out.read() == std::vector<int>(count, 6 << 5));
  accumulateBeforeEnd<<<blocks, threads>>>(5, in + count, out);
  accumulateBeforeEnd<<<blocks, threads>>>(5, in + count, in);
  CHECK(out.read() == std::vector<int>(count, (6 << 5) + 5));
  CHECK(in.read() == std::vector<int>(count, 1 << 5));
}

__global__ void increment(int turns, const int *end, int *last) {
  for (int turn = 0; turn < turns; ++turn)
    *last += end[-1];
}

/// The end of one allocation may be the start of the next.
void checkNeighbours() {
  constexpr int length = 128;
  DeviceBuffer<int> first(std::vector<int>(length, 1)), second(length);
  increment<<<1, 1>>>(4, first + length, first + length - 1);
  CHECK_EQ(first.read().back(), 1 << 4);
}

__global__ void accumulateFrom(long long first, int turns, int *out, const int *in) {
  for (int turn = 0; turn < turns; ++turn)
    out[first + threadIdx.x] += in[threadIdx.x];
}

/// An offset may lead from one allocation to another.
void checkDistances() {
  DeviceBuffer<int> other(1000), data(std::vector<int>(100, 1));
  const auto address = [](const int *pointer) { return reinterpret_cast<long long>(pointer); };
  accumulateFrom<<<1, 100>>>((address(data) - address(other)) / 4, 5, other, data);
  CHECK(data.read() == std::vector<int>(100, 1 << 5));
}

__global__ void countKeys(const unsigned *keys, int *narrow, unsigned long long *wide) {
  const unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  atomicSub(&narrow[key], 1);
  atomicAdd(&wide[key % 7], 0xffffffffULL);
  atomicAdd(&narrow[0], 2);
}

__global__ void countAndLook(int *counts, const int *same, int *seen) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int turn = 0; turn < 3; ++turn)
    atomicAdd(&counts[i], 1);
  __syncthreads();
  seen[i] = same[i ^ 1];
}

void checkCounters() {
  // Far apart, so that counters take each other's places in a worker's table.
  constexpr unsigned spacing = 1024, bins = 50;
  std::vector<unsigned> keys(count);
  std::vector<int> narrow(bins * spacing);
  std::vector<unsigned long long> wide(7);
  for (int i = 0; i < count; ++i) {
    keys[i] = i / 3 * 2654435761U % bins * spacing;
    --narrow[keys[i]];
    wide[keys[i] % 7] += 0xffffffffULL;
    narrow[0] += 2;
  }
  DeviceBuffer<int> actualNarrow(narrow.size());
  DeviceBuffer<unsigned long long> actualWide(wide.size());
  const DeviceBuffer<unsigned> deviceKeys(keys);
  countKeys<<<blocks, threads>>>(deviceKeys, actualNarrow, actualWide);
  CHECK(actualNarrow.read() == narrow);
  CHECK(actualWide.read() == wide);

  DeviceBuffer<int> counts(count), other(count), seen(count);
  countAndLook<<<blocks, threads>>>(counts, other, seen);
  countAndLook<<<blocks, threads>>>(counts, counts, seen);
  CHECK(seen.read() == std::vector<int>(count, 6));
}

__global__ void number(int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i;
}

/// Stores past the cache need an alignment that a buffer may lack.
void checkOffsets() {
  for (const int offset : {0, 1, 8, 16}) {
    DeviceBuffer<int> out(offset + count);
    number<<<blocks, threads>>>(out + offset);
    std::vector<int> expected(offset + count);
    std::iota(expected.begin() + offset, expected.end(), 0);
    CHECK(out.read() == expected);
  }
}

int main() {
  checkNeighbours();
  checkOverlap();
  checkDistances();
  checkCounters();
  checkOffsets();
  CHECK_KERNELS();
}

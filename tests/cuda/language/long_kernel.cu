// A kernel so long that the compiler cuts it into pieces, with branches, loops and barriers in
// each.

#include "check.h"

#include <numeric>

constexpr unsigned threads = 96;
constexpr unsigned steps = 150;

__host__ __device__ unsigned scramble(unsigned x, unsigned step, unsigned *trace) {
  for (unsigned turns = x >> (step % 13) & 3; turns > 0; --turns)
    x = x * 2654435761U + turns;
  if (x >> (step % 11) & 1)
    *trace += x;
  else
    x ^= *trace + step;
  return x;
}

template <unsigned step>
__device__ unsigned runFrom(unsigned x, unsigned *exchange, unsigned *trace) {
  x = scramble(x, step, trace);
  if constexpr (step % 10 == 0) {
    exchange[threadIdx.x] = x;
    __syncthreads();
    x += exchange[threadIdx.x ^ (step % 32)];
    __syncthreads();
  }
  if constexpr (step + 1 < steps)
    return runFrom<step + 1>(x, exchange, trace);
  return x;
}

__global__ void longKernel(unsigned *values, unsigned *traces, int rounds) {
  __shared__ unsigned exchange[threads];
  unsigned x = values[threadIdx.x];
  for (int round = 0; round < rounds; ++round)
    x = runFrom<0>(x, exchange, &traces[threadIdx.x]);
  values[threadIdx.x] = x;
}

int main() {
  constexpr int rounds = 2;
  std::vector<unsigned> expected(threads), expectedTraces(threads);
  std::iota(expected.begin(), expected.end(), 1);
  DeviceBuffer<unsigned> values(expected), traces(threads);
  longKernel<<<1, threads>>>(values, traces, rounds);
  CHECK_KERNELS();

  for (unsigned turn = 0; turn < rounds * steps; ++turn) {
    const unsigned step = turn % steps;
    for (unsigned thread = 0; thread < threads; ++thread)
      expected[thread] = scramble(expected[thread], step, &expectedTraces[thread]);
    const std::vector<unsigned> exchange = expected;
    for (unsigned thread = 0; thread < threads && step % 10 == 0; ++thread)
      expected[thread] += exchange[thread ^ (step % 32)];
  }
  CHECK(values.read() == expected);
  CHECK(traces.read() == expectedTraces);
}

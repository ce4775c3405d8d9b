// Indices of 64 bits against a bound, where lanes straddle the bound and the ends of the range.

#include "../check.h"

#include <cstdint>

constexpr int threads = 64;

// Each comparison is a function's own, so that none is derived from another.
template <int kind, int step>
__host__ __device__ bool holds(std::uint64_t base, std::uint64_t bound, unsigned thread) {
  const std::uint64_t index = base + std::uint64_t{thread} * step;
  const auto signedIndex = static_cast<std::int64_t>(index);
  const auto signedBound = static_cast<std::int64_t>(bound);
  const bool results[] = {index < bound, index >= bound, bound < index, signedIndex < signedBound,
                          signedIndex <= signedBound};
  return results[kind];
}

template <int kind, int step>
__global__ void compare(const std::uint64_t *values, int *out) {
  const unsigned pair = blockIdx.y * gridDim.x + blockIdx.x;
  out[pair * threads + threadIdx.x] =
      holds<kind, step>(values[blockIdx.x], values[blockIdx.y], threadIdx.x);
}

template <int kind, int step>
void checkKind() {
  std::vector<std::uint64_t> values;
  for (const std::uint64_t edge : {0ULL, 1ULL << 31, 1ULL << 32, 1ULL << 63})
    for (const int distance : {-200, -33, -16, -15, -1, 0, 1, 7, 15, 16, 31, 200})
      values.push_back(edge + distance);
  const unsigned count = values.size();
  DeviceBuffer<std::uint64_t> given(values);
  DeviceBuffer<int> out(count * count * threads);
  compare<kind, step><<<dim3(count, count), threads>>>(given, out);
  CHECK_KERNELS();
  const std::vector<int> results = out.read();
  for (unsigned i = 0; i < results.size(); ++i)
    CHECK_EQ(results[i] != 0, holds<kind, step>(values[i / threads % count],
                                                values[i / threads / count], i % threads));
}

int main() {
  checkKind<0, 1>();
  checkKind<1, -3>();
  checkKind<2, 4>();
  checkKind<3, 1>();
  checkKind<4, -1>();
}

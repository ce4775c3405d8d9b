// `growth BYTES` times three kernels on about so much data, and on ten times as much. For each it
// prints a name and the two times, if every result is right.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <string>

constexpr int threads = 256, width = 4096;

__host__ __device__ int sample(size_t i) { return i * 2654435761u >> 24 & 0xff; }

__device__ size_t globalIndex() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }

__global__ void fill(int *in) { in[globalIndex()] = sample(globalIndex()); }

__global__ void stream(const int *in, int *out) { out[globalIndex()] = 3 * in[globalIndex()] + 1; }

__global__ void reduce(const int *in, int *out) {
  __shared__ int partial[threads];
  int t = threadIdx.x;
  partial[t] = in[globalIndex()];
  __syncthreads();
  for (int active = threads / 2; active > 0; active >>= 1) {
    if (t < active)
      partial[t] += partial[t + active];
    __syncthreads();
  }
  if (t == 0)
    out[blockIdx.x] = partial[0];
}

__global__ void stencil(const int *in, int *out) {
  size_t i = (size_t(blockIdx.y) * blockDim.y + threadIdx.y) * width + globalIndex();
  out[i] = in[i] + in[i + width - 1] + in[i + width + 1] + in[i + 2 * width];
}

struct Case {
  const char *name;
  void (*launch)(size_t n, const int *in, int *out);
  int inputsPerOutput;
  int (*expected)(size_t i);
};

const Case cases[] = {
    {"streaming",
     [](size_t n, const int *in, int *out) { stream<<<n / threads, threads>>>(in, out); }, 1,
     [](size_t i) { return 3 * sample(i) + 1; }},
    {"reduction",
     [](size_t n, const int *in, int *out) { reduce<<<n / threads, threads>>>(in, out); }, threads,
     [](size_t block) {
       int sum = 0;
       for (int t = 0; t < threads; ++t)
         sum += sample(block * threads + t);
       return sum;
     }},
    {"stencil",
     [](size_t n, const int *in, int *out) {
       stencil<<<dim3(width / 32, n / width / 8), dim3(32, 8)>>>(in, out);
     },
     1,
     [](size_t i) {
       return sample(i) + sample(i + width - 1) + sample(i + width + 1) + sample(i + 2 * width);
     }},
};

double seconds(const Case &one, size_t n, const int *in, int *out) {
  const auto start = std::chrono::steady_clock::now();
  one.launch(n, in, out);
  cudaDeviceSynchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  const size_t band = 8 * width, small = (std::stoull(argv[1]) / sizeof(int) / band + 1) * band;
  const size_t large = 10 * small;
  int *in = nullptr, *out = nullptr;
  if (cudaMallocManaged(&in, (large + band) * sizeof(int)) != cudaSuccess ||
      cudaMallocManaged(&out, large * sizeof(int)) != cudaSuccess)
    return 1;
  fill<<<(large + band) / threads, threads>>>(in);
  for (const Case &one : cases) {
    // The small run follows the large one, which leaves the other end of the data in the cache.
    double best[] = {INFINITY, INFINITY};
    for (int round = 0; round < 6; ++round) {
      best[1] = std::min(best[1], seconds(one, large, in, out));
      best[0] = std::min(best[0], seconds(one, small, in, out));
    }
    for (size_t i = 0; i < large / one.inputsPerOutput; ++i)
      if (out[i] != one.expected(i))
        return 1;
    std::cout << one.name << ' ' << best[0] << ' ' << best[1] << '\n';
  }
}

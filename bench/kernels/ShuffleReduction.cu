// A dot product: a grid-stride loop, shuffles in each warp, and the first warp sums the warps.

__device__ float warpSum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    value += __shfl_down_sync(0xffffffff, value, offset);
  return value;
}

__global__ void dotProduct(int n, const float *x, const float *y, float *sums) {
  __shared__ float partial[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    sum += x[i] * y[i];
  sum = warpSum(sum);
  if (lane == 0)
    partial[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warpSum(lane < blockDim.x / warpSize ? partial[lane] : 0);
    if (lane == 0)
      sums[blockIdx.x] = sum;
  }
}

const Benchmark benchmark(Bound::Memory, [](Workload &work) {
  const int n = 4'000'000, blocks = 4096, threads = 256;
  const auto x = work.floats(n), y = work.floats(n);
  std::vector<float> sums(blocks);
  for (int i = 0; i < n; ++i)
    sums[i / threads % blocks] += x[i] * y[i];
  work.launch(TWINS(dotProduct), blocks, threads, n, work.input(x), work.input(y),
              work.output(sums, {1e-4}));
});

// The gravity of all bodies on each, a tile of bodies at a time. A body's w is its mass.

constexpr int threads = 128;
constexpr float softening = 0.01f;

__global__ void attract(int n, const float4 *bodies, float4 *accelerations) {
  __shared__ float4 others[threads];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float4 self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < n; start += threads) {
    others[t] = bodies[start + t];
    __syncthreads();
    for (int j = 0; j < threads; ++j) {
      float4 other = others[j];
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    __syncthreads();
  }
  accelerations[i] = make_float4(ax, ay, az, 0);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 4096;
  const auto numbers = work.floats(4 * n, 0, 1);
  std::vector<float4> bodies(n), accelerations(n);
  for (int i = 0; i < n; ++i)
    bodies[i] = {numbers[4 * i], numbers[4 * i + 1], numbers[4 * i + 2], numbers[4 * i + 3] / n};
  for (int i = 0; i < n; ++i) {
    const float4 self = bodies[i];
    float4 sum{};
    for (const float4 &other : bodies) {
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float square = dx * dx + dy * dy + dz * dz + softening;
      const float pull = other.w / (square * std::sqrt(square));
      sum = {sum.x + dx * pull, sum.y + dy * pull, sum.z + dz * pull, 0};
    }
    accelerations[i] = sum;
  }
  work.flops = 19.0 * n * n;
  work.launch(TWINS(attract), n / threads, threads, n, work.input(bodies),
              work.output(accelerations));
});

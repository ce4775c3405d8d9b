// Paths of an Asian option: a 64-bit generator, Box and Muller's normal pairs, and exponentials.

__host__ __device__ float uniform(unsigned long long &state) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  unsigned mixed = ((state >> 18) ^ state) >> 27, turn = state >> 59;
  mixed = mixed >> turn | mixed << (-turn & 31);
  return ((mixed >> 8) + 1) * 0x1p-24f;
}

__host__ __device__ float payoff(int path, int steps, float drift, float volatility) {
  unsigned long long state = path * 0x9e3779b97f4a7c15ULL;
  float price = 1, sum = 0;
  for (int step = 0; step < steps; step += 2) {
    float radius = volatility * sqrtf(-2 * logf(uniform(state)));
    float angle = 6.2831853f * uniform(state);
    sum += price *= expf(drift + radius * cosf(angle));
    sum += price *= expf(drift + radius * sinf(angle));
  }
  return fmaxf(sum / steps - 1, 0);
}

__global__ void simulate(int paths, int steps, float drift, float volatility, float *payoffs) {
  int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path < paths)
    payoffs[path] = payoff(path, steps, drift, volatility);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int paths = 30'000, steps = 64;
  const float drift = 2e-4f, volatility = 0.03f;
  std::vector<float> payoffs(paths);
  for (int path = 0; path < paths; ++path)
    payoffs[path] = payoff(path, steps, drift, volatility);
  work.flops = 9.5 * paths * steps;
  work.launch(TWINS(simulate), blocksFor(paths, 128), 128, paths, steps, drift, volatility,
              work.output(payoffs, {2e-5}));
});

// Prices of European call options: logf, expf, erfcf and sqrtf at full precision.

__host__ __device__ float callPrice(float spot, float strike, float years) {
  const float rate = 0.02f, volatility = 0.3f, halfRoot2 = 0.70710678f;
  float spread = volatility * sqrtf(years);
  float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  float discounted = strike * expf(-rate * years);
  return 0.5f * (spot * erfcf(-d * halfRoot2) - discounted * erfcf((spread - d) * halfRoot2));
}

__global__ void price(int n, const float *spot, const float *strike, const float *years,
                      float *prices) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    prices[i] = callPrice(spot[i], strike[i], years[i]);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 1'000'000;
  const auto spot = work.floats(n, 5, 30), strike = work.floats(n, 1, 100);
  const auto years = work.floats(n, 0.25f, 10);
  std::vector<float> prices(n);
  for (int i = 0; i < n; ++i)
    prices[i] = callPrice(spot[i], strike[i], years[i]);
  work.flops = 18.0 * n;
  work.launch(TWINS(price), blocksFor(n, 256), 256, n, work.input(spot), work.input(strike),
              work.input(years), work.output(prices, {5e-5}));
});

// A 5 x 5 filter. Each block loads its tile and a halo, clamped at the image's edges.

constexpr int tile = 16, radius = 2, taps = 2 * radius + 1, padded = tile + 2 * radius;

__global__ void convolve(int n, const float *weights, const float *in, float *out) {
  __shared__ float staged[padded][padded];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * tile, top = blockIdx.y * tile;
  for (int i = y * tile + x; i < padded * padded; i += tile * tile) {
    int column = min(max(left + i % padded - radius, 0), n - 1);
    int row = min(max(top + i / padded - radius, 0), n - 1);
    staged[i / padded][i % padded] = in[row * n + column];
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < taps; ++j)
    for (int i = 0; i < taps; ++i)
      sum += weights[j * taps + i] * staged[y + j][x + i];
  out[(top + y) * n + left + x] = sum;
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 1280;
  const auto weights = work.floats(taps * taps), in = work.floats(n * n);
  const auto inside = [](int at) { return std::clamp(at - radius, 0, n - 1); };
  std::vector<float> out(n * n);
  for (int y = 0; y < n; ++y)
    for (int tap = 0; tap < taps * taps; ++tap)
      for (int x = 0; x < n; ++x)
        out[y * n + x] += weights[tap] * in[inside(y + tap / taps) * n + inside(x + tap % taps)];
  work.flops = 2.0 * n * n * taps * taps;
  work.launch(TWINS(convolve), dim3(n / tile, n / tile), dim3(tile, tile), n, work.input(weights),
              work.input(in), work.output(out));
});

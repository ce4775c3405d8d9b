// Damped waves: sinf, cosf, expf, powf and tanhf at full precision.

__host__ __device__ float wave(float t) {
  return expf(-0.1f * t) * sinf(3 * t) + tanhf(cosf(t)) * powf(t, 0.3f);
}

__global__ void sample(int n, const float *times, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = wave(times[i]);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 1'000'000;
  const auto times = work.floats(n, 0.01f, 20);
  std::vector<float> out(n);
  for (int i = 0; i < n; ++i)
    out[i] = wave(times[i]);
  work.flops = 10.0 * n;
  work.launch(TWINS(sample), blocksFor(n, 256), 256, n, work.input(times), work.output(out));
});

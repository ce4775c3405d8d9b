// A divergent loop whose neighbouring threads mostly agree.

__host__ __device__ int escapeTime(float cx, float cy, int limit) {
  float x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y < 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    ++steps;
  }
  return steps;
}

__global__ void mandelbrot(int n, float pixel, int limit, int *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n)
    out[y * n + x] = escapeTime(x * pixel - 2, y * pixel - 1.5f, limit);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 768, limit = 256;
  const float pixel = 3.0f / n;
  std::vector<int> out(n * n);
  for (int i = 0; i < n * n; ++i)
    out[i] = escapeTime(i % n * pixel - 2, i / n * pixel - 1.5f, limit);
  for (int steps : out)
    work.flops += 8 * steps;
  // At the set's edge, the count depends on which products are fused.
  work.launch(TWINS(mandelbrot), dim3(n / 16, n / 16), dim3(16, 16), n, pixel, limit,
              work.output(out, {0, 0.003}));
});

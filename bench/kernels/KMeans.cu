// The nearest centre to each point. Each thread walks its own row of features, once for a centre.

__host__ __device__ int nearest(const float *point, int features, int clusters,
                                const float *centres) {
  int best = 0;
  float least = INFINITY;
  for (int c = 0; c < clusters; ++c) {
    float distance = 0;
    for (int f = 0; f < features; ++f) {
      float difference = point[f] - centres[c * features + f];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  return best;
}

__global__ void assign(int n, int features, int clusters, const float *points, const float *centres,
                       int *membership) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    membership[i] = nearest(points + i * features, features, clusters, centres);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 50'000, features = 34, clusters = 8;
  const auto points = work.floats(n * features), centres = work.floats(clusters * features);
  std::vector<int> membership(n);
  for (int i = 0; i < n; ++i)
    membership[i] = nearest(&points[i * features], features, clusters, centres.data());
  work.flops = 3.0 * n * features * clusters;
  work.launch(TWINS(assign), blocksFor(n, 256), 256, n, features, clusters, work.input(points),
              work.input(centres), work.output(membership, {0, 1e-4}));
});

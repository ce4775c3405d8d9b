// Stream compaction: each element that passes takes its place from one global counter.

__global__ void keep(int n, int threshold, const int *in, int *count, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] < threshold)
    out[atomicAdd(count, 1)] = in[i];
}

const Benchmark benchmark(Bound::Memory, [](Workload &work) {
  const int n = 1'000'000, threshold = 1 << 28;
  const auto in = work.integers(n, 1 << 30);
  std::vector<int> out;
  for (int value : in)
    if (value < threshold)
      out.push_back(value);
  Tolerance anyOrder;
  anyOrder.unordered = true;
  work.launch(TWINS(keep), blocksFor(n, 256), 256, n, threshold, work.input(in),
              work.updated<int>({0}, {int(out.size())}), work.output(out, anyOrder));
});

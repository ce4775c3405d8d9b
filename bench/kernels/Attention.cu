// Attention with a thread for each query. Keys and values pass through shared memory in tiles,
// and the softmax is kept up to date as they come.

constexpr int width = 64, tile = 32;

__global__ void attention(int length, float scale, const float *q, const float *k, const float *v,
                          float *out) {
  __shared__ float keys[tile][width], values[tile][width];
  int head = blockIdx.y * length * width, row = blockIdx.x * blockDim.x + threadIdx.x;
  float query[width], sums[width], scores[tile];
  for (int d = 0; d < width; ++d) {
    query[d] = q[head + row * width + d] * scale;
    sums[d] = 0;
  }
  float largest = -INFINITY, total = 0;
  for (int start = 0; start < length; start += tile) {
    for (int i = threadIdx.x; i < tile * width; i += blockDim.x) {
      keys[i / width][i % width] = k[head + start * width + i];
      values[i / width][i % width] = v[head + start * width + i];
    }
    __syncthreads();
    float before = largest;
    for (int j = 0; j < tile; ++j) {
      float score = 0;
      for (int d = 0; d < width; ++d)
        score += query[d] * keys[j][d];
      scores[j] = score;
      largest = fmaxf(largest, score);
    }
    float correction = expf(before - largest);
    total *= correction;
    for (int d = 0; d < width; ++d)
      sums[d] *= correction;
    for (int j = 0; j < tile; ++j) {
      float weight = expf(scores[j] - largest);
      total += weight;
      for (int d = 0; d < width; ++d)
        sums[d] += weight * values[j][d];
    }
    __syncthreads();
  }
  for (int d = 0; d < width; ++d)
    out[head + row * width + d] = sums[d] / total;
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int heads = 12, length = 256, threads = 64, size = heads * length * width;
  const float scale = 0.125f;
  const auto q = work.floats(size, -2, 2), k = work.floats(size, -2, 2), v = work.floats(size);
  std::vector<float> out(size);
  for (int row = 0; row < heads * length; ++row) {
    const int first = row / length * length;
    float total = 0;
    for (int j = first; j < first + length; ++j) {
      float score = 0;
      for (int d = 0; d < width; ++d)
        score += q[row * width + d] * k[j * width + d];
      const float weight = std::exp(score * scale);
      total += weight;
      for (int d = 0; d < width; ++d)
        out[row * width + d] += weight * v[j * width + d];
    }
    for (int d = 0; d < width; ++d)
      out[row * width + d] /= total;
  }
  work.flops = 4.0 * size * length;
  work.launch(TWINS(attention), dim3(length / threads, heads), threads, length, scale,
              work.input(q), work.input(k), work.input(v), work.output(out));
});

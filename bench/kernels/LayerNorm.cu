// Layer normalisation with a warp for each row: the mean, the variance, then a scale and a shift.

__device__ float warpSum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

__global__ void layerNorm(int rows, int channels, const float *__restrict__ in,
                          const float *__restrict__ weight, const float *__restrict__ bias,
                          float *__restrict__ out) {
  int lane = threadIdx.x % 32, row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  if (row >= rows)
    return;
  const float *x = in + row * channels;
  float sum = 0;
  for (int c = lane; c < channels; c += 32)
    sum += x[c];
  float mean = warpSum(sum) / channels;
  sum = 0;
  for (int c = lane; c < channels; c += 32)
    sum += (x[c] - mean) * (x[c] - mean);
  float scale = rsqrtf(warpSum(sum) / channels + 1e-5f);
  for (int c = lane; c < channels; c += 32)
    out[row * channels + c] = (x[c] - mean) * scale * weight[c] + bias[c];
}

const Benchmark benchmark(Bound::Memory, [](Workload &work) {
  const int rows = 4096, channels = 768;
  const auto in = work.floats(rows * channels, -1, 3);
  const auto weight = work.floats(channels), bias = work.floats(channels);
  std::vector<float> out(rows * channels);
  for (int first = 0; first < rows * channels; first += channels) {
    double mean = 0, squares = 0;
    for (int c = 0; c < channels; ++c) {
      mean += double(in[first + c]) / channels;
      squares += double(in[first + c]) * in[first + c];
    }
    const double scale = 1 / std::sqrt(squares / channels - mean * mean + 1e-5);
    for (int c = 0; c < channels; ++c)
      out[first + c] = (in[first + c] - mean) * scale * weight[c] + bias[c];
  }
  work.launch(TWINS(layerNorm), rows / 4, 128, rows, channels, work.input(in), work.input(weight),
              work.input(bias), work.output(out));
});

// A convolutional layer with padding and a ReLU. Each thread finds its output by division.

__global__ void convolve(int total, int inputs, int outputs, int height, int width, int taps,
                         const float *in, const float *weights, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= total)
    return;
  int x = i % width, y = i / width % height;
  int filter = i / (width * height) % outputs, image = i / (width * height * outputs);
  float sum = 0;
  for (int c = 0; c < inputs; ++c)
    for (int dy = 0; dy < taps; ++dy)
      for (int dx = 0; dx < taps; ++dx) {
        int row = y + dy - taps / 2, column = x + dx - taps / 2;
        if (row >= 0 && row < height && column >= 0 && column < width)
          sum += in[((image * inputs + c) * height + row) * width + column] *
                 weights[((filter * inputs + c) * taps + dy) * taps + dx];
      }
  out[i] = fmaxf(sum, 0);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int images = 2, inputs = 16, outputs = 16, side = 56, taps = 3;
  const int total = images * outputs * side * side;
  const auto in = work.floats(images * inputs * side * side);
  const auto weights = work.floats(outputs * inputs * taps * taps);
  std::vector<float> out(total);
  for (int plane = 0; plane < images * outputs; ++plane)
    for (int tap = 0; tap < inputs * taps * taps; ++tap) {
      const float *from = &in[(plane / outputs * inputs + tap / (taps * taps)) * side * side];
      const float weight = weights[plane % outputs * inputs * taps * taps + tap];
      const int dy = tap / taps % taps - taps / 2, dx = tap % taps - taps / 2;
      for (int y = std::max(0, -dy); y < std::min(side, side - dy); ++y)
        for (int x = std::max(0, -dx); x < std::min(side, side - dx); ++x)
          out[(plane * side + y) * side + x] += from[(y + dy) * side + x + dx] * weight;
    }
  for (float &value : out)
    value = std::max(value, 0.0f);
  work.flops = 2.0 * total * inputs * taps * taps;
  work.launch(TWINS(convolve), blocksFor(total, 256), 256, total, inputs, outputs, side, side, taps,
              work.input(in), work.input(weights), work.output(out, {1e-4}));
});

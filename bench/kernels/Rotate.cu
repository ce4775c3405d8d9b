// Image sampling: turns a picture of RGBA bytes, with a bilinear filter and clamped borders.

__global__ void turn(int side, float cosine, float sine, cudaTextureObject_t picture, uchar4 *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side)
    return;
  float u = (x + 0.5f) / side - 0.5f, v = (y + 0.5f) / side - 0.5f;
  float4 colour =
      tex2D<float4>(picture, u * cosine - v * sine + 0.5f, v * cosine + u * sine + 0.5f);
  out[y * side + x] = make_uchar4(colour.x * 255 + 0.5f, colour.y * 255 + 0.5f,
                                  colour.z * 255 + 0.5f, colour.w * 255 + 0.5f);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int side = 768;
  const float cosine = std::cos(0.5f), sine = std::sin(0.5f);
  const auto texels = converted<unsigned char>(work.integers(4 * side * side, 256));
  const auto texel = [&](int x, int y, int channel) {
    return texels[4 * (std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1)) + channel];
  };
  std::vector<unsigned char> out(texels.size());
  for (int i = 0; i < side * side; ++i) {
    const double u = i % side + 0.5 - side / 2, v = i / side + 0.5 - side / 2;
    const double atX = u * cosine - v * sine + side / 2 - 0.5;
    const double atY = v * cosine + u * sine + side / 2 - 0.5;
    const int x = std::floor(atX), y = std::floor(atY);
    const double a = atX - x, b = atY - y;
    for (int c = 0; c < 4; ++c)
      out[4 * i + c] = (1 - b) * ((1 - a) * texel(x, y, c) + a * texel(x + 1, y, c)) +
                       b * ((1 - a) * texel(x, y + 1, c) + a * texel(x + 1, y + 1, c)) + 0.5;
  }
  Tolerance coarseWeights;
  coarseWeights.units = 2;
  work.flops = 62.0 * side * side;
  work.launch(TWINS(turn), dim3(side / 16, side / 16), dim3(16, 16), side, cosine, sine,
              work.picture(texels, side), work.output(out, coarseWeights).as<uchar4>());
});

// Bytes: a picture goes from RGBA to grey, and then through an edge filter with clamped borders.

__host__ __device__ unsigned char luminance(uchar4 pixel) {
  return (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}

__host__ __device__ unsigned char edge(int x, int y, int width, int height,
                                       const unsigned char *grey) {
  int left = max(x - 1, 0), right = min(x + 1, width - 1);
  const unsigned char *up = grey + max(y - 1, 0) * width, *row = grey + y * width;
  const unsigned char *down = grey + min(y + 1, height - 1) * width;
  int across = up[right] + 2 * row[right] + down[right] - up[left] - 2 * row[left] - down[left];
  int along = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];
  return min(abs(across) + abs(along), 255);
}

__global__ void toGrey(int width, int height, const uchar4 *in, unsigned char *grey) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    grey[y * width + x] = luminance(in[y * width + x]);
}

__global__ void sobel(int width, int height, const unsigned char *grey, unsigned char *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    out[y * width + x] = edge(x, y, width, height, grey);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int width = 1920, height = 1080;
  std::vector<uchar4> in(width * height);
  std::vector<unsigned char> grey(in.size()), out(in.size());
  for (int i = 0; i < width * height; ++i) {
    const unsigned bits = work.random() & 0x7f7f7f7f;
    std::memcpy(&in[i], &bits, sizeof bits);
    grey[i] = luminance(in[i]);
  }
  for (int i = 0; i < width * height; ++i)
    out[i] = edge(i % width, i / width, width, height, grey.data());
  const dim3 block(32, 8), grid(blocksFor(width, 32), blocksFor(height, 8));
  const auto between = work.output(grey);
  work.launch(TWINS(toGrey), grid, block, width, height, work.input(in), between);
  work.launch(TWINS(sobel), grid, block, width, height, between, work.output(out));
});

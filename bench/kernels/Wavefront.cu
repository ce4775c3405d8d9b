// Needleman and Wunsch's alignment. A launch fills one diagonal of tiles, and a block fills its
// tile in shared memory, one diagonal of cells at a time.

constexpr int tile = 32;

__global__ void align(int n, int diagonal, int firstColumn, int penalty, const int *similarity,
                      int *scores) {
  __shared__ int cells[tile + 1][tile + 1], gains[tile][tile];
  int t = threadIdx.x, pitch = n + 1;
  int left = (firstColumn + blockIdx.x) * tile, top = diagonal * tile - left;
  int *corner = scores + top * pitch + left;
  for (int y = 0; y < tile; ++y)
    gains[y][t] = similarity[(top + y) * n + left + t];
  if (t == 0)
    cells[0][0] = corner[0];
  cells[0][t + 1] = corner[t + 1];
  cells[t + 1][0] = corner[(t + 1) * pitch];
  __syncthreads();
  for (int step = 0; step < 2 * tile - 1; ++step) {
    int y = step - t;
    if (y >= 0 && y < tile)
      cells[y + 1][t + 1] =
          max(cells[y][t] + gains[y][t], max(cells[y + 1][t], cells[y][t + 1]) - penalty);
    __syncthreads();
  }
  for (int y = 1; y <= tile; ++y)
    corner[y * pitch + t + 1] = cells[y][t + 1];
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 1024, pitch = n + 1, tiles = n / tile, penalty = 10;
  auto similarity = work.integers(n * n, 16);
  for (int &gain : similarity)
    gain -= 8;
  std::vector<int> borders(pitch * pitch);
  for (int i = 0; i <= n; ++i)
    borders[i] = borders[i * pitch] = -i * penalty;
  auto scores = borders;
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) {
      int *corner = &scores[y * pitch + x];
      corner[pitch + 1] =
          std::max(*corner + similarity[y * n + x], std::max(corner[1], corner[pitch]) - penalty);
    }
  const auto gains = work.input(similarity);
  const auto result = work.updated(borders, scores);
  for (int diagonal = 0; diagonal < 2 * tiles - 1; ++diagonal) {
    const int first = std::max(0, diagonal - tiles + 1), last = std::min(diagonal, tiles - 1);
    work.launch(TWINS(align), last - first + 1, tile, n, diagonal, first, penalty, gains, result);
  }
});

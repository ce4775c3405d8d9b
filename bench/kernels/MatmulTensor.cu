// Matrix instructions: each warp makes 16 x 16 of a product of halves. OpenCL C has no twin for it.

#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int tile = 16;

__global__ void matmul(int n, const __half *a, const __half *b, float *c) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * tile;
  int column = (blockIdx.y * blockDim.y + threadIdx.y) * tile;
  wmma::fragment<wmma::matrix_a, tile, tile, tile, __half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, tile, tile, tile, __half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, tile, tile, tile, float> sums;
  wmma::fill_fragment(sums, 0.0f);
  for (int k = 0; k < n; k += tile) {
    wmma::load_matrix_sync(left, a + row * n + k, n);
    wmma::load_matrix_sync(right, b + column * n + k, n);
    wmma::mma_sync(sums, left, right, sums);
  }
  wmma::store_matrix_sync(c + row * n + column, sums, n, wmma::mem_row_major);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int n = 384;
  const auto a = converted<__half>(work.floats(n * n)), b = converted<__half>(work.floats(n * n));
  const auto rows = converted<float>(a), columns = converted<float>(b);
  std::vector<float> c(n * n);
  for (int i = 0; i < n * n; ++i)
    for (int k = 0; k < n; ++k)
      c[i] += rows[i / n * n + k] * columns[i % n * n + k];
  work.flops = 2.0 * n * n * n;
  work.launch(TWINS(matmul), dim3(n / tile / 4, n / tile / 4), dim3(128, 4), n, work.input(a),
              work.input(b), work.output(c, {1e-4}));
});

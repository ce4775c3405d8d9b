// Multiplies matrices of any size through tiles in shared memory, and times it with events.
//
//   heddle run --explain matrix_product.cu

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

constexpr int tile = 16;

void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    std::exit(1);
  }
}

// By rows, in managed memory, which both the host and the device can use.
struct Matrix {
  int rows, columns;
  float *elements;

  __host__ __device__ bool has(int row, int column) const { return row < rows && column < columns; }
  __host__ __device__ float &at(int row, int column) const {
    return elements[row * columns + column];
  }
};

// A block makes one tile of the product. Its threads load each element of a and b once, and
// then use it 16 times.
__global__ void multiply(Matrix a, Matrix b, Matrix product) {
  __shared__ float aTile[tile][tile], bTile[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < a.columns; start += tile) {
    aTile[y][x] = a.has(row, start + x) ? a.at(row, start + x) : 0;
    bTile[y][x] = b.has(start + y, column) ? b.at(start + y, column) : 0;
    __syncthreads(); // The tiles are full.
    for (int k = 0; k < tile; ++k)
      sum += aTile[y][k] * bTile[k][x];
    __syncthreads(); // No thread still reads them.
  }
  if (product.has(row, column))
    product.at(row, column) = sum;
}

// Small whole numbers, so that every sum is exact.
Matrix randomMatrix(int rows, int columns) {
  Matrix matrix{rows, columns, nullptr};
  check(cudaMallocManaged(&matrix.elements, sizeof(float) * rows * columns));
  for (int i = 0; i < rows * columns; ++i)
    matrix.elements[i] = std::rand() % 9 - 4;
  return matrix;
}

int main() {
  const int rows = 300, inner = 200, columns = 250;
  const Matrix a = randomMatrix(rows, inner), b = randomMatrix(inner, columns);
  const Matrix product = randomMatrix(rows, columns);
  const dim3 threads(tile, tile), blocks((columns + tile - 1) / tile, (rows + tile - 1) / tile);

  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  // The first launch compiles the kernel, and the second tunes it.
  for (int turn = 0; turn < 2; ++turn)
    multiply<<<blocks, threads>>>(a, b, product);
  check(cudaEventRecord(start));
  multiply<<<blocks, threads>>>(a, b, product);
  check(cudaGetLastError());
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));

  int wrong = 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      float sum = 0;
      for (int k = 0; k < inner; ++k)
        sum += a.at(row, k) * b.at(k, column);
      wrong += product.at(row, column) != sum;
    }
  }
  std::printf("%d x %d times %d x %d: %.2f ms, %.1f GFLOP/s, %d wrong\n", rows, inner, inner,
              columns, milliseconds, 2e-6 * rows * inner * columns / milliseconds, wrong);

  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  for (const Matrix &matrix : {a, b, product})
    check(cudaFree(matrix.elements));
  return wrong == 0 ? 0 : 1;
}

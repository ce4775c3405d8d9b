// The gradient of a bias: each thread walks down its own column of a matrix.

__global__ void columnSums(int rows, int columns, const float *matrix, float *sums) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < columns) {
    float sum = 0;
    for (int row = 0; row < rows; ++row)
      sum += matrix[row * columns + column];
    sums[column] = sum;
  }
}

const Benchmark benchmark(Bound::Memory, [](Workload &work) {
  const int rows = 2048, columns = 3072;
  const auto matrix = work.floats(rows * columns);
  std::vector<float> sums(columns);
  for (int i = 0; i < rows * columns; ++i)
    sums[i % columns] += matrix[i];
  work.launch(TWINS(columnSums), blocksFor(columns, 256), 256, rows, columns, work.input(matrix),
              work.output(sums));
});

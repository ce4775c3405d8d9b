KERNEL void columnSums(int rows, int columns, __global const float *matrix, __global float *sums) {
  index_t column = get_global_id(0);
  if (column < columns) {
    float sum = 0;
    for (int row = 0; row < rows; ++row)
      sum += matrix[row * columns + column];
    sums[column] = sum;
  }
}

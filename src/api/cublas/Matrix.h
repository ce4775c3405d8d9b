// A batch of matrices of any type, in any of cuBLASLt's orders.

#pragma once

#include "api/cublas/Elements.h"

#include <cublasLt.h>

namespace heddle::cublas {

/// A block of a matrix.
struct Tile {
  int row, column, rows, columns;
};

struct Matrix {
  cudaDataType type = CUDA_R_32F;
  const void *data = nullptr;
  int ld = 0;
  Op op = Op::None; ///< Rows and columns are counted after it.
  std::int64_t batchStride = 0;
  bool isArray = false; ///< `data` points to one pointer for each of the batch.
  cublasLtOrder_t order = CUBLASLT_ORDER_COL;

  /// One of the batch. It may read the device's memory.
  [[nodiscard]] Matrix item(std::size_t index) const;
  [[nodiscard]] Matrix transposed() const;

  /// In the row-major or column-major order.
  [[nodiscard]] bool isPlain() const { return order <= CUBLASLT_ORDER_ROW; }
  /// Of a plain matrix: a column's elements are adjacent.
  [[nodiscard]] bool isColumnMajor() const {
    return (order == CUBLASLT_ORDER_COL) == (op == Op::None);
  }
  /// An element, and if the matrix is plain, those below it.
  [[nodiscard]] Elements at(int row, int column) const;

  /// The whole batch, for Work::declare.
  [[nodiscard]] device::Operand operand(device::Operand::Use use, int rows, int columns,
                                        int batchCount) const;

  /// Between the tile and dense columns. Loading conjugates an adjoint.
  template <typename T>
  void load(const Tile &tile, T *values) const {
    forEachRun(tile, [&](const Elements &run, int at, int count) { run.load(values + at, count); });
    if (isComplex<T> && op == Op::Adjoint)
      std::transform(values, values + tile.rows * tile.columns, values, conjugate<T>);
  }
  template <typename T>
  void store(const Tile &tile, const T *values) const {
    forEachRun(tile,
               [&](const Elements &run, int at, int count) { run.store(values + at, count); });
  }

private:
  void forEachRun(const Tile &tile, const auto &visit) const {
    const int length = isPlain() ? tile.rows : 1;
    for (int column = 0; column < tile.columns; ++column)
      for (int row = 0; row < tile.rows; row += length)
        visit(at(tile.row + row, tile.column + column), column * tile.rows + row, length);
  }
};

/// C = alpha * A + beta * B, for m x n matrices. C may be A or B if they are laid out alike.
struct Sum {
  int m, n;
  int batchCount = 1;
  Factor alpha, beta;
  Matrix a, b, c;
};
void add(const Work &work, const Sum &sum);

} // namespace heddle::cublas

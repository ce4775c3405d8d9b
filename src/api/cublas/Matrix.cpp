#include "api/cublas/Matrix.h"

#include <vector>

namespace heddle::cublas {
namespace {

/// The three tiled orders keep groups of 32 columns, ld apart.
std::ptrdiff_t placeOf(cublasLtOrder_t order, std::ptrdiff_t ld, std::ptrdiff_t row,
                       std::ptrdiff_t column) {
  const std::ptrdiff_t group = column / 32 * ld;
  switch (order) {
  case CUBLASLT_ORDER_COL:
    return row + column * ld;
  case CUBLASLT_ORDER_ROW:
    return row * ld + column;
  case CUBLASLT_ORDER_COL32:
    return group + row * 32 + column % 32;
  case CUBLASLT_ORDER_COL4_4R2_8C:
    return group + row / 8 * 256 + row % 2 * 128 + column % 32 / 4 * 16 + row % 8 / 2 * 4 +
           column % 4;
  case CUBLASLT_ORDER_COL32_2R_4R4:
    return group + row / 32 * 1024 + ((row % 8 / 2 * 4 + row % 32 / 8) * 2 + row % 2) * 32 +
           column % 32;
  }
  return 0;
}

/// Square tiles, so that a transposed operand stays in the cache.
constexpr int side = 64;

template <typename T>
void addTiles(const Work &work, const Sum &sum) {
  const std::size_t down = (std::size_t(sum.m) + side - 1) / side;
  const std::size_t across = (std::size_t(sum.n) + side - 1) / side;
  work.inRanges(
      down * across * sum.batchCount, side * side, [=](std::size_t first, std::size_t count) {
        std::vector<T> total(side * side), term(side * side);
        for (std::size_t index = first; index < first + count; ++index) {
          const int row = index % down * side;
          const int column = index / down % across * side;
          const Tile tile{row, column, std::min(side, sum.m - row), std::min(side, sum.n - column)};
          const std::size_t item = index / (down * across);
          std::fill_n(total.begin(), tile.rows * tile.columns, T());
          // A matrix whose factor is zero is not read.
          for (const auto &[factor, matrix] :
               {std::pair(sum.alpha.get<T>(), &sum.a), std::pair(sum.beta.get<T>(), &sum.b)}) {
            if (factor == T())
              continue;
            matrix->item(item).load(tile, term.data());
            for (int at = 0; at < tile.rows * tile.columns; ++at)
              total[at] += factor * term[at];
          }
          sum.c.item(item).store(tile, total.data());
        }
      });
}

} // namespace

Matrix Matrix::item(std::size_t index) const {
  Matrix one = *this;
  one.isArray = false;
  one.data = isArray ? static_cast<const void *const *>(data)[index]
                     : (Elements{type, const_cast<void *>(data)} + batchStride * index).data;
  return one;
}

Matrix Matrix::transposed() const {
  Matrix result = *this;
  result.op = op == Op::None ? Op::Transpose : Op::None;
  return result;
}

Elements Matrix::at(int row, int column) const {
  if (op != Op::None)
    std::swap(row, column);
  return Elements{type, const_cast<void *>(data), isColumnMajor() ? 1 : ld} +
         placeOf(order, ld, row, column);
}

device::Operand Matrix::operand(device::Operand::Use use, int rows, int columns,
                                int batchCount) const {
  if (data == nullptr || batchCount <= 0)
    return {};
  if ((op != Op::None) != (order == CUBLASLT_ORDER_ROW))
    std::swap(rows, columns);
  const std::size_t bytes = sizeOf(type);
  device::Operand all = columnsOf(data, rows, columns, ld, bytes);
  if (!isPlain()) {
    const int step = order == CUBLASLT_ORDER_COL32         ? 1
                     : order == CUBLASLT_ORDER_COL4_4R2_8C ? 8
                                                           : 32;
    all = columnsOf(data, (std::int64_t{rows} + step - 1) / step * step * 32,
                    (std::int64_t{columns} + 31) / 32, ld, bytes);
  }
  all.use = use;
  all.isIndirect = isArray;
  all.extent.slices = batchCount;
  all.pitch.slice = std::abs(batchStride) * bytes;
  if (batchStride < 0 && !isArray)
    all.start = item(batchCount - 1).data;
  return all;
}

void add(const Work &work, const Sum &sum) {
  using enum device::Operand::Use;
  const auto termOf = [&](const Factor &factor, const Matrix &matrix) {
    return matrix.operand(Read, sum.m, sum.n, factor.isZero() ? 0 : sum.batchCount);
  };
  work.declare({sum.alpha.onDevice.operand(Read), sum.beta.onDevice.operand(Read),
                termOf(sum.alpha, sum.a), termOf(sum.beta, sum.b),
                sum.c.operand(Write, sum.m, sum.n, sum.batchCount)});
  if (isComplexType(sum.c.type))
    addTiles<std::complex<double>>(work, sum);
  else
    addTiles<double>(work, sum);
}

} // namespace heddle::cublas

// Each worker takes a tile of D. Operands that OpenBLAS can read go to it as they are; others are
// converted in blocks that stay in the cache, so that no call needs memory in proportion to its
// size.

#include "api/cublas/Product.h"

#include "api/cublas/OpenBlas.h"

#include <atomic>
#include <bit>
#include <cmath>
#include <vector>

namespace heddle::cublas {
namespace {

using Activation = Epilogue::Activation;

constexpr int blockSide = 512;

/// 1 / (1 + e^-x), without branches or calls, so that loops over it vectorise.
inline float logistic(float x) {
  const float exponent = std::clamp(-x, -87.0F, 87.0F);
  constexpr float rounder = 0x1.8p23F;
  const float shifted = exponent * 1.44269504F + rounder;
  const float power = shifted - rounder;
  const float rest = exponent - power * 0.693359375F + power * 2.12194440e-4F;
  float series = 1.0F / 5040;
  for (const float term : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = series * rest + term;
  return 1 /
         (1 + series * std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127) << 23));
}
inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

/// GELU by its approximation with tanh, which is x * logistic(x * (linear + cubic * x^2)).
template <typename T>
struct Gelu {
  static constexpr T linear = 1.5957691216057308;
  static constexpr T cubic = linear * 0.044715;

  static T gate(T x) { return logistic(x * (linear + cubic * x * x)); }
  static T value(T x) { return x * gate(x); }
  static T slope(T x) {
    const T open = gate(x);
    return open + x * open * (1 - open) * (linear + 3 * cubic * x * x);
  }
};

float scaleAt(const float *scale) { return scale != nullptr ? *scale : 1; }

/// Notes the largest magnitude, then scales.
template <typename T>
void quantise(std::span<T> values, float *largest, const float *scale) {
  if (largest != nullptr) {
    float mine = 0;
    for (const T value : values)
      mine = std::max(mine, float(std::abs(value)));
    const std::atomic_ref shared(*largest);
    for (float seen = shared; seen < mine && !shared.compare_exchange_weak(seen, mine);)
      continue;
  }
  if (scale != nullptr)
    for (T &value : values)
      value *= *scale;
}

/// Computes tiles of one product of the batch.
template <typename T>
class Multiplier {
public:
  Multiplier(const Product &product, std::size_t item)
      : product(product), epilogue(product.epilogue.get()), item(item),
        alpha(product.alpha.get<T>()), beta(product.beta.get<T>()), d(product.d.item(item)) {}

  void compute(const Tile &tile) {
    if (epilogue == nullptr && isNative(d) && d.isColumnMajor() && updatesInPlace()) {
      const bool converts = !isNative(product.a) || !isNative(product.b);
      forEachBlock(tile, converts ? blockSide : INT_MAX, [&](const Tile &block) {
        accumulate(block, alpha, beta, address(d, block), d.ld);
      });
      return;
    }
    forEachBlock(tile, blockSide, [&](const Tile &block) {
      T *const sums = grow(sumBuffer, block.rows * block.columns);
      // As in BLAS, A and B are not read if alpha is zero.
      accumulate(block, T(alpha != T()), T(), sums, block.rows);
      finish(block, sums);
    });
  }

private:
  struct Operand {
    Op op;
    const T *data;
    int ld;
  };

  static bool isNative(const Matrix &matrix) {
    return matrix.type == dataTypeOf<T> && matrix.isPlain() &&
           !(isComplex<T> && matrix.op == Op::Adjoint && matrix.isColumnMajor());
  }

  static T *address(const Matrix &matrix, const Tile &tile) {
    return static_cast<T *>(matrix.at(tile.row, tile.column).data);
  }

  static T *grow(std::vector<T> &buffer, std::size_t count) {
    if (buffer.size() < count)
      buffer.resize(count);
    return buffer.data();
  }

  /// Row by row.
  static void forEachBlock(const Tile &tile, int side, const auto &visit) {
    for (int row = 0, rows; (rows = std::min(side, tile.rows - row)) > 0; row += rows)
      for (int column = 0, columns; (columns = std::min(side, tile.columns - column)) > 0;
           column += columns)
        visit(Tile{tile.row + row, tile.column + column, rows, columns});
  }

  [[nodiscard]] bool updatesInPlace() const {
    if (beta == T())
      return true;
    const Matrix c = product.c.item(item);
    return c.data == d.data && c.type == d.type && c.ld == d.ld && c.order == d.order &&
           c.op == Op::None;
  }

  Operand operand(const Matrix &batch, const Tile &tile, std::vector<T> &buffer) const {
    const Matrix matrix = batch.item(item);
    const Op across = matrix.op == Op::Adjoint ? Op::Adjoint : Op::Transpose;
    if (isNative(matrix))
      return {matrix.isColumnMajor() ? Op::None : across, address(matrix, tile), matrix.ld};
    T *const values = grow(buffer, tile.rows * tile.columns);
    if (matrix.isColumnMajor()) {
      matrix.load(tile, values);
      return {Op::None, values, tile.rows};
    }
    matrix.transposed().load({tile.column, tile.row, tile.columns, tile.rows}, values);
    return {across, values, tile.columns};
  }

  /// out = factor * A * B + keep * out
  void accumulate(const Tile &tile, T factor, T keep, T *out, int ld) {
    if (factor == T() || product.k == 0) {
      for (int column = 0; column < tile.columns; ++column)
        for (T &value : std::span(&Columns{out, ld}(0, column), tile.rows))
          value = keep == T() ? T() : keep * value;
      return;
    }
    const int step = isNative(product.a) && isNative(product.b) ? INT_MAX : blockSide;
    for (int first = 0, depth; (depth = std::min(step, product.k - first)) > 0; first += depth) {
      const Operand a = operand(product.a, {tile.row, first, tile.rows, depth}, aBuffer);
      const Operand b = operand(product.b, {first, tile.column, depth, tile.columns}, bBuffer);
      blas(BLAS(gemm), a.op, b.op, tile.rows, tile.columns, depth, factor, a.data, a.ld, b.data,
           b.ld, first == 0 ? keep : T(1), out, ld);
    }
  }

  /// One of the epilogue's vectors, or else `constant`.
  std::vector<T> forRows(const Tile &block, Matrix Epilogue::*vector, T constant) const {
    std::vector<T> values(block.rows, constant);
    if (epilogue != nullptr && (epilogue->*vector).data != nullptr)
      (epilogue->*vector).item(item).load({block.row, 0, block.rows, 1}, values.data());
    return values;
  }

  void finish(const Tile &block, T *sums) {
    std::vector<T> alphas = forRows(block, &Epilogue::alphas, alpha);
    std::vector<T> betas = forRows(block, &Epilogue::betas, beta);
    const std::vector<T> bias = forRows(block, &Epilogue::bias, T());
    if (epilogue != nullptr)
      for (int row = 0; row < block.rows; ++row) {
        alphas[row] *= scaleAt(epilogue->aScale) * scaleAt(epilogue->bScale);
        betas[row] *= scaleAt(epilogue->cScale);
      }
    if (block.column == 0)
      rowSums.assign(block.rows, T());

    std::vector<T> c(block.rows);
    for (int at = 0; at < block.columns; ++at) {
      const Tile column{block.row, block.column + at, block.rows, 1};
      const std::span values(sums + at * block.rows, block.rows);
      if (beta != T())
        product.c.item(item).load(column, c.data());
      for (int row = 0; row < block.rows; ++row)
        values[row] = alphas[row] * values[row] + betas[row] * c[row] + bias[row];
      if constexpr (!isComplex<T>)
        if (epilogue != nullptr) {
          activate(column, values);
          std::ranges::transform(rowSums, values, rowSums.begin(), std::plus());
          quantise(values, epilogue->largest, epilogue->dScale);
        }
      d.store(column, values.data());
    }
    if (epilogue != nullptr && epilogue->biasGradient.data != nullptr &&
        block.column + block.columns == product.n)
      epilogue->biasGradient.item(item).store({block.row, 0, block.rows, 1}, rowSums.data());
  }

  void activate(const Tile &column, std::span<T> values) const {
    const Matrix &auxiliary = epilogue->auxiliary;
    const auto mask = [&] {
      return static_cast<std::uint8_t *>(const_cast<void *>(auxiliary.data)) +
             (auxiliary.batchStride * std::int64_t(item) +
              std::int64_t{auxiliary.ld} * column.column + column.row) /
                 8;
    };
    std::array<T, blockSide> inputs;
    switch (epilogue->activation) {
    case Activation::None:
      return;
    case Activation::Relu:
      if (auxiliary.data != nullptr) {
        std::uint8_t *const bits = mask();
        std::fill_n(bits, (column.rows + 7) / 8, 0);
        for (int row = 0; row < column.rows; ++row)
          bits[row / 8] |= (values[row] > 0) << row % 8;
      }
      for (T &value : values)
        value = value < 0 ? 0 : value;
      return;
    case Activation::ReluGradient:
      for (int row = 0; T &value : values) {
        value = (mask()[row / 8] >> row % 8 & 1) != 0 ? value : 0;
        ++row;
      }
      return;
    case Activation::Gelu:
      if (auxiliary.data != nullptr) {
        std::ranges::copy(values, inputs.begin());
        quantise(std::span(inputs.data(), values.size()), epilogue->auxiliaryLargest,
                 epilogue->auxiliaryScale);
        auxiliary.item(item).store(column, inputs.data());
      }
      for (T &value : values)
        value = Gelu<T>::value(value);
      return;
    case Activation::GeluGradient:
      auxiliary.item(item).load(column, inputs.data());
      for (int row = 0; row < column.rows; ++row)
        values[row] *= Gelu<T>::slope(inputs[row]);
      return;
    }
  }

  const Product &product;
  const Epilogue *const epilogue;
  const std::size_t item;
  const T alpha, beta;
  const Matrix d;
  std::vector<T> aBuffer, bBuffer, sumBuffer, rowSums;
};

/// How D is cut. Each tile packs its own rows of A and columns of B, so there is about one for each
/// worker, as square as can be.
struct Cut {
  int rows, columns;

  Cut(const Product &product, unsigned workers) : rows(product.m), columns(product.n) {
    constexpr double leastWork = 1 << 19;
    const double work = double(product.m) * product.n * std::max(product.k, 8);
    const unsigned workersEach = (workers - 1) / product.batchCount + 1;
    const int wanted = std::clamp<double>(work / leastWork, 1, workersEach);
    const bool keepsRowsWhole = product.epilogue && product.epilogue->biasGradient.data != nullptr;
    // Multiples of 16 suit OpenBLAS's kernels, and keep tiles out of each other's bytes of a mask.
    const auto share = [](std::int64_t length, int parts) {
      return int(std::min(length, ((length + parts - 1) / parts + 15) / 16 * 16));
    };
    for (int down = keepsRowsWhole ? wanted : 1; down <= wanted; ++down) {
      const int height = share(product.m, down);
      const int width = share(product.n, wanted / down);
      if (cost(height, width) < cost(rows, columns))
        rows = height, columns = width;
    }
  }

  /// Packing an element takes as long as some tens of multiplications.
  static double cost(double height, double width) { return height * width + 32 * (height + width); }
};

template <typename T>
void multiplyIn(const Work &work, const Product &product) {
  const Cut cut(product, work.workers());
  const std::size_t down = (product.m - 1) / cut.rows + 1;
  const std::size_t tiles = down * ((product.n - 1) / cut.columns + 1);
  const double cost = double(cut.rows) * cut.columns * std::max(product.k, 8);
  work.inRanges(tiles * product.batchCount, std::size_t(std::min(cost, 1e9)),
                [=](std::size_t first, std::size_t count) {
                  for (std::size_t index = first; index < first + count; ++index) {
                    const int row = index % tiles % down * cut.rows;
                    const int column = index % tiles / down * cut.columns;
                    Multiplier<T>(product, index / tiles)
                        .compute({row, column, std::min(cut.rows, product.m - row),
                                  std::min(cut.columns, product.n - column)});
                  }
                });
}

/// OpenBLAS writes columns, so a row-major D is computed as its transpose.
Product withColumnMajorResult(Product product) {
  if (product.epilogue || product.d.order != CUBLASLT_ORDER_ROW)
    return product;
  std::swap(product.m, product.n);
  std::swap(product.a, product.b);
  for (Matrix *matrix : {&product.a, &product.b, &product.c, &product.d}) {
    if (matrix->isPlain())
      matrix->order = matrix->order == CUBLASLT_ORDER_ROW ? CUBLASLT_ORDER_COL : CUBLASLT_ORDER_ROW;
    else
      *matrix = matrix->transposed();
  }
  return product;
}

void declareOperands(const Work &work, const Product &product) {
  using enum device::Operand::Use;
  const int m = product.m, n = product.n, count = product.batchCount;
  const int k = product.alpha.isZero() ? 0 : product.k;
  work.declare({product.alpha.onDevice.operand(Read), product.beta.onDevice.operand(Read),
                product.a.operand(Read, m, k, count), product.b.operand(Read, k, n, count),
                product.c.operand(Read, m, n, product.beta.isZero() ? 0 : count),
                product.d.operand(Write, m, n, count)});
  if (!product.epilogue)
    return;
  const Epilogue &epilogue = *product.epilogue;
  using enum Epilogue::Activation;
  const bool isForward = epilogue.activation == Relu || epilogue.activation == Gelu;
  Matrix auxiliary = epilogue.auxiliary;
  int auxiliaryRows = epilogue.activation != None ? m : 0;
  if (epilogue.activation == Relu || epilogue.activation == ReluGradient) {
    auxiliary = {CUDA_R_8I, auxiliary.data, auxiliary.ld / 8, Op::None, auxiliary.batchStride / 8};
    auxiliaryRows = (m + 7) / 8;
  }
  work.declare(
      {epilogue.bias.operand(Read, m, 1, count), epilogue.biasGradient.operand(Write, m, 1, count),
       epilogue.alphas.operand(Read, m, 1, count), epilogue.betas.operand(Read, m, 1, count),
       auxiliary.operand(isForward ? Write : Read, auxiliaryRows, n, count),
       vectorOf(epilogue.largest, 1), vectorOf(epilogue.auxiliaryLargest, 1)});
  for (const float *scale : {epilogue.aScale, epilogue.bScale, epilogue.cScale, epilogue.dScale,
                             epilogue.auxiliaryScale})
    work.declare({vectorOf(scale, 1)});
}

bool isAnyOf(cudaDataType type, auto... types) { return ((type == types) || ...); }

} // namespace

void multiply(const Work &work, const Product &request) {
  if (request.m == 0 || request.n == 0 || request.batchCount == 0)
    return;
  const Product product = withColumnMajorResult(request);
  if (product.epilogue)
    for (float *largest : {product.epilogue->largest, product.epilogue->auxiliaryLargest})
      if (largest != nullptr)
        work.whole([=] { *largest = 0; });

  declareOperands(work, product);
  if (product.d.type == CUDA_C_64F)
    multiplyIn<std::complex<double>>(work, product);
  else if (isComplexType(product.d.type))
    multiplyIn<std::complex<float>>(work, product);
  else if (isAnyOf(product.a.type, CUDA_R_64F, CUDA_R_8I))
    multiplyIn<double>(work, product);
  else
    multiplyIn<float>(work, product);
}

void sumRows(const Work &work, const Matrix &matrix, int rows, int columns, int batchCount,
             const Matrix &sums) {
  work.declare({matrix.operand(device::Operand::Use::Read, rows, columns, batchCount),
                sums.operand(device::Operand::Use::Write, rows, 1, batchCount)});
  work.inRanges(rows, std::size_t(columns) * batchCount, [=](int first, int count) {
    std::vector<double> values(count);
    for (int item = 0; item < batchCount; ++item) {
      std::vector<double> totals(count);
      for (int column = 0; column < columns; ++column) {
        matrix.item(item).load({first, column, count, 1}, values.data());
        std::ranges::transform(totals, values, totals.begin(), std::plus());
      }
      sums.item(item).store({first, 0, count, 1}, totals.data());
    }
  });
}

cudaDataType scaleTypeOf(int compute, cudaDataType a, cudaDataType b, cudaDataType c) {
  const auto isFp8 = [](cudaDataType type) {
    return isAnyOf(type, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2);
  };
  requireSupported(a == b || (isFp8(a) && isFp8(b)));
  switch (compute) {
  case CUDA_R_16F:
  case CUBLAS_COMPUTE_16F:
  case CUBLAS_COMPUTE_16F_PEDANTIC:
    requireSupported(a == CUDA_R_16F && c == a);
    return CUDA_R_16F;
  case CUDA_R_32I:
  case CUBLAS_COMPUTE_32I:
  case CUBLAS_COMPUTE_32I_PEDANTIC:
    requireSupported(a == CUDA_R_8I && isAnyOf(c, CUDA_R_32I, CUDA_R_8I));
    return c == CUDA_R_8I ? CUDA_R_32F : CUDA_R_32I;
  case CUDA_R_64F:
  case CUDA_C_64F:
  case CUBLAS_COMPUTE_64F:
  case CUBLAS_COMPUTE_64F_PEDANTIC:
    requireSupported(isAnyOf(a, CUDA_R_64F, CUDA_C_64F) && c == a);
    return c;
  case CUDA_R_32F:
  case CUDA_C_32F:
  case CUBLAS_COMPUTE_32F:
  case CUBLAS_COMPUTE_32F_PEDANTIC:
  case CUBLAS_COMPUTE_32F_FAST_16F:
  case CUBLAS_COMPUTE_32F_FAST_16BF:
  case CUBLAS_COMPUTE_32F_FAST_TF32:
    if (isComplexType(a))
      requireSupported(isAnyOf(a, CUDA_C_32F, CUDA_C_8I) && c == CUDA_C_32F);
    else if (isFp8(a))
      requireSupported(isAnyOf(c, CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF));
    else
      requireSupported(isAnyOf(a, CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I) &&
                       (c == CUDA_R_32F || (c == a && a != CUDA_R_8I)));
    return isComplexType(a) ? CUDA_C_32F : CUDA_R_32F;
  default:
    throw cuda::Refusal{cudaErrorInvalidValue};
  }
}

void gemm(const Call &call, Product product) {
  requireSizes(product.m, product.n, product.k, product.batchCount);
  requireLeading(product.a.ld, product.a.op == Op::None ? product.m : product.k);
  requireLeading(product.b.ld, product.b.op == Op::None ? product.k : product.n);
  requireLeading(product.c.ld, product.m);
  product.d = product.c;
  multiply(call, product);
}

} // namespace heddle::cublas

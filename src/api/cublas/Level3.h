// Matrices with matrices.

#pragma once

#include "api/cublas/OpenBlas.h"
#include "api/cublas/Product.h"

#include <vector>

namespace heddle::cublas::functions {

template <typename T>
Factor factor(const Call &call, const T *value) {
  return {value, dataTypeOf<T>, call.scalarsAreOnDevice};
}

// General products

template <typename T>
void gemmStridedBatched(const Call &call, Op transa, Op transb, int m, int n, int k, const T *alpha,
                        const T *a, int lda, long long strideA, const T *b, int ldb,
                        long long strideB, const T *beta, T *c, int ldc, long long strideC,
                        int batchCount) {
  constexpr cudaDataType type = dataTypeOf<T>;
  cublas::gemm(call, {m,
                      n,
                      k,
                      batchCount,
                      factor(call, alpha),
                      factor(call, beta),
                      {type, a, lda, transa, strideA},
                      {type, b, ldb, transb, strideB},
                      {type, c, ldc, Op::None, strideC},
                      {}});
}

template <typename T>
void gemmBatched(const Call &call, Op transa, Op transb, int m, int n, int k, const T *alpha,
                 const T *const *a, int lda, const T *const *b, int ldb, const T *beta, T *const *c,
                 int ldc, int batchCount) {
  constexpr cudaDataType type = dataTypeOf<T>;
  cublas::gemm(call, {m,
                      n,
                      k,
                      batchCount,
                      factor(call, alpha),
                      factor(call, beta),
                      {type, a, lda, transa, 0, true},
                      {type, b, ldb, transb, 0, true},
                      {type, c, ldc, Op::None, 0, true},
                      {}});
}

template <typename T>
void gemm(const Call &call, Op transa, Op transb, int m, int n, int k, const T *alpha, const T *a,
          int lda, const T *b, int ldb, const T *beta, T *c, int ldc) {
  gemmStridedBatched(call, transa, transb, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0,
                     1);
}

void gemm3m(const auto &...arguments) { gemm(arguments...); }

// Products with a square matrix on one side. Columns of B are independent if it is on the left, and
// rows if it is on the right.

/// Calls `run(item, tile)` on such parts of each m x n matrix of a batch.
void inStrips(const Call &call, Side side, int m, int n, int lda, int ldb, int batchCount,
              auto run) {
  requireSizes(m, n, batchCount);
  requireLeading(lda, side == Side::Left ? m : n);
  requireLeading(ldb, m);
  if (m == 0 || n == 0 || batchCount == 0)
    return;
  const int length = side == Side::Left ? n : m;
  // Each strip packs all of A.
  const int width = std::max<int>(32, (length - 1) / ((call.workers() - 1) / batchCount + 1) + 1);
  const std::size_t strips = (length - 1) / width + 1;
  const std::size_t order = std::min(side == Side::Left ? m : n, 1024);
  call.inRanges(strips * batchCount, order * order * std::min(width, length),
                [=](std::size_t first, std::size_t count) {
                  for (std::size_t index = first; index < first + count; ++index) {
                    const int start = index % strips * width;
                    const int size = std::min(width, length - start);
                    run(index / strips,
                        side == Side::Left ? Tile{0, start, m, size} : Tile{start, 0, size, n});
                  }
                });
}

template <typename T>
T *cornerOf(const Tile &tile, T *matrix, int ld) {
  return &Columns{matrix, ld}(tile.row, tile.column);
}

template <typename T>
void multiplySymmetric(const Call &call, auto routine, Side side, Fill uplo, int m, int n,
                       const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta,
                       T *c, int ldc) {
  requireLeading(ldc, m);
  const int order = side == Side::Left ? m : n;
  call.declare({columnsOf(a, order, order, lda), columnsOf(b, m, n, ldb), columnsOf(c, m, n, ldc)});
  inStrips(call, side, m, n, lda, ldb, 1,
           [=, alpha = call.scalar(alpha), beta = call.scalar(beta)](std::size_t, Tile tile) {
             blas(routine, side, uplo, tile.rows, tile.columns, alpha, a, lda,
                  cornerOf(tile, b, ldb), ldb, beta, cornerOf(tile, c, ldc), ldc);
           });
}

template <typename T>
void symm(const Call &call, Side side, Fill uplo, int m, int n, const T *alpha, auto... rest) {
  multiplySymmetric(call, BLAS(symm), side, uplo, m, n, alpha, rest...);
}

template <typename T>
void hemm(const Call &call, Side side, Fill uplo, int m, int n, const T *alpha, auto... rest) {
  multiplySymmetric(call, BLAS_REAL_OR_COMPLEX(symm, hemm), side, uplo, m, n, alpha, rest...);
}

/// Unlike BLAS's, it writes to C, which may be B.
template <typename T>
void trmm(const Call &call, Side side, Fill uplo, Op trans, Diagonal diag, int m, int n,
          const T *alpha, const T *a, int lda, const T *b, int ldb, T *c, int ldc) {
  requireLeading(ldc, m);
  const int order = side == Side::Left ? m : n;
  call.declare({columnsOf(a, order, order, lda), columnsOf(b, m, n, ldb), columnsOf(c, m, n, ldc)});
  inStrips(call, side, m, n, lda, ldb, 1, [=, alpha = call.scalar(alpha)](std::size_t, Tile tile) {
    T *const out = cornerOf(tile, c, ldc);
    if (c != b && *alpha != T())
      for (std::ptrdiff_t column = 0; column < tile.columns; ++column)
        std::copy_n(cornerOf(tile, b, ldb) + column * ldb, tile.rows, out + column * ldc);
    blas(BLAS(trmm), side, uplo, trans, diag, tile.rows, tile.columns, alpha, a, lda, out, ldc);
  });
}

/// `a` and `b` are indexed by the batch's item.
template <typename T>
void solveTriangular(const Call &call, Side side, Fill uplo, Op trans, Diagonal diag, int m, int n,
                     const T *alpha, auto a, int lda, auto b, int ldb, int batchCount) {
  const int order = side == Side::Left ? m : n;
  call.declare({batchOf(a, order, order, lda, batchCount), batchOf(b, m, n, ldb, batchCount)});
  inStrips(call, side, m, n, lda, ldb, batchCount,
           [=, alpha = call.scalar(alpha)](std::size_t item, Tile tile) {
             blas(BLAS(trsm), side, uplo, trans, diag, tile.rows, tile.columns, alpha, a[item], lda,
                  cornerOf(tile, b[item], ldb), ldb);
           });
}

template <typename T>
void trsm(const Call &call, Side side, Fill uplo, Op trans, Diagonal diag, int m, int n,
          const T *alpha, const T *a, int lda, T *b, int ldb) {
  solveTriangular(call, side, uplo, trans, diag, m, n, alpha, std::array{a}, lda, std::array{b},
                  ldb, 1);
}

void trsmBatched(const auto &...arguments) { solveTriangular(arguments...); }

// Updates of one triangle

struct RankUpdate {
  bool isHermitian;
  bool addsMirror; ///< B * A' is added to A * B'.
};

/// Works on strips of columns: the block on the diagonal is computed aside, the rest in place.
template <typename T, typename Alpha, typename Beta>
void updateTriangle(const Call &call, RankUpdate kind, Fill uplo, Op trans, int n, int k,
                    const Alpha *alpha, const T *a, int lda, const T *b, int ldb, const Beta *beta,
                    T *c, int ldc) {
  const Op mirror = kind.isHermitian ? Op::Adjoint : Op::Transpose;
  require(trans == Op::None || trans == mirror || !isComplex<T>);
  requireSizes(n, k);
  requireLeading(std::min(lda, ldb), trans == Op::None ? n : k);
  requireLeading(ldc, n);

  const auto product = [=](const Tile &tile, T factor, T keep, T *out, int ld) {
    const auto add = [&](T factor, const T *left, int ldLeft, const T *right, int ldRight, T keep) {
      const bool plain = trans == Op::None;
      blas(BLAS(gemm), plain ? Op::None : mirror, plain ? mirror : Op::None, tile.rows,
           tile.columns, factor == T() ? 0 : k, factor,
           left + std::ptrdiff_t{tile.row} * (plain ? 1 : ldLeft), ldLeft,
           right + std::ptrdiff_t{tile.column} * (plain ? 1 : ldRight), ldRight, keep, out, ld);
    };
    add(factor, a, lda, b, ldb, keep);
    if (kind.addsMirror)
      add(kind.isHermitian ? conjugate(factor) : factor, b, ldb, a, lda, T(1));
  };

  const auto [rows, columns] = trans == Op::None ? std::pair(n, k) : std::pair(k, n);
  call.declare({columnsOf(a, rows, columns, lda), columnsOf(b, rows, columns, ldb),
                columnsOf(c, n, n, ldc)});
  static constexpr int side = 128;
  call.inPieces((std::size_t(n) + side - 1) / side, [=, alpha = call.scalar(alpha),
                                                     beta = call.scalar(beta)](std::size_t strip) {
    const int first = strip * side;
    const int size = std::min(side, n - first);
    const Tile rest = uplo == Fill::Upper ? Tile{0, first, first, size}
                                          : Tile{first + size, first, n - first - size, size};
    product(rest, *alpha, *beta, cornerOf(rest, c, ldc), ldc);

    std::vector<T> block(size * size);
    product({first, first, size, size}, *alpha, T(), block.data(), size);
    for (int column = 0; column < size; ++column)
      for (int row = uplo == Fill::Upper ? 0 : column;
           row < (uplo == Fill::Upper ? column + 1 : size); ++row) {
        T &value = Columns{c, ldc}(first + row, first + column);
        value = block[row + column * size] + (*beta == Beta() ? T() : *beta * value);
        if (kind.isHermitian && row == column)
          value = std::real(value);
      }
  });
}

#define RANK_UPDATES(prefix, isHermitian)                                                          \
  void prefix##rkx(const Call &call, auto... rest) {                                               \
    updateTriangle(call, {isHermitian, false}, rest...);                                           \
  }                                                                                                \
  void prefix##r2k(const Call &call, auto... rest) {                                               \
    updateTriangle(call, {isHermitian, true}, rest...);                                            \
  }                                                                                                \
  void prefix##rk(const Call &call, Fill uplo, Op trans, int n, int k, auto alpha, auto a,         \
                  int lda, auto... rest) {                                                         \
    prefix##rkx(call, uplo, trans, n, k, alpha, a, lda, a, lda, rest...);                          \
  }
RANK_UPDATES(sy, false)
RANK_UPDATES(he, true)
#undef RANK_UPDATES

// Element by element

template <typename T>
void geam(const Call &call, Op transa, Op transb, int m, int n, const T *alpha, const T *a, int lda,
          const T *beta, const T *b, int ldb, T *c, int ldc) {
  requireSizes(m, n);
  requireLeading(lda, transa == Op::None ? m : n);
  requireLeading(ldb, transb == Op::None ? m : n);
  requireLeading(ldc, m);
  require(a != c || (transa == Op::None && lda == ldc));
  require(b != c || (transb == Op::None && ldb == ldc));
  constexpr cudaDataType type = dataTypeOf<T>;
  add(call, {m,
             n,
             1,
             factor(call, alpha),
             factor(call, beta),
             {type, a, lda, transa},
             {type, b, ldb, transb},
             {type, c, ldc}});
}

template <typename T>
void dgmm(const Call &call, Side side, int m, int n, const T *a, int lda, const T *x, int incx,
          T *c, int ldc) {
  requireSizes(m, n);
  requireLeading(std::min(lda, ldc), m);
  call.declare({columnsOf(a, m, n, lda), vectorOf(x, side == Side::Left ? m : n, incx),
                columnsOf(c, m, n, ldc)});
  call.inRanges(n, m, [=](int first, int count) {
    for (int column = first; column < first + count; ++column)
      for (int row = 0; row < m; ++row)
        Columns{c, ldc}(row, column) =
            Columns{a, lda}(row, column) *
            x[side == Side::Left ? offsetOf(m, incx, row) : offsetOf(n, incx, column)];
  });
}

} // namespace heddle::cublas::functions

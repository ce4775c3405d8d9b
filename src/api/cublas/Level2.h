// Matrices with vectors.

#pragma once

#include "api/cublas/Matrix.h"
#include "api/cublas/OpenBlas.h"

namespace heddle::cublas::functions {

/// `x` and `y` are batches whose ld is the vector's step. The workers share out y.
template <typename T>
void multiplyVectors(const Call &call, int m, int n, const T *alpha, const Matrix &a,
                     const Matrix &x, const T *beta, const Matrix &y, int batchCount) {
  requireSizes(m, n, batchCount);
  requireLeading(a.ld, m);
  requireSteps(x.ld, y.ld);
  if (m == 0 || n == 0)
    return;
  const int length = a.op == Op::None ? m : n;
  const int width = a.op == Op::None ? n : m;
  const auto run = [=, alpha = call.scalar(alpha), beta = call.scalar(beta)](std::size_t next,
                                                                             std::size_t left) {
    for (int count; left != 0; next += count, left -= count) {
      const std::size_t item = next / length;
      const int first = next % length;
      count = std::min<std::size_t>(left, length - first);
      T *const out = static_cast<T *>(y.item(item).at(0, 0).data);
      blas(BLAS(gemv), a.op, a.op == Op::None ? count : m, a.op == Op::None ? n : count, alpha,
           static_cast<const T *>(a.item(item).at(first, 0).data), a.ld,
           static_cast<const T *>(x.item(item).data), x.ld, beta,
           out + offsetOf(length, y.ld, first, count), y.ld);
    }
  };
  using enum device::Operand::Use;
  call.declare({a.operand(Read, length, width, batchCount), x.operand(Read, 1, width, batchCount),
                y.operand(Write, 1, length, batchCount)});
  // Short runs of a column would waste the cache's lines.
  call.inRanges(std::size_t(length) * batchCount, std::min(width, 1024), run);
}

template <typename T>
void gemvStridedBatched(const Call &call, Op trans, int m, int n, const T *alpha, const T *a,
                        int lda, long long strideA, const T *x, int incx, long long strideX,
                        const T *beta, T *y, int incy, long long strideY, int batchCount) {
  constexpr cudaDataType type = dataTypeOf<T>;
  multiplyVectors(call, m, n, alpha, {type, a, lda, trans, strideA},
                  {type, x, incx, Op::None, strideX}, beta, {type, y, incy, Op::None, strideY},
                  batchCount);
}

template <typename T>
void gemvBatched(const Call &call, Op trans, int m, int n, const T *alpha, const T *const *a,
                 int lda, const T *const *x, int incx, const T *beta, T *const *y, int incy,
                 int batchCount) {
  constexpr cudaDataType type = dataTypeOf<T>;
  multiplyVectors(call, m, n, alpha, {type, a, lda, trans, 0, true},
                  {type, x, incx, Op::None, 0, true}, beta, {type, y, incy, Op::None, 0, true},
                  batchCount);
}

template <typename T>
void gemv(const Call &call, Op trans, int m, int n, const T *alpha, const T *a, int lda, const T *x,
          int incx, const T *beta, T *y, int incy) {
  gemvStridedBatched(call, trans, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);
}

template <typename T>
void gbmv(const Call &call, Op trans, int m, int n, int kl, int ku, const T *alpha, const T *a,
          int lda, const T *x, int incx, const T *beta, T *y, int incy) {
  requireSizes(m, n, kl, ku);
  requireLeading(lda, std::int64_t{kl} + ku + 1);
  requireSteps(incx, incy);
  call.declare({columnsOf(a, m == 0 ? 0 : kl + ku + 1, n, lda),
                vectorOf(x, trans == Op::None ? n : m, incx),
                vectorOf(y, trans == Op::None ? m : n, incy)});
  queueBlas(call, BLAS(gbmv), trans, m, n, kl, ku, call.scalar(alpha), a, lda, x, incx,
            call.scalar(beta), y, incy);
}

inline void requireSquare(int n, int lda, auto... steps) {
  requireSizes(n);
  requireLeading(lda, n);
  requireSteps(steps...);
}

inline void requireBand(int n, int k, int lda, auto... steps) {
  requireSizes(n, k);
  requireLeading(lda, std::int64_t{k} + 1);
  requireSteps(steps...);
}

inline void requirePacked(int n, auto... steps) {
  requireSizes(n);
  requireSteps(steps...);
}

// Symmetric and Hermitian matrices

#define SYMMETRIC(mv, r, r2, Alpha, MV, R, R2)                                                     \
  template <typename T>                                                                            \
  void mv(const Call &call, Fill uplo, int n, const T *alpha, const T *a, int lda, const T *x,     \
          int incx, const T *beta, T *y, int incy) {                                               \
    requireSquare(n, lda, incx, incy);                                                             \
    call.declare({columnsOf(a, n, n, lda), vectorOf(x, n, incx), vectorOf(y, n, incy)});           \
    queueBlas(call, MV, uplo, n, call.scalar(alpha), a, lda, x, incx, call.scalar(beta), y, incy); \
  }                                                                                                \
  template <typename T>                                                                            \
  void r(const Call &call, Fill uplo, int n, const Alpha *alpha, const T *x, int incx, T *a,       \
         int lda) {                                                                                \
    requireSquare(n, lda, incx);                                                                   \
    call.declare({columnsOf(a, n, n, lda), vectorOf(x, n, incx)});                                 \
    queueBlas(call, R, uplo, n, call.scalar(alpha), x, incx, a, lda);                              \
  }                                                                                                \
  template <typename T>                                                                            \
  void r2(const Call &call, Fill uplo, int n, const T *alpha, const T *x, int incx, const T *y,    \
          int incy, T *a, int lda) {                                                               \
    requireSquare(n, lda, incx, incy);                                                             \
    call.declare({columnsOf(a, n, n, lda), vectorOf(x, n, incx), vectorOf(y, n, incy)});           \
    queueBlas(call, R2, uplo, n, call.scalar(alpha), x, incx, y, incy, a, lda);                    \
  }
SYMMETRIC(symv, syr, syr2, T, BLAS(symv), BLAS(syr), BLAS(syr2))
SYMMETRIC(hemv, her, her2, RealOf<T>, BLAS_REAL_OR_COMPLEX(symv, hemv),
          BLAS_REAL_OR_COMPLEX(syr, her), BLAS_REAL_OR_COMPLEX(syr2, her2))
#undef SYMMETRIC

/// sbmv and hbmv. The next three are likewise sp... and hp...
template <typename T>
void bmv(const Call &call, Fill uplo, int n, int k, const T *alpha, const T *a, int lda, const T *x,
         int incx, const T *beta, T *y, int incy) {
  requireBand(n, k, lda, incx, incy);
  call.declare({columnsOf(a, k + 1, n, lda), vectorOf(x, n, incx), vectorOf(y, n, incy)});
  queueBlas(call, BLAS_REAL_OR_COMPLEX(sbmv, hbmv), uplo, n, k, call.scalar(alpha), a, lda, x, incx,
            call.scalar(beta), y, incy);
}

template <typename T>
void pmv(const Call &call, Fill uplo, int n, const T *alpha, const T *ap, const T *x, int incx,
         const T *beta, T *y, int incy) {
  requirePacked(n, incx, incy);
  call.declare({packedOf(ap, n), vectorOf(x, n, incx), vectorOf(y, n, incy)});
  queueBlas(call, BLAS_REAL_OR_COMPLEX(spmv, hpmv), uplo, n, call.scalar(alpha), ap, x, incx,
            call.scalar(beta), y, incy);
}

template <typename T>
void pr(const Call &call, Fill uplo, int n, const RealOf<T> *alpha, const T *x, int incx, T *ap) {
  requirePacked(n, incx);
  call.declare({packedOf(ap, n), vectorOf(x, n, incx)});
  queueBlas(call, BLAS_REAL_OR_COMPLEX(spr, hpr), uplo, n, call.scalar(alpha), x, incx, ap);
}

template <typename T>
void pr2(const Call &call, Fill uplo, int n, const T *alpha, const T *x, int incx, const T *y,
         int incy, T *ap) {
  requirePacked(n, incx, incy);
  call.declare({packedOf(ap, n), vectorOf(x, n, incx), vectorOf(y, n, incy)});
  queueBlas(call, BLAS_REAL_OR_COMPLEX(spr2, hpr2), uplo, n, call.scalar(alpha), x, incx, y, incy,
            ap);
}

// Triangular matrices: full, banded and packed

#define TRIANGULAR(action)                                                                         \
  template <typename T>                                                                            \
  void tr##action(const Call &call, Fill uplo, Op trans, Diagonal diag, int n, const T *a,         \
                  int lda, T *x, int incx) {                                                       \
    requireSquare(n, lda, incx);                                                                   \
    call.declare({columnsOf(a, n, n, lda), vectorOf(x, n, incx)});                                 \
    queueBlas(call, BLAS(tr##action), uplo, trans, diag, n, a, lda, x, incx);                      \
  }                                                                                                \
  template <typename T>                                                                            \
  void tb##action(const Call &call, Fill uplo, Op trans, Diagonal diag, int n, int k, const T *a,  \
                  int lda, T *x, int incx) {                                                       \
    requireBand(n, k, lda, incx);                                                                  \
    call.declare({columnsOf(a, k + 1, n, lda), vectorOf(x, n, incx)});                             \
    queueBlas(call, BLAS(tb##action), uplo, trans, diag, n, k, a, lda, x, incx);                   \
  }                                                                                                \
  template <typename T>                                                                            \
  void tp##action(const Call &call, Fill uplo, Op trans, Diagonal diag, int n, const T *ap, T *x,  \
                  int incx) {                                                                      \
    requirePacked(n, incx);                                                                        \
    call.declare({packedOf(ap, n), vectorOf(x, n, incx)});                                         \
    queueBlas(call, BLAS(tp##action), uplo, trans, diag, n, ap, x, incx);                          \
  }
TRIANGULAR(mv)
TRIANGULAR(sv)
#undef TRIANGULAR

/// Calls `visit(row, column, place in the packed form)`.
void forTriangle(const Call &call, Fill uplo, int n, int lda, auto visit) {
  requireSquare(n, lda);
  call.whole([=] {
    std::size_t place = 0;
    for (int column = 0; column < n; ++column)
      for (int row = uplo == Fill::Upper ? 0 : column; row < (uplo == Fill::Upper ? column + 1 : n);
           ++row)
        visit(row, column, place++);
  });
}

template <typename T>
void tpttr(const Call &call, Fill uplo, int n, const T *ap, T *a, int lda) {
  call.declare({columnsOf(a, n, n, lda), packedOf(ap, n)});
  forTriangle(call, uplo, n, lda, [=](int row, int column, std::size_t place) {
    Columns{a, lda}(row, column) = ap[place];
  });
}

template <typename T>
void trttp(const Call &call, Fill uplo, int n, const T *a, int lda, T *ap) {
  call.declare({columnsOf(a, n, n, lda), packedOf(ap, n)});
  forTriangle(call, uplo, n, lda, [=](int row, int column, std::size_t place) {
    ap[place] = Columns{a, lda}(row, column);
  });
}

// Outer products

template <typename T>
void addOuterProduct(const Call &call, auto routine, int m, int n, const T *alpha, const T *x,
                     int incx, const T *y, int incy, T *a, int lda) {
  requireSizes(m, n);
  requireLeading(lda, m);
  requireSteps(incx, incy);
  call.declare({columnsOf(a, m, n, lda), vectorOf(x, m, incx), vectorOf(y, n, incy)});
  call.inRanges(n, m, [=, alpha = call.scalar(alpha)](int first, int count) {
    blas(routine, m, count, alpha, x, incx, y + offsetOf(n, incy, first, count), incy,
         a + std::ptrdiff_t{first} * lda, lda);
  });
}

template <typename T>
void ger(const Call &call, int m, int n, const T *alpha, auto... rest) {
  addOuterProduct(call, BLAS_REAL_OR_COMPLEX(ger, geru), m, n, alpha, rest...);
}

void geru(const auto &...arguments) { ger(arguments...); }

template <typename T>
void gerc(const Call &call, int m, int n, const T *alpha, auto... rest) {
  addOuterProduct(call, BLAS_REAL_OR_COMPLEX(ger, gerc), m, n, alpha, rest...);
}

} // namespace heddle::cublas::functions

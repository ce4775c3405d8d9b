// Factorisations and solvers for batches of small matrices. Pivots count from 1.

#pragma once

#include "api/cublas/OpenBlas.h"

#include <vector>

namespace heddle::cublas::functions {

void forEachItem(const Call &call, int batchCount, std::size_t rows, std::size_t columns,
                 auto run) {
  call.inRanges(batchCount, std::min<std::size_t>(rows * columns, 1 << 20) * rows,
                [=](std::size_t first, std::size_t count) {
                  for (std::size_t item = first; item < first + count; ++item)
                    run(item);
                });
}

/// These calls also tell the host which argument is wrong: `info` is minus its place.
inline void requireArguments(int *info, std::initializer_list<std::pair<int, bool>> checks) {
  required(info) = 0;
  for (const auto &[place, holds] : checks)
    if (!holds) {
      *info = -place;
      require(false);
    }
}

/// The place of the first zero on the diagonal, from 1; else 0.
template <typename T>
int firstZero(int n, Columns<T> a) {
  for (int at = 0; at < n; ++at)
    if (a(at, at) == T())
      return at + 1;
  return 0;
}

// LU

/// Without `pivots`, it exchanges no rows.
template <typename T>
int factorise(int n, Columns<T> a, int *pivots) {
  for (int at = 0; at < n; ++at) {
    if (pivots != nullptr) {
      const int found = blas(BLAS_NAMED(isamax, idamax, icamax, izamax), n - at, &a(at, at), 1);
      pivots[at] = at + std::clamp(found, 1, n - at);
      blas(BLAS(swap), n, &a(at, 0), a.ld, &a(pivots[at] - 1, 0), a.ld);
    }
    const int rest = n - at - 1;
    if (a(at, at) == T() || rest == 0)
      continue;
    for (int row = at + 1; row < n; ++row)
      a(row, at) /= a(at, at);
    blas(BLAS_REAL_OR_COMPLEX(ger, geru), rest, rest, T(-1), &a(at + 1, at), 1, &a(at, at + 1),
         a.ld, &a(at + 1, at + 1), a.ld);
  }
  return firstZero(n, a);
}

template <typename T>
void solve(Op trans, int n, int columns, Columns<const T> lu, const int *pivots, Columns<T> b) {
  const auto exchange = [&](int row) {
    if (pivots != nullptr)
      blas(BLAS(swap), columns, &b(row, 0), b.ld, &b(pivots[row] - 1, 0), b.ld);
  };
  const auto divide = [&](Fill fill) {
    blas(BLAS(trsm), Side::Left, fill, trans,
         fill == Fill::Lower ? Diagonal::Unit : Diagonal::Stored, n, columns, T(1), lu.data, lu.ld,
         b.data, b.ld);
  };
  if (trans == Op::None) {
    for (int row = 0; row < n; ++row)
      exchange(row);
    divide(Fill::Lower);
    divide(Fill::Upper);
  } else {
    divide(Fill::Upper);
    divide(Fill::Lower);
    for (int row = n - 1; row >= 0; --row)
      exchange(row);
  }
}

template <typename T>
int invert(int n, Columns<const T> lu, const int *pivots, Columns<T> inverse) {
  if (const int zero = firstZero(n, lu))
    return zero;
  for (int column = 0; column < n; ++column)
    for (int row = 0; row < n; ++row)
      inverse(row, column) = row == column;
  solve(Op::None, n, n, lu, pivots, inverse);
  return 0;
}

template <typename Int>
Int *pivotsOf(Int *pivots, int n, std::size_t item) {
  return pivots != nullptr ? pivots + item * n : nullptr;
}

template <typename T>
void getrfBatched(const Call &call, int n, T *const *a, int lda, int *pivots, int *infos,
                  int batchCount) {
  requireSizes(n, batchCount);
  requireLeading(lda, n);
  call.declare({batchOf(a, n, n, lda, batchCount), columnsOf(pivots, n, batchCount, n),
                vectorOf(infos, batchCount)});
  forEachItem(call, batchCount, n, n, [=](std::size_t item) {
    const int info = factorise<T>(n, {a[item], lda}, pivotsOf(pivots, n, item));
    if (infos != nullptr)
      infos[item] = info;
  });
}

template <typename T>
void getrsBatched(const Call &call, Op trans, int n, int nrhs, const T *const *a, int lda,
                  const int *pivots, T *const *b, int ldb, int *info, int batchCount) {
  const int least = std::max(n, 1);
  requireArguments(
      info,
      {{2, n >= 0}, {3, nrhs >= 0}, {5, lda >= least}, {8, ldb >= least}, {10, batchCount >= 0}});
  call.declare({batchOf(a, n, n, lda, batchCount), columnsOf(pivots, n, batchCount, n),
                batchOf(b, n, nrhs, ldb, batchCount)});
  forEachItem(call, batchCount, n, nrhs, [=](std::size_t item) {
    solve<T>(trans, n, nrhs, {a[item], lda}, pivotsOf(pivots, n, item), {b[item], ldb});
  });
}

template <typename T>
void getriBatched(const Call &call, int n, const T *const *a, int lda, const int *pivots,
                  T *const *c, int ldc, int *infos, int batchCount) {
  requireSizes(n, batchCount);
  requireLeading(std::min(lda, ldc), n);
  call.declare({batchOf(a, n, n, lda, batchCount), columnsOf(pivots, n, batchCount, n),
                batchOf(c, n, n, ldc, batchCount), vectorOf(infos, batchCount)});
  forEachItem(call, batchCount, n, n, [=](std::size_t item) {
    infos[item] = invert<T>(n, {a[item], lda}, pivotsOf(pivots, n, item), {c[item], ldc});
  });
}

template <typename T>
void matinvBatched(const Call &call, int n, const T *const *a, int lda, T *const *inverses, int ld,
                   int *infos, int batchCount) {
  requireSizes(n, batchCount);
  requireLeading(std::min(lda, ld), n);
  require(n <= 32);
  call.declare({batchOf(a, n, n, lda, batchCount), batchOf(inverses, n, n, ld, batchCount),
                vectorOf(infos, batchCount)});
  forEachItem(call, n == 0 ? 0 : batchCount, n, n, [=](std::size_t item) {
    std::vector<T> lu(n * n);
    std::vector<int> pivots(n);
    for (int column = 0; column < n; ++column)
      std::copy_n(&Columns{a[item], lda}(0, column), n, &lu[column * n]);
    factorise<T>(n, {lu.data(), n}, pivots.data());
    infos[item] = invert<T>(n, {lu.data(), n}, pivots.data(), {inverses[item], ld});
  });
}

// QR, with Householder's reflections stored as LAPACK stores them

/// Applies the adjoint of the reflection below a(at, at) to a column.
template <typename T>
void reflect(int m, Columns<T> a, int at, T tau, T *column) {
  T along = column[at];
  for (int row = at + 1; row < m; ++row)
    along += conjugate(a(row, at)) * column[row];
  along *= conjugate(tau);
  column[at] -= along;
  for (int row = at + 1; row < m; ++row)
    column[row] -= along * a(row, at);
}

template <typename T>
void factoriseQr(int m, int n, Columns<T> a, T *tau) {
  for (int at = 0; at < std::min(m, n); ++at) {
    const T head = a(at, at);
    const RealOf<T> below =
        blas(BLAS_NAMED(snrm2, dnrm2, scnrm2, dznrm2), m - at - 1, &a(at, at) + 1, 1);
    tau[at] = T();
    if (below == 0 && std::imag(head) == 0)
      continue;
    const RealOf<T> length = -std::copysign(std::hypot(std::abs(head), below), std::real(head));
    tau[at] = (length - head) / length;
    for (int row = at + 1; row < m; ++row)
      a(row, at) /= head - length;
    a(at, at) = length;
    for (int column = at + 1; column < n; ++column)
      reflect(m, a, at, tau[at], &a(0, column));
  }
}

template <typename T>
void geqrfBatched(const Call &call, int m, int n, T *const *a, int lda, T *const *tau, int *info,
                  int batchCount) {
  requireArguments(info,
                   {{1, m >= 0}, {2, n >= 0}, {4, lda >= std::max(m, 1)}, {7, batchCount >= 0}});
  call.declare({batchOf(a, m, n, lda, batchCount), batchOf(tau, std::min(m, n), 1, 1, batchCount)});
  forEachItem(call, batchCount, m, n,
              [=](std::size_t item) { factoriseQr<T>(m, n, {a[item], lda}, tau[item]); });
}

template <typename T>
void gelsBatched(const Call &call, Op trans, int m, int n, int nrhs, T *const *a, int lda,
                 T *const *c, int ldc, int *info, int *infos, int batchCount) {
  const int least = std::max(m, 1);
  requireArguments(info, {{2, m >= 0},
                          {3, n >= 0},
                          {4, nrhs >= 0},
                          {6, lda >= least},
                          {8, ldc >= least},
                          {11, batchCount >= 0}});
  requireSupported(trans == Op::None && m >= n);
  call.declare({batchOf(a, m, n, lda, batchCount), batchOf(c, m, nrhs, ldc, batchCount),
                vectorOf(infos, batchCount)});
  forEachItem(call, batchCount, m, n, [=](std::size_t item) {
    const Columns qr{a[item], lda};
    std::vector<T> tau(n);
    factoriseQr(m, n, qr, tau.data());
    const int zero = firstZero(n, qr);
    if (infos != nullptr)
      infos[item] = zero;
    if (zero != 0)
      return;
    for (int column = 0; column < nrhs; ++column)
      for (int at = 0; at < n; ++at)
        reflect(m, qr, at, tau[at], &Columns{c[item], ldc}(0, column));
    blas(BLAS(trsm), Side::Left, Fill::Upper, Op::None, Diagonal::Stored, n, nrhs, T(1), qr.data,
         lda, c[item], ldc);
  });
}

} // namespace heddle::cublas::functions

// Vectors. As in BLAS, a length below 1 is no error, and leaves nothing to do.

#pragma once

#include "api/cublas/OpenBlas.h"

#include <bit>

namespace heddle::cublas::functions {

/// Calls `run(count, x, y)` on matching parts of two vectors.
template <typename X, typename Y, typename Run>
void inParts(const Call &call, int n, X *x, int incx, Y *y, int incy, Run run) {
  if (n <= 0)
    return;
  call.declare({vectorOf(x, n, incx), vectorOf(y, n, incy)});
  // With a step of 0, every part may write one element.
  call.inRanges(n, 1, [=](int first, int count) {
    if (incx != 0 && incy != 0)
      run(count, x + offsetOf(n, incx, first, count), y + offsetOf(n, incy, first, count));
    else if (first == 0)
      run(n, x, y);
  });
}

template <typename T, typename Result, typename Routine>
void reduce(const Call &call, Routine routine, int n, const T *x, int incx, Result *result) {
  call.declare({vectorOf(x, incx > 0 ? n : 0, incx), vectorOf(result, 1)});
  call.withResult(result, [=] { *result = n > 0 && incx > 0 ? blas(routine, n, x, incx) : 0; });
}

template <typename T, typename Index>
void amax(const Call &call, int n, const T *x, int incx, Index *result) {
  reduce(call, BLAS_NAMED(isamax, idamax, icamax, izamax), n, x, incx, result);
}

template <typename T, typename Index>
void amin(const Call &call, int n, const T *x, int incx, Index *result) {
  reduce(call, BLAS_NAMED(isamin, idamin, icamin, izamin), n, x, incx, result);
}

template <typename T>
void asum(const Call &call, int n, const T *x, int incx, RealOf<T> *result) {
  reduce(call, BLAS_NAMED(sasum, dasum, scasum, dzasum), n, x, incx, result);
}

template <typename T>
void nrm2(const Call &call, int n, const T *x, int incx, RealOf<T> *result) {
  reduce(call, BLAS_NAMED(snrm2, dnrm2, scnrm2, dznrm2), n, x, incx, result);
}

template <typename T>
void dot(const Call &call, int n, const T *x, int incx, const T *y, int incy, T *result) {
  call.declare({vectorOf(x, n, incx), vectorOf(y, n, incy), vectorOf(result, 1)});
  call.withResult(result, [=] {
    *result = std::bit_cast<T>(blas(BLAS_REAL_OR_COMPLEX(dot, dotu), n, x, incx, y, incy));
  });
}

void dotu(const auto &...arguments) { dot(arguments...); }

template <typename T>
void dotc(const Call &call, int n, const T *x, int incx, const T *y, int incy, T *result) {
  call.declare({vectorOf(x, n, incx), vectorOf(y, n, incy), vectorOf(result, 1)});
  call.withResult(result, [=] {
    *result = std::bit_cast<T>(blas(BLAS_REAL_OR_COMPLEX(dot, dotc), n, x, incx, y, incy));
  });
}

template <typename T>
void axpy(const Call &call, int n, const T *alpha, const T *x, int incx, T *y, int incy) {
  inParts(call, n, x, incx, y, incy, [=, alpha = call.scalar(alpha)](int count, auto *x, T *y) {
    blas(BLAS(axpy), count, alpha, x, incx, y, incy);
  });
}

template <typename T>
void copy(const Call &call, int n, const T *x, int incx, T *y, int incy) {
  inParts(call, n, x, incx, y, incy,
          [=](int count, const T *x, T *y) { blas(BLAS(copy), count, x, incx, y, incy); });
}

template <typename T>
void swap(const Call &call, int n, T *x, int incx, T *y, int incy) {
  inParts(call, n, x, incx, y, incy,
          [=](int count, T *x, T *y) { blas(BLAS(swap), count, x, incx, y, incy); });
}

/// OpenBLAS's would turn a NaN times 0 into 0.
template <typename Alpha, typename T>
void scal(const Call &call, int n, const Alpha *alpha, T *x, int incx) {
  if (incx <= 0)
    return;
  inParts(call, n, x, incx, x, incx, [=, alpha = call.scalar(alpha)](int count, T *x, T *) {
    const Alpha factor = *alpha;
    for (std::ptrdiff_t at = 0; at < count; ++at)
      x[at * incx] *= factor;
  });
}

template <typename T, typename Sine>
void rot(const Call &call, int n, T *x, int incx, T *y, int incy, const RealOf<T> *c,
         const Sine *s) {
  inParts(call, n, x, incx, y, incy,
          [=, c = call.scalar(c), s = call.scalar(s)](int count, T *x, T *y) {
            for (int at = 0; at < count; ++at) {
              T &first = x[offsetOf(count, incx, at)];
              T &second = y[offsetOf(count, incy, at)];
              std::tie(first, second) =
                  std::pair(*c * first + *s * second, *c * second - conjugate(*s) * first);
            }
          });
}

template <typename T>
void rotm(const Call &call, int n, T *x, int incx, T *y, int incy, const T *param) {
  const auto matrix = call.scalar(reinterpret_cast<const std::array<T, 5> *>(param));
  inParts(call, n, x, incx, y, incy, [=](int count, T *x, T *y) {
    blas(routineFor<T>(srotm_, drotm_), count, x, incx, y, incy, (*matrix).data());
  });
}

template <typename T>
void rotg(const Call &call, T *a, T *b, RealOf<T> *c, T *s) {
  require(a != nullptr && b != nullptr && c != nullptr);
  call.declare({vectorOf(a, 1), vectorOf(b, 1), vectorOf(c, 1), vectorOf(s, 1)});
  call.withResult(s, [=] { blas(BLAS(rotg), a, b, c, s); });
}

template <typename T>
void rotmg(const Call &call, T *d1, T *d2, T *x1, const T *y1, T *param) {
  require(d1 != nullptr && d2 != nullptr && x1 != nullptr && y1 != nullptr);
  call.declare(
      {vectorOf(d1, 1), vectorOf(d2, 1), vectorOf(x1, 1), vectorOf(y1, 1), vectorOf(param, 5)});
  call.withResult(param, [=] { blas(routineFor<T>(srotmg_, drotmg_), d1, d2, x1, y1, param); });
}

} // namespace heddle::cublas::functions

// The inverse trigonometric functions. Each is a number of quarter turns, plus or minus the same
// function of a smaller argument.

#pragma once

#include "devlib/maths/Coefficients.h"

namespace heddle::maths {

/// quarters * pi / 2 + s + s z tail
template <class T>
HEDDLE_INLINE T afterQuarters(T quarters, T s, T z, T tail) {
  const Pair<T> head = orderedSum(quarters * (pi<T>.hi / 2), s);
  return head.hi + fma(s * z, tail, fma(quarters, pi<T>.lo / 2, head.lo));
}

/// Beyond 1/2, acos a = 2 asin sqrt((1 - a) / 2).
template <class T>
struct AsinReduction {
  bool beyondHalf;
  T z; ///< The square of the smaller argument.
  T s; ///< The smaller argument, doubled beyond 1/2.
};

template <class T>
HEDDLE_INLINE AsinReduction<T> reduceForAsin(T a) {
  const bool beyondHalf = a > T{0.5};
  const T z = select(beyondHalf, fma<T>(a, -0.5, 0.5), a * a);
  return {beyondHalf, z, select(beyondHalf, 2 * sqrt(z), a)};
}

template <class T>
HEDDLE_INLINE T asin(T x) {
  const auto [beyondHalf, z, s] = reduceForAsin(fabs(x));
  const T quarters = select<T>(beyondHalf, 1, 0);
  return copysign(afterQuarters(quarters, select(beyondHalf, -s, s), z, asinTail(z)), x);
}

template <class T>
HEDDLE_INLINE T acos(T x) {
  const auto [beyondHalf, z, s] = reduceForAsin(fabs(x));
  const T quarters = select<T>(beyondHalf, select<T>(x < 0, 2, 0), 1);
  return afterQuarters(quarters, select(beyondHalf, copysign(s, x), -x), z, asinTail(z));
}

/// quarters * pi / 2 + atan s, for s within 1.
template <class T>
HEDDLE_INLINE T atanAfter(T quarters, T s) {
  const T z = s * s;
  return fma(quarters, pi<T>.hi / 2, s + fma(s * z, atanTail(z), quarters * (pi<T>.lo / 2)));
}

template <class T>
HEDDLE_INLINE T atan(T x) {
  const T a = fabs(x);
  return copysign(atanAfter(select<T>(a > 1, 1, 0), select(a > 1, -1 / a, a)), x);
}

template <class T>
HEDDLE_INLINE T atan2(T y, T x) {
  const T across = fabs(x);
  const T up = fabs(y);
  const bool steep = up > across;
  const T ratio = select(steep, -across, up) / select(steep, up, across);
  // Two zeros lie on the axis, and two infinities on the diagonal.
  const T s = select(up == across, select<T>(up == 0, 0, 1), ratio);
  const T quarters = select<T>(steep, 1, 1 - copysign<T>(1, x));
  return copysign(atanAfter(quarters, flipSign(s, toBits(x))), y);
}

// Dividing by the rounded pi makes the quarter and half turns exact.

template <class T>
HEDDLE_INLINE T asinpi(T x) {
  return asin(x) / pi<T>.hi;
}

template <class T>
HEDDLE_INLINE T acospi(T x) {
  return acos(x) / pi<T>.hi;
}

template <class T>
HEDDLE_INLINE T atanpi(T x) {
  return atan(x) / pi<T>.hi;
}

template <class T>
HEDDLE_INLINE T atan2pi(T y, T x) {
  const T diagonal = copysign(select<T>(x < 0, 0.75, 0.25), y);
  return select(all(fabs(x) == fabs(y), x != 0), diagonal, atan2(y, x) / pi<T>.hi);
}

} // namespace heddle::maths

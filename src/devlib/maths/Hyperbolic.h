// The hyperbolic functions and their inverses.

#pragma once

#include "devlib/maths/Logarithm.h"

namespace heddle::maths {

/// (e^|x| + sign * e^-|x|) / 2. With |x| = n ln 2 + r and w = sign * 4^-n, that is
/// 2^(n - 1) ((1 + w) cosh r + (1 - w) sinh r), which needs no division and does not cancel.
template <class T>
HEDDLE_INLINE T halfSumOfExponentials(T x, T sign) {
  auto [scale, rest] = reduceByLn2(atMost(fabs(x), expLimit<T>));
  const T w = sign * scale.inversePower(2);
  const Pair<T> even = orderedSum<T>(1, w);
  const T odd = 1 - w;
  const T r = rest.hi;
  const T z = r * r;
  const Pair<T> head = orderedFma(odd, r, even.hi);
  const T curve = z * fma(odd * r, sinhTail(z), even.hi * coshTail(z));
  const T slope = fma(even.hi, r, odd) + curve;
  scale.halve();
  return scale.times(head.hi + (curve + fma(rest.lo, slope, head.lo + even.lo)));
}

template <class T>
HEDDLE_INLINE T cosh(T x) {
  return halfSumOfExponentials<T>(x, 1);
}

template <class T>
HEDDLE_INLINE T sinh(T x) {
  return copysign(halfSumOfExponentials<T>(x, -1), x);
}

HEDDLE_INLINE float tanh(float x) {
  // The formula for a sum, where |x| = n ln 2 / 2 + r, and the first term's tanh is
  // (2^n - 1) / (2^n + 1).
  const float a = atMost(fabs(x), 10.0f);
  const Scale<float> scale(a, 2 * log2OfE<float>.hi);
  const float r = fma(scale.exponent(), ln2<float>.hi / -2, a);
  const float z = r * r;
  const float ofRest = fma(r * z, tanhTail(z), r);
  const float below = scale.power() - 1;
  const float above = scale.power() + 1;
  // The quotient is only what a rough result lacks, so that its roundings count less.
  const float rough = atMost(scale.exponent() * 0.3125f, 1.0f);
  const float dividend = fma(fma(-rough, below, above), ofRest, fma(-rough, above, below));
  return copysign(rough + dividend / fma(below, ofRest, above), x);
}

HEDDLE_INLINE double tanh(double x) {
  // u / (u + 2), where u = e^(2 |x|) - 1.
  const ExpReduction<double> reduced = reduceByLn2(2 * atMost(fabs(x), 20.0));
  const Pair<double> u = normalize(scaledExpm1(reduced));
  return copysign(value(u / (u + 2 * reduced.scale.inversePower(1))), x);
}

/// From here on, asinh x and acosh x are both log 2x.
template <class T>
constexpr T hyperbolicAsymptote = powerOfTwo<T>(fractionBits<T> + 3);

template <class T>
HEDDLE_INLINE T asinh(T x) {
  const T a = fabs(x);
  const bool huge = a > hyperbolicAsymptote<T>;
  const T excess = a * a / (1 + sqrt(fma<T>(a, a, 1)));
  return copysign(log1pOfPair(orderedSum(a, select<T>(huge, 0, excess)), select<T>(huge, 1, 0)), x);
}

template <class T>
HEDDLE_INLINE T acosh(T x) {
  const T t = x - 1;
  const bool huge = x > hyperbolicAsymptote<T>;
  const T root = select<T>(huge, 0, sqrt(fma(t, t, t + t)));
  return select(x >= 1, log1pOfPair(exactSum(t, root), select<T>(huge, 1, 0)), notANumber<T>);
}

template <class T>
HEDDLE_INLINE T atanh(T x) {
  const T a = fabs(x);
  const T inside = log1pOfPair(Pair<T>{a + a, 0} / orderedSum<T>(1, -a)) / 2;
  const T magnitude = select(a < 1, inside, infinity<T>);
  return select(a <= 1, copysign(magnitude, x), notANumber<T>);
}

} // namespace heddle::maths

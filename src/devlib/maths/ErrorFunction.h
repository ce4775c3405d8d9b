// The error function and its relatives.

#pragma once

#include "devlib/maths/Logarithm.h"

namespace heddle::maths {

template <class T>
HEDDLE_INLINE T erf(T x) {
  const T a = atMost(fabs(x), byFormat<T>(4, 6));
  const T small = fma(a, erfTail(a * a), a);
  const T exponent = log2Erfc(a);
  const Scale<T> scale(exponent, 1);
  const T r = exponent - scale.exponent();
  const T large = fma<T>(fma<T>(exp2Tail(r), -r, -1), scale.power(), 1);
  return copysign(select(a < 1, small, large), x);
}

/// e^(a^2) erfc a, for an a that is not negative.
template <class T>
HEDDLE_INLINE T erfcxOfMagnitude(T a) {
  // q = (a - 4) / (a + 4) maps every a into [-1, 1]. Its residual corrects the roundings.
  const T bounded = atMost(a, powerOfTwo<T>(2 * fractionBits<T>));
  const T reciprocal = 1 / (bounded + 4);
  const T rough = (bounded - 4) * reciprocal;
  const T q = fma(fma(-rough, bounded, fma<T>(rough + 1, -4, bounded)), reciprocal, rough);
  const T result = value(orderedSum<T>(0.5, erfcxTail(q)) / exactSum<T>(a, 0.5));
  return select<T>(a == infinity<T>, 0, select<T>(a == 0, 1, result));
}

template <class T>
HEDDLE_INLINE T erfcx(T x) {
  const T positive = erfcxOfMagnitude(fabs(x));
  if (x < 0)
    return fma<T>(value(scaledExp(exactProduct(x, x))), 2, -positive);
  return positive;
}

/// Beyond this, erfc rounds to 0.
template <class T>
constexpr T erfcLimit = byFormat<T>(10.25, 27.5);

/// erfc a or half of it, for an a from 0 to erfcLimit. The exact product of u and v is -a^2.
template <class T>
HEDDLE_INLINE T gaussianTail(T a, T u, T v, bool halved) {
  constexpr Pair<T> ofTwo = shortened(ln2<T>);
  Scale<T> scale(u * v, log2OfE<T>.hi);
  const T r = fma(scale.exponent(), -ofTwo.lo, fma(u, v, scale.exponent() * -ofTwo.hi));
  if (halved)
    scale.halve();
  const T divisor = fma(a, erfcDivisorTail(a), fma<T>(a, 1.75, 1));
  return scale.shrink(expNearZero(r) / divisor);
}

template <class T>
HEDDLE_INLINE T erfc(T x) {
  const T a = atMost(fabs(x), erfcLimit<T>);
  const T positive = gaussianTail(a, a, -a, false);
  return select(x < 0, 2 - positive, positive);
}

template <class T>
HEDDLE_INLINE T normcdf(T x) {
  // The exponential would magnify the rounding of x / sqrt 2, so it takes x itself.
  const T a = atMost(fabs(x), erfcLimit<T> / sqrtHalf<T>.hi);
  const T tail = gaussianTail(fma(a, sqrtHalf<T>.hi, a * sqrtHalf<T>.lo), a, a / -2, true);
  return select(x > 0, 1 - tail, tail);
}

/// erfinv y to T's precision, given also 1 - y^2, which the caller can find without cancellation.
template <class T>
HEDDLE_INLINE double inverseErf(double y, T complement) {
  const double w = -log(complement);
  double result = y * (isFloat<T> ? erfinvCentreForFloat(w) : erfinvCentreForDouble(w));
  if (w > 6.25) {
    const double root = sqrt(w);
    const double u = 1 / sqrt(root);
    const double factor =
        isFloat<T> ? erfinvTailForFloat(u)
                   : select(u < 0.45, erfinvFarTailForDouble(u), erfinvNearTailForDouble(u));
    result = copysign(select(isFinite(w), root * factor, w), y);
  }
  return result;
}

template <class T>
HEDDLE_INLINE T erfinv(T y) {
  return static_cast<T>(inverseErf(y, fma<T>(y, -y, 1)));
}

template <class T>
HEDDLE_INLINE T erfcinv(T c) {
  c = atMost<T>(c, 3);
  return static_cast<T>(inverseErf(1.0 - c, fma(c, -c, c + c)));
}

template <class T>
HEDDLE_INLINE T normcdfinv(T p) {
  p = atMost<T>(p, 2);
  const double root = inverseErf(fma<double>(p, 2, -1), fma(4 * p, -p, 4 * p));
  return static_cast<T>(root * (2 * sqrtHalf<double>.hi));
}

} // namespace heddle::maths

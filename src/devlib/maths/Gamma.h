// The gamma function and its logarithm, computed in double for both formats. A small argument is
// moved to within 1/2 of 2 by the recurrence; a large one takes Stirling's series.

#pragma once

#include "devlib/maths/Logarithm.h"
#include "devlib/maths/Trigonometric.h"

namespace heddle::maths {

/// Past the factorials that a double holds exactly, and past the roots of lgamma that a double
/// tells apart from the poles.
inline constexpr double stirlingStart = 24;

/// gamma x = e^logarithm times the product, or over it.
struct GammaRecurrence {
  Pair<double> logarithm;
  Pair<double> product;
  bool divides;
};

HEDDLE_INLINE GammaRecurrence gammaByRecurrence(double x) {
  const double n = rint(x);
  const double t = x - n;
  Pair<double> product{1, 0};
  const auto end = static_cast<int>(atLeast(n, 2.0));
  for (auto k = static_cast<int>(atMost(n, 2.0)); k < end; ++k)
    product = product * exactSum<double>(k, t);
  const Pair<double> linear = oneMinusEulerGamma<double> * t;
  return {orderedSum(linear.hi, fma(t * t, logGammaTail(t), linear.lo)), product, n < 2};
}

HEDDLE_INLINE Pair<double> logGammaByStirling(double a) {
  const double inverse = 1 / a;
  const Pair<double> head = (preciseLog(a) + -1.0) * orderedSum(a, -0.5);
  const Pair<double> sum = head + stirlingConstant<double>;
  // What follows an overflow is a NaN.
  return select<double>(isFinite(head.hi),
                        orderedSum(sum.hi, fma(inverse, stirlingTail(inverse * inverse), sum.lo)),
                        {infinity<double>, 0});
}

/// gamma(-a) * gamma a
HEDDLE_INLINE double gammaReflection(double a) { return -pi<double>.hi / (a * sinpi(a)); }

HEDDLE_INLINE bool isGammaPole(double x) { return all(x <= 0, rint(x) == x); }

template <class T>
HEDDLE_INLINE T lgamma(T argument) {
  const double x = argument;
  const double a = fabs(x);
  double result = 0;
  if (a < stirlingStart) {
    const auto [logarithm, product, divides] = gammaByRecurrence(x);
    Pair<double> ofProduct = preciseLog(fabs(product.hi));
    ofProduct.lo += product.lo / product.hi;
    result = value(logarithm + select(divides, -ofProduct, ofProduct));
  } else {
    const Pair<double> positive = logGammaByStirling(a);
    result = positive.hi;
    if (x < 0)
      result = (log(fabs(gammaReflection(a))) - positive.lo) - positive.hi;
  }
  return static_cast<T>(select(any(isGammaPole(x), !isFinite(x)), a + infinity<double>, result));
}

/// The sign is that of gamma x, or 0 at a pole.
template <class T>
HEDDLE_INLINE T lgammaAndSign(T x, int *sign) {
  const bool isNegative = all(x < 0, floor(floor(x) / 2) != floor(x) / 2);
  *sign = select(isGammaPole(x), 0, select(isNegative, -1, 1));
  return lgamma(x);
}

template <class T>
HEDDLE_INLINE T tgamma(T argument) {
  const double x = argument;
  const double a = fabs(x);
  double result = 0;
  if (a < stirlingStart) {
    const auto [logarithm, product, divides] = gammaByRecurrence(x);
    const double nearTwo = expNearZero(logarithm.hi);
    result = select(divides, nearTwo / value(product), nearTwo * value(product));
  } else {
    const Pair<double> logarithm = logGammaByStirling(a);
    result = scaledExp(select(x < 0, -logarithm, logarithm))
                 .times(select(x < 0, gammaReflection(a), 1.0));
  }
  const double atPole = select(x == 0, copysign(infinity<double>, x), notANumber<double>);
  return static_cast<T>(select(any(isGammaPole(x), isNan(x)), atPole, result));
}

} // namespace heddle::maths

// The exponential functions. Each takes a multiple n of ln 2 from its argument, approximates what
// is left with a polynomial, and multiplies by 2^n.

#pragma once

#include "devlib/maths/Coefficients.h"

namespace heddle::maths {

/// A power 2^n whose n was found by adding `base` to a number, and so is still in the sum's low
/// bits. n may be half as large again as the format's exponents.
template <class T>
class Scale {
public:
  /// The n nearest to a * b.
  HEDDLE_INLINE Scale(T a, T b) : sum(fma(a, b, base)) {}

  [[nodiscard]] HEDDLE_INLINE T exponent() const { return sum - base; }

  /// x * 2^n, in two steps of which the first is exact. It overflows and underflows correctly.
  [[nodiscard]] HEDDLE_INLINE T times(T x) const {
    constexpr int half = (bias<T> + 1) / 2;
    const T last = select(sum <= base, powerOfTwo<T>(-half), powerOfTwo<T>(half));
    return x * fromBits<T>((toBits(sum) << fractionBits<T>)-toBits(last)) * last;
  }

  /// The same in fewer steps, for an n that is not positive.
  [[nodiscard]] HEDDLE_INLINE T shrink(T x) const {
    constexpr T last = powerOfTwo<T>(-(bias<T> + 1) / 2);
    return x * fromBits<T>((toBits(sum) << fractionBits<T>)-toBits(last)) * last;
  }

  /// 2^n, where that is a normal number.
  [[nodiscard]] HEDDLE_INLINE T power() const {
    return fromBits<T>((toBits(sum) << fractionBits<T>)-toBits<T>(1));
  }

  /// 2^(-n * times), but no less than a number that is negligible beside 1.
  [[nodiscard]] HEDDLE_INLINE T inversePower(T times) const {
    constexpr T negligible = -2 * fractionBits<T>;
    return powerOfTwo<T>(unshift(atLeast(-times * exponent(), negligible) + shifter<T>));
  }

  HEDDLE_INLINE void halve() { sum -= 1; }

private:
  static constexpr T base = shifter<T> + 2 * bias<T>;
  T sum;
};

/// Beyond these, e^x overflows or underflows even with a factor that is far from 1.
template <class T>
constexpr T expLimit = byFormat<T>(124, 820);

/// x = n ln 2 + rest. The high part of the rest is exact, and the low one is small.
template <class T>
struct ExpReduction {
  Scale<T> scale;
  Pair<T> rest;
};

template <class T>
HEDDLE_INLINE ExpReduction<T> reduceByLn2(T x) {
  const Scale<T> scale(x, log2OfE<T>.hi);
  const T n = scale.exponent();
  return {scale, {fma(n, -ln2<T>.hi, x), n * -ln2<T>.lo}};
}

/// e^r, for r within half of ln 2.
template <class T>
HEDDLE_INLINE T expNearZero(T r) {
  return fma<T>(fma<T>(expTail(r), r, 1), r, 1);
}

template <class T>
HEDDLE_INLINE T exp(T x) {
  const auto [scale, rest] = reduceByLn2(clamp(x, -expLimit<T>, expLimit<T>));
  return scale.times(expNearZero(fma(scale.exponent(), -ln2<T>.lo, rest.hi)));
}

/// mantissa * 2^n, so that more factors can join the mantissa before it overflows or underflows.
template <class T>
struct Scaled {
  T mantissa;
  Scale<T> scale;

  [[nodiscard]] HEDDLE_INLINE T times(T factor) const { return scale.times(mantissa * factor); }
};

template <class T>
HEDDLE_INLINE T value(Scaled<T> x) {
  return x.scale.times(x.mantissa);
}

/// e^x for a normalised x within expLimit.
template <class T>
HEDDLE_INLINE Scaled<T> scaledExpInRange(Pair<T> x) {
  const auto [scale, rest] = reduceByLn2(x.hi);
  return {expNearZero(rest.hi + fma(scale.exponent(), -ln2<T>.lo, x.lo)), scale};
}

/// e^x for a normalised x, whose low part may be anything if the high one is out of range.
template <class T>
HEDDLE_INLINE Scaled<T> scaledExp(Pair<T> x) {
  const T hi = clamp(x.hi, -expLimit<T>, expLimit<T>);
  return scaledExpInRange<T>({hi, select<T>(hi == x.hi, x.lo, 0)});
}

template <class T>
HEDDLE_INLINE T exp10(T x) {
  return value(scaledExp(ln10<T> * x));
}

template <class T>
constexpr T exp2Limit = byFormat<T>(180, 1200);

template <class T>
HEDDLE_INLINE T exp2(T x) {
  x = clamp(x, -exp2Limit<T>, exp2Limit<T>);
  const Scale<T> scale(x, 1);
  const T r = x - scale.exponent();
  return scale.times(fma<T>(exp2Tail(r), r, 1));
}

/// (e^x - 1) / 2^n, where x = n ln 2 + rest.
template <class T>
HEDDLE_INLINE Pair<T> scaledExpm1(const ExpReduction<T> &x) {
  const T r = x.rest.hi;
  const T square = r * r;
  const T tail = expm1Tail(r);
  const T slope = fma(square, tail, r);
  const Pair<T> offset = exactSum<T>(1, -x.scale.inversePower(1));
  const Pair<T> head = orderedSum(offset.hi, r);
  return {head.hi, fma(square, tail, fma(x.rest.lo, slope, x.rest.lo) + (head.lo + offset.lo))};
}

template <class T>
HEDDLE_INLINE T expm1(T x) {
  const ExpReduction<T> reduced = reduceByLn2(clamp(x, byFormat<T>(-20, -40), expLimit<T>));
  return copysign(reduced.scale.times(value(scaledExpm1(reduced))), x);
}

} // namespace heddle::maths

// Sine, cosine and tangent. The argument's magnitude is split into quarter turns and an angle
// within an eighth of a turn, whose sine and cosine are both computed.

#pragma once

#include "devlib/maths/Coefficients.h"

namespace heddle::maths {

template <class T>
struct Angle {
  Bits<T> quarters; ///< Only its two lowest bits count.
  Pair<T> rest;
};

template <class V>
struct SineAndCosine {
  V sine;
  V cosine;
};

/// Up to here, three terms of pi / 2 reduce an argument.
template <class T>
constexpr T largestOrdinaryAngle = byFormat<T>(0x1p17, 0x1p40);

/// Most callers use only the high part of the rest, which is rounded from the whole of it.
template <class T>
HEDDLE_INLINE Angle<T> reduceOrdinaryAngle(T a) {
  constexpr T first = pi<T>.hi / 2;
  constexpr T second = pi<T>.lo / 2;
  constexpr T third = byFormat<T>(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110);
  const T shifted = fma(a, twoOverPi<T>.hi, shifter<T>);
  const T n = shifted - shifter<T>;
  const T exact = fma(n, -first, a);
  const T hi = fma(n, -third, fma(n, -second, exact));
  const Pair<T> product = exactProduct(n, -second);
  const Pair<T> sum = product + exact;
  return {toBits(shifted), {hi, fma(n, -third, (sum.hi - hi) + sum.lo)}};
}

/// 2 / pi in base 2^32, after the zeros that the smallest argument's window reaches back to.
inline constexpr unsigned twoOverPiDigits[] = {
    0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};

/// Payne and Hanek's reduction of a finite angle of at least 1. It multiplies the mantissa by the
/// 192 bits of 2 / pi that matter at its exponent: those before them only add whole turns.
HEDDLE_INLINE Angle<double> reduceHugeAngle(double a) {
  using Word = Bits<double>;
  constexpr Word digitMask = 0xffffffff;
  const Word mantissa = (toBits(a) & fractionMask<double>) | Word{1} << fractionBits<double>;
  const int exponent = static_cast<int>(toBits(a) >> fractionBits<double>) - 1075;
  const unsigned start = exponent - 2 + 64;

  // From the lowest digit up. The product's top two bits count quarter turns.
  Word high = 0;
  Word low = 0;
  Word carry = 0;
#pragma unroll
  for (int place = 5; place >= 0; --place) {
    const unsigned *digits = twoOverPiDigits + start / 32 + place;
    const Word digit = ((Word{digits[0]} << 32 | digits[1]) << start % 32) >> 32;
    const Word column = digit * (mantissa & digitMask) + (carry & digitMask);
    carry = digit * (mantissa >> 32) + (carry >> 32) + (column >> 32);
    low = low >> 32 | high << 32;
    high = high >> 32 | column << 32;
  }

  // Read as signed, the fraction is measured from the nearest quarter.
  const auto top = static_cast<Signed<double>>(high << 2) >> 22;
  const auto middle = static_cast<Signed<double>>((high & 0xfffff) << 22 | low >> 42);
  const auto bottom = static_cast<Signed<double>>(low << 22 >> 22);
  const Pair<double> fraction =
      exactSum(toReal<double>(top) * 0x1p-43, toReal<double>(middle) * 0x1p-85) +
      toReal<double>(bottom) * 0x1p-127;
  return {(high + (Word{1} << 61)) >> 62, normalize(fraction * pi<double>)};
}

template <class T>
HEDDLE_INLINE SineAndCosine<T> sineAndCosine(T r) {
  const T z = r * r;
  return {fma(r * z, sinTail(z), r), fma<T>(fma<T>(cosTail(z), z, -0.5), z, 1)};
}

template <class T>
HEDDLE_INLINE SineAndCosine<Pair<T>> sineAndCosine(Pair<T> angle) {
  const T r = angle.hi;
  const T z = r * r;
  const Pair<T> cosine = orderedFma<T>(r / -2, r, 1);
  return {{r, fma(r * z, sinTail(z), angle.lo * cosine.hi)},
          {cosine.hi, fma(z * z, cosTail(z), fma(-r, angle.lo, cosine.lo))}};
}

template <class T>
HEDDLE_INLINE SineAndCosine<T> value(SineAndCosine<Pair<T>> x) {
  return {value(x.sine), value(x.cosine)};
}

/// The sine of an angle that is so many quarter turns greater.
template <class T>
HEDDLE_INLINE T sineAfter(Bits<T> quarters, SineAndCosine<T> x) {
  return flipSign(select((quarters & 1) != 0, x.cosine, x.sine), quarters << (8 * sizeof(T) - 2));
}

template <class T>
HEDDLE_INLINE T tangent(Angle<T> angle) {
  const bool odd = (angle.quarters & 1) != 0;
  if constexpr (isFloat<T>) {
    const auto [sine, cosine] = sineAndCosine(angle.rest.hi);
    return select(odd, -cosine, sine) / select(odd, sine, cosine);
  } else {
    const auto [sine, cosine] = sineAndCosine(angle.rest);
    return value(select(odd, -cosine, sine) / normalize(select(odd, sine, cosine)));
  }
}

/// sin(a + moreQuarters * pi / 2), for an a that is not negative.
template <class T>
HEDDLE_INLINE T sineOfMagnitude(T a, unsigned moreQuarters);

HEDDLE_COLD double sineOfHugeAngle(double a, unsigned moreQuarters) {
  const Angle<double> angle = reduceHugeAngle(atMost(a, __DBL_MAX__));
  const double sine = sineAfter(angle.quarters + moreQuarters, value(sineAndCosine(angle.rest)));
  return select(isFinite(a), sine, notANumber<double>);
}

HEDDLE_COLD double tangentOfHugeAngle(double a) {
  return select(isFinite(a), tangent(reduceHugeAngle(atMost(a, __DBL_MAX__))), notANumber<double>);
}

// An angle that is huge for a float is seldom so for a double.

HEDDLE_RARE float sineOfHugeAngle(float a, unsigned moreQuarters) {
  return static_cast<float>(sineOfMagnitude<double>(a, moreQuarters));
}

HEDDLE_RARE float tangentOfHugeAngle(float a) {
  return sineOfHugeAngle(a, 0) / sineOfHugeAngle(a, 1);
}

template <class T>
HEDDLE_INLINE T sineOfMagnitude(T a, unsigned moreQuarters) {
  const Angle<T> angle = reduceOrdinaryAngle(a);
  T result = sineAfter(angle.quarters + moreQuarters, sineAndCosine(angle.rest.hi));
  if (a > largestOrdinaryAngle<T>) [[unlikely]]
    result = sineOfHugeAngle(a, moreQuarters);
  return result;
}

template <class T>
HEDDLE_INLINE T sin(T x) {
  return flipSign(sineOfMagnitude(fabs(x), 0), toBits(x));
}

template <class T>
HEDDLE_INLINE T cos(T x) {
  return sineOfMagnitude(fabs(x), 1);
}

template <class T>
HEDDLE_INLINE void sincos(T x, T *sine, T *cosine) {
  const T a = fabs(x);
  const Angle<T> angle = reduceOrdinaryAngle(a);
  const SineAndCosine<T> near = sineAndCosine(angle.rest.hi);
  SineAndCosine<T> result{sineAfter(angle.quarters, near), sineAfter(angle.quarters + 1, near)};
  if (a > largestOrdinaryAngle<T>) [[unlikely]]
    result = {sineOfHugeAngle(a, 0), sineOfHugeAngle(a, 1)};
  *sine = flipSign(result.sine, toBits(x));
  *cosine = result.cosine;
}

template <class T>
HEDDLE_INLINE T tan(T x) {
  const T a = fabs(x);
  T result = tangent(reduceOrdinaryAngle(a));
  if (a > largestOrdinaryAngle<T>) [[unlikely]]
    result = tangentOfHugeAngle(a);
  return flipSign(result, toBits(x));
}

template <class T>
HEDDLE_INLINE void sincospi(T x, T *sine, T *cosine) {
  const T a = fabs(x);
  const T halfTurns = fma<T>(rint(a / 2), -2, a);
  const T shifted = fma<T>(halfTurns, 2, shifter<T>);
  const T rest = fma<T>(shifted - shifter<T>, -0.5, halfTurns);
  const SineAndCosine<T> near = value(sineAndCosine(pi<T> * rest));
  // Adding 0 gives the zeros their signs.
  *sine = flipSign(sineAfter(toBits(shifted), near) + 0, toBits(x));
  *cosine = sineAfter(toBits(shifted) + 1, near) + 0;
}

template <class T>
HEDDLE_INLINE T sinpi(T x) {
  SineAndCosine<T> result{};
  sincospi(x, &result.sine, &result.cosine);
  return result.sine;
}

template <class T>
HEDDLE_INLINE T cospi(T x) {
  SineAndCosine<T> result{};
  sincospi(x, &result.sine, &result.cosine);
  return result.cosine;
}

template <class T>
HEDDLE_INLINE T tanpi(T x) {
  SineAndCosine<T> result{};
  sincospi(x, &result.sine, &result.cosine);
  return result.sine / result.cosine;
}

} // namespace heddle::maths

// The functions whose results are exact: rounding, scaling, neighbours and remainders.

#pragma once

#include "devlib/maths/Real.h"

namespace heddle::maths {

/// As on a GPU, a NaN loses to a number, and -0 is below +0.
template <class T>
HEDDLE_INLINE T fmin(T x, T y) {
  return __builtin_elementwise_minimumnum(x, y);
}

template <class T>
HEDDLE_INLINE T fmax(T x, T y) {
  return __builtin_elementwise_maximumnum(x, y);
}

template <class T>
HEDDLE_INLINE T minmag(T x, T y) {
  return select(fabs(x) < fabs(y), x, select(fabs(y) < fabs(x), y, fmin(x, y)));
}

template <class T>
HEDDLE_INLINE T maxmag(T x, T y) {
  return select(fabs(x) > fabs(y), x, select(fabs(y) > fabs(x), y, fmax(x, y)));
}

template <class T>
HEDDLE_INLINE T fdim(T x, T y) {
  return select<T>(x <= y, 0, x - y);
}

template <class T>
HEDDLE_INLINE T nearbyint(T x) {
  return rint(x);
}

template <class T>
HEDDLE_INLINE T round(T x) {
  // A whole half would carry the number just below it up to 1.
  constexpr T almostHalf = fromBits<T>(toBits<T>(0.5) - 1);
  return trunc(x + copysign(almostHalf, x));
}

/// Saturates, and takes a NaN to the lowest integer, as a GPU's conversion does.
template <class T>
HEDDLE_INLINE long long toInteger(T whole) {
  constexpr T limit = powerOfTwo<T>(63);
  const auto inRange = static_cast<long long>(select(fabs(whole) < limit, whole, -limit));
  return select(whole >= limit, __LONG_LONG_MAX__, inRange);
}

template <class T>
HEDDLE_INLINE long long llrint(T x) {
  return toInteger(rint(x));
}

template <class T>
HEDDLE_INLINE long long llround(T x) {
  return toInteger(round(x));
}

template <class T>
HEDDLE_INLINE long lrint(T x) {
  return llrint(x);
}

template <class T>
HEDDLE_INLINE long lround(T x) {
  return llround(x);
}

template <class T>
HEDDLE_INLINE T modf(T x, T *whole) {
  *whole = trunc(x);
  return copysign(select<T>(fabs(x) == infinity<T>, 0, x - trunc(x)), x);
}

template <class T>
HEDDLE_INLINE T fract(T x, T *whole) {
  constexpr T almostOne = fromBits<T>(toBits<T>(1) - 1);
  *whole = floor(x);
  return select(any(x == 0, fabs(x) == infinity<T>), copysign<T>(0, x),
                atMost(x - floor(x), almostOne));
}

template <class T>
HEDDLE_INLINE T frexp(T x, int *exponent) {
  const Decomposed<T> parts = decompose<T>(fabs(x), 0.5);
  *exponent = select(isFiniteNonZero(x), static_cast<int>(parts.exponent), 0);
  return select(isFiniteNonZero(x), copysign(parts.mantissa, x), x);
}

template <class T>
HEDDLE_INLINE T ldexp(T x, int n) {
  constexpr int reach = 2 * (bias<T> - 1);
  const Decomposed<T> parts = decompose<T>(fabs(x), 1);
  const int total =
      clamp(static_cast<int>(parts.exponent) + clamp(n, -2 * reach, 2 * reach), -reach, reach);
  // The first product is exact, so a subnormal result is rounded once.
  const int half = total >> 1;
  const T scaled = parts.mantissa * powerOfTwo<T>(half) * powerOfTwo<T>(total - half);
  return select(isFiniteNonZero(x), copysign(scaled, x), x);
}

template <class T>
HEDDLE_INLINE T scalbn(T x, int n) {
  return ldexp(x, n);
}

template <class T>
HEDDLE_INLINE T scalbln(T x, long n) {
  return ldexp(x, static_cast<int>(clamp<long>(n, -__INT_MAX__, __INT_MAX__)));
}

template <class T>
HEDDLE_INLINE int ilogb(T x) {
  const int special = select(fabs(x) == infinity<T>, __INT_MAX__, -__INT_MAX__ - 1);
  return select(isFiniteNonZero(x), static_cast<int>(decompose<T>(fabs(x), 1).exponent), special);
}

template <class T>
HEDDLE_INLINE T logb(T x) {
  const T special = select(x == 0, -infinity<T>, fabs(x));
  return select(isFiniteNonZero(x), toReal<T>(decompose<T>(fabs(x), 1).exponent), special);
}

template <class T>
HEDDLE_INLINE T nextafter(T x, T toward) {
  const T stepped = fromBits<T>(select((x < toward) == (x > 0), toBits(x) + 1, toBits(x) - 1));
  const T next = select(x == 0, copysign(fromBits<T>(1), toward), stepped);
  return select<T>(__builtin_isunordered(x, toward), x + toward, select(x == toward, toward, next));
}

/// Every tag gives the same NaN.
template <class T>
HEDDLE_INLINE T nan(const char * /*tag*/) {
  return notANumber<T>;
}

template <class T>
struct Division {
  T quotient;
  T remainder;
};

/// Below this, a quotient and its neighbours are exact, and can be added to the shifter.
template <class T>
constexpr T largestQuotient = powerOfTwo<T>(fractionBits<T> - 2);

/// The bits of a quotient that remquo gives. C and CUDA ask for three, and OpenCL for seven.
inline constexpr int quotientBits = 7;

/// Divides positive numbers whose quotient is below largestQuotient.
template <class T>
HEDDLE_INLINE Division<T> divideShort(T a, T b) {
  const T quotient = trunc(a / b);
  const T remainder = fma(-quotient, b, a);
  const bool roundedUp = remainder < 0;
  return {select(roundedUp, quotient - 1, quotient), select(roundedUp, remainder + b, remainder)};
}

/// Takes multiples of 2^quotientBits b from a until divideShort can do the rest.
template <class T>
HEDDLE_RARE T shortenDividend(T a, T b) {
  constexpr int step = fractionBits<T> - 2 - quotientBits;
  while (a >= b * largestQuotient<T>)
    a = divideShort(a, ldexp(b, ilogb(a) - ilogb(b) - step)).remainder;
  return a;
}

/// Truncating division of magnitudes. The quotient is right in its lowest quotientBits.
template <class T>
HEDDLE_INLINE Division<T> divideMagnitudes(T x, T y) {
  T a = fabs(x);
  const T b = fabs(y);
  const bool defined = all(a < infinity<T>, b > 0);
  if (all(defined, a >= b * largestQuotient<T>)) [[unlikely]]
    a = shortenDividend(a, b);
  const Division<T> division = divideShort(a, b);
  return {select<T>(defined, division.quotient, 0),
          select(defined, select(a < b, a, division.remainder), notANumber<T>)};
}

template <class T>
HEDDLE_INLINE T fmod(T x, T y) {
  return copysign(divideMagnitudes(x, y).remainder, x);
}

template <class T>
HEDDLE_INLINE T remquo(T x, T y, int *quotient) {
  constexpr int kept = (1 << quotientBits) - 1;
  const Division<T> division = divideMagnitudes(x, y);
  const auto truncated = static_cast<int>(toBits(division.quotient + shifter<T>) & kept);
  const T under = division.remainder;
  const T over = fabs(y) - under;
  const bool roundUp = any(over < under, all(over == under, (truncated & 1) != 0));
  const int nearest = (truncated + static_cast<int>(roundUp)) & kept;
  *quotient = select(hasSignBit(x) != hasSignBit(y), -nearest, nearest);
  return flipSign(select(roundUp, -over, under), toBits(x));
}

template <class T>
HEDDLE_INLINE T remainder(T x, T y) {
  int quotient = 0;
  return remquo(x, y, &quotient);
}

} // namespace heddle::maths

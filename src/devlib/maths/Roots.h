// Reciprocal square roots, cube roots, and the lengths and directions of vectors.

#pragma once

#include "devlib/maths/Coefficients.h"

namespace heddle::maths {

/// 1 / sqrt x, after a step of Newton's method that leaves little more than the last rounding.
template <class T>
HEDDLE_INLINE T preciseRsqrt(Pair<T> x) {
  const T y = 1 / sqrt(x.hi);
  const Pair<T> root = x * y;
  const T shortfall = fma(-root.lo, y, fma<T>(-root.hi, y, 1));
  return select(isFiniteNonZero(y), fma(y / 2, shortfall, y), y);
}

HEDDLE_INLINE float rsqrt(float x) { return 1 / sqrt(x); }

HEDDLE_INLINE double rsqrt(double x) {
  const auto narrow = static_cast<float>(x);
  // The square of a float is exact, and one step of the third order is enough.
  const double y = rsqrt(narrow);
  const double shortfall = fma(-x, y * y, 1.0);
  double result = fma(y * shortfall, fma(shortfall, 0.375, 0.5), y);
  if (!isPositiveNormal(narrow)) [[unlikely]]
    result = preciseRsqrt<double>({x, 0});
  return result;
}

/// |x| = mantissa * 8^exponent
template <class T>
struct CubeReduction {
  T mantissa;
  Signed<T> exponent;
  T rcbrt; ///< Of the mantissa, to more than half the format's precision.
};

template <class T>
HEDDLE_INLINE CubeReduction<T> reduceForCbrt(T x) {
  const Decomposed<T> parts = decompose<T>(fabs(x), 1);
  const T twos = toReal<T>(parts.exponent);
  const T shifted = fma<T>(twos, T{1} / 3, shifter<T>);
  const T left = fma<T>(shifted - shifter<T>, -3, twos);
  const T mantissa = parts.mantissa * select<T>(left < 0, 0.5, 1 + left);
  constexpr auto cbrt2 = static_cast<T>(1.2599210498948732);
  T y = roughRcbrt(parts.mantissa) * select<T>(left < 0, cbrt2, select<T>(left > 0, 1 / cbrt2, 1));
  if constexpr (!isFloat<T>)
    y = fma(y * (T{1} / 3), fma<T>(-mantissa * y, y * y, 1), y);
  return {mantissa, unshift(shifted), y};
}

template <class T>
HEDDLE_INLINE T cbrt(T x) {
  const auto [mantissa, exponent, y] = reduceForCbrt(x);
  const T estimate = mantissa * (y * y);
  const Pair<T> square = exactProduct(estimate, estimate);
  const T shortfall = fma(-square.lo, estimate, fma(-square.hi, estimate, mantissa));
  const T root = fma(shortfall, y * y * (T{1} / 3), estimate);
  return select(isFiniteNonZero(x), copysign(root * powerOfTwo<T>(exponent), x), x);
}

template <class T>
HEDDLE_INLINE T rcbrt(T x) {
  const auto [mantissa, exponent, y] = reduceForCbrt(x);
  const Pair<T> one = exactProduct(y, y) * exactProduct(mantissa, y);
  const T root = fma(y * (T{1} / 3), (1 - one.hi) - one.lo, y);
  const T special = select<T>(x == 0, infinity<T>, select<T>(isNan(x), x, 0));
  return copysign(select(isFiniteNonZero(x), root * powerOfTwo<T>(-exponent), special), x);
}

/// Powers of two that bring a vector's largest coordinate near 1, and back.
template <class T>
struct VectorScale {
  T down;
  T up;
  bool infinite; ///< An infinite coordinate decides the length, even beside a NaN.
};

template <class T>
HEDDLE_INLINE VectorScale<T> scaleOf(int count, const T *coordinates) {
  T largest = smallestNormal<T>;
  for (int i = 0; i < count; ++i)
    largest = atLeast(largest, fabs(coordinates[i]));
  const Bits<T> up = toBits(atMost(largest, 1 / smallestNormal<T>)) & ~fractionMask<T>;
  return {fromBits<T>(2 * toBits<T>(1) - up), fromBits<T>(up), largest == infinity<T>};
}

template <class T>
HEDDLE_INLINE T norm(int count, const T *coordinates) {
  const VectorScale<T> scale = scaleOf(count, coordinates);
  T sum = 0;
  for (int i = 0; i < count; ++i)
    sum = fma(coordinates[i] * scale.down, coordinates[i] * scale.down, sum);
  return select(scale.infinite, infinity<T>, sqrt(sum) * scale.up);
}

template <class T>
HEDDLE_INLINE T rnorm(int count, const T *coordinates) {
  const VectorScale<T> scale = scaleOf(count, coordinates);
  Pair<T> sum{0, 0};
  for (int i = 0; i < count; ++i)
    sum = sum + exactProduct(coordinates[i] * scale.down, coordinates[i] * scale.down);
  return select<T>(scale.infinite, 0, preciseRsqrt(sum) * scale.down);
}

/// Brings a vector to length 1, unless it is 0. Infinite coordinates alone decide its direction.
template <int count, class T>
HEDDLE_INLINE void makeUnit(T *coordinates) {
  const VectorScale<T> scale = scaleOf(count, coordinates);
  const T down = select<T>(scale.infinite, 0, scale.down);
  T sum = 0;
  for (int i = 0; i < count; ++i) {
    const T x = coordinates[i];
    coordinates[i] = select(fabs(x) == infinity<T>, copysign<T>(1, x), x * down);
    sum = fma(coordinates[i], coordinates[i], sum);
  }
  const T factor = select<T>(sum == 0, 1, 1 / sqrt(sum));
  for (int i = 0; i < count; ++i)
    coordinates[i] *= factor;
}

template <class T>
HEDDLE_INLINE T hypot(T x, T y) {
  const T coordinates[] = {x, y};
  return norm(2, coordinates);
}

template <class T>
HEDDLE_INLINE T rhypot(T x, T y) {
  const T coordinates[] = {x, y};
  return rnorm(2, coordinates);
}

template <class T>
HEDDLE_INLINE T norm3d(T x, T y, T z) {
  const T coordinates[] = {x, y, z};
  return norm(3, coordinates);
}

template <class T>
HEDDLE_INLINE T rnorm3d(T x, T y, T z) {
  const T coordinates[] = {x, y, z};
  return rnorm(3, coordinates);
}

template <class T>
HEDDLE_INLINE T norm4d(T x, T y, T z, T w) {
  const T coordinates[] = {x, y, z, w};
  return norm(4, coordinates);
}

template <class T>
HEDDLE_INLINE T rnorm4d(T x, T y, T z, T w) {
  const T coordinates[] = {x, y, z, w};
  return rnorm(4, coordinates);
}

} // namespace heddle::maths

// Logarithms and powers. The argument is split into 2^k (1 + f), with 1 + f within a factor of
// sqrt 2 of 1.

#pragma once

#include "devlib/maths/Exponential.h"

namespace heddle::maths {

template <class T>
struct LogReduction {
  T k;
  T f;
};

template <class T>
HEDDLE_INLINE LogReduction<T> reduceNormalForLog(T x) {
  const Decomposed<T> parts = decomposeNormal(x, sqrtHalf<T>.hi);
  return {toReal<T>(parts.exponent), parts.mantissa - 1};
}

template <class T>
HEDDLE_INLINE LogReduction<T> reduceForLog(T x) {
  const Decomposed<T> parts = decompose(x, sqrtHalf<T>.hi);
  return {toReal<T>(parts.exponent), parts.mantissa - 1};
}

/// log(1 + f) - f + f^2 / 2 + addend. A division is cheaper than the dozen more terms that a
/// polynomial in f would need.
HEDDLE_INLINE double logBeyondSquare(double f, double addend) {
  const double s = f / (f + 2);
  const double z = s * s;
  return fma(s, fma(z, atanhTail(z), f / 2 * f), addend);
}

/// log(1 + f) - f + addend
HEDDLE_INLINE float logTail(float f, float addend) { return fma(f * f, log1pTail(f), addend); }

HEDDLE_INLINE double logTail(double f, double addend) {
  return fma(f / -2, f, logBeyondSquare(f, addend));
}

HEDDLE_INLINE Pair<float> logOfMantissa(float f) { return orderedFma(f * f, log1pTail(f), f); }

HEDDLE_INLINE Pair<double> logOfMantissa(double f) {
  const Pair<double> head = orderedFma(f / -2, f, f);
  return {head.hi, logBeyondSquare(f, head.lo)};
}

/// The logarithm of x, given what it is if x is positive and finite.
template <class T>
HEDDLE_INLINE T withLogSpecialCases(T x, T ordinary) {
  const T notPositive = select(x == 0, -infinity<T>, notANumber<T>);
  return select(x > 0, select(x < infinity<T>, ordinary, x), notPositive);
}

/// For a result that ends by adding a multiple of k: k itself carries the special cases.
template <class T>
HEDDLE_INLINE LogReduction<T> reduceWithSpecialCases(T x) {
  LogReduction<T> result = reduceNormalForLog(x);
  if (!isPositiveNormal(x)) [[unlikely]] {
    result = reduceForLog(x);
    result.k = withLogSpecialCases(x, result.k);
  }
  return result;
}

/// The same constant, with a high part so short that its product with any exponent is exact.
template <class T>
consteval Pair<T> shortened(Pair<T> x) {
  const T hi = fromBits<T>(toBits(x.hi) & ~Bits<T>{isFloat<T> ? 0xff : 0x7ff});
  return {hi, x.hi - hi + x.lo};
}

template <class T>
HEDDLE_INLINE T log(T x) {
  const auto [k, f] = reduceWithSpecialCases(x);
  if constexpr (isFloat<T>)
    return fma(k, ln2<T>.hi, logTail(f, f));
  else
    return fma(k, ln2<T>.hi, f + logTail(f, k * ln2<T>.lo));
}

/// The logarithm to the base in which those of 2 and e are given. The first is a short one.
template <class T>
HEDDLE_INLINE T logToBase(T x, Pair<T> ofTwo, Pair<T> ofE) {
  LogReduction<T> reduced = reduceNormalForLog(x);
  T special = 0;
  if (!isPositiveNormal(x)) [[unlikely]] {
    reduced = reduceForLog(x);
    special = withLogSpecialCases<T>(x, 0);
  }
  const Pair<T> natural = logOfMantissa(reduced.f);
  const Pair<T> head = orderedFma(natural.hi, ofE.hi, reduced.k * ofTwo.hi);
  const T small = head.lo + (ofTwo.lo == 0 ? special : fma(reduced.k, ofTwo.lo, special));
  return head.hi + fma(natural.lo, ofE.hi, fma(natural.hi, ofE.lo, small));
}

template <class T>
HEDDLE_INLINE T log2(T x) {
  return logToBase<T>(x, {1, 0}, log2OfE<T>);
}

template <class T>
HEDDLE_INLINE T log10(T x) {
  return logToBase(x, shortened(log10Of2<T>), log10OfE<T>);
}

/// log(2^twos (1 + x))
template <class T>
HEDDLE_INLINE T log1pOfPair(Pair<T> x, T twos = 0) {
  const Pair<T> sum = x + T{1};
  // Near 0, x itself is the f that the reduction would give, without the sum's rounding.
  const auto [k, f] = reduceNormalForLog(sum.hi);
  const Pair<T> fraction = select<T>(k == 0, x, {f, sum.lo});
  constexpr Pair<T> ofTwo = shortened(ln2<T>);
  const Pair<T> head = orderedSum((k + twos) * ofTwo.hi, fraction.hi);
  const T small = fma(k + twos, ofTwo.lo, fraction.lo / sum.hi + head.lo);
  return withLogSpecialCases(sum.hi, head.hi + logTail(fraction.hi, small));
}

template <class T>
HEDDLE_INLINE T log1p(T x) {
  return select(x == 0, x, log1pOfPair<T>({x, 0}));
}

/// The logarithm of a positive, finite number, normalised. It has as many bits beyond the format's
/// as a power loses: about 6 for float, and 10 for double.
template <class T>
HEDDLE_INLINE Pair<T> preciseLog(T x) {
  // log(1 + f) = 2 atanh s, where s = f / (2 + f).
  const auto [k, f] = reduceForLog(x);
  const T reciprocal = 1 / (f + 2);
  const T s = f * reciprocal;
  const T sLow = fma(-s, f, fma<T>(s, -2, f)) * reciprocal;
  const T z = s * s;

  constexpr Pair<T> ofTwo = shortened(ln2<T>);
  const Pair<T> head = orderedFma<T>(s, 2, k * ofTwo.hi);
  const T slope = isFloat<T> ? horner<T>(z, 2, T{2}) : horner<T>(z, 2, T{2}, T{2});
  const T small = fma(sLow, slope, fma(k, ofTwo.lo, head.lo));
  if constexpr (isFloat<T>) {
    return orderedSum(head.hi, fma(s * z, atanhTail(z), small));
  } else {
    const Pair<T> factor{twoThirds<T>.hi, fma(z, atanhRest(z), twoThirds<T>.lo)};
    const Pair<T> cubic = exactProduct(s, s) * s * factor;
    const Pair<T> sum = orderedSum(head.hi, cubic.hi);
    return orderedSum(sum.hi, sum.lo + (cubic.lo + small));
  }
}

/// x^y in every case, given y log |x| and its exponential, which mean little in the special ones.
template <class T>
HEDDLE_INLINE T powInGeneral(T x, T y, T logarithm, Scaled<T> magnitude) {
  const T a = fabs(x);
  const T extreme = select<T>(a == 1, 1, select<T>((a > 1) == (y > 0), infinity<T>, 0));
  T result =
      select(all(isFiniteNonZero(x), fabs(logarithm) < expLimit<T>), value(magnitude), extreme);
  const bool isWhole = trunc(y) == y;
  result = select(all(isWhole, trunc(y / 2) != y / 2), copysign(result, x), result);
  const bool isComplex = all(x<0, x> - infinity<T>, !isWhole);
  result = select(any(isComplex, __builtin_isunordered(x, y)), notANumber<T>, result);
  return select<T>(any(x == 1, y == 0), 1, result);
}

/// The commonest exponents, which need no logarithm.
template <class T>
HEDDLE_INLINE bool isSimpleExponent(T y) {
  return any(y == 2, y == 3, y == 4, y == T{0.5});
}

template <class T>
HEDDLE_INLINE T simplePower(T x, T y) {
  if (y == T{0.5})
    return select(x == -infinity<T>, infinity<T>, sqrt(x + 0));
  const T square = x * x;
  return square * select<T>(y == 2, 1, select(y == 3, x, square));
}

/// x^y, given y log |x|.
template <class T>
HEDDLE_INLINE T powFromLogarithm(T x, T y, Pair<T> logarithm) {
  const Scaled<T> magnitude = scaledExpInRange(logarithm);
  if (all(isPositiveNormal(x), fabs(logarithm.hi) < byFormat<T>(86, 706))) [[likely]]
    return magnitude.mantissa * magnitude.scale.power();
  return powInGeneral(x, y, logarithm.hi, magnitude);
}

template <class T>
HEDDLE_INLINE T pow(T x, T y) {
  if (isSimpleExponent(y))
    return simplePower(x, y);
  return powFromLogarithm(x, y, preciseLog(fabs(x)) * y);
}

/// Has a value only where e^(y log x) has one.
template <class T>
HEDDLE_INLINE T powr(T x, T y) {
  const bool isIndeterminate = any(all(y == 0, !isFiniteNonZero(x)), all(x == 1, !isFinite(y)));
  return select(any(x < 0, isIndeterminate), notANumber<T>, pow(fabs(x), y));
}

/// A float does not hold every int.
template <class T>
HEDDLE_INLINE Pair<T> toPair(int n) {
  if constexpr (isFloat<T>)
    return orderedSum(static_cast<T>(n & ~0xff), static_cast<T>(n & 0xff));
  else
    return {static_cast<T>(n), 0};
}

/// |x|^y, with the sign of x if n is odd.
template <class T>
HEDDLE_INLINE T powWithParity(T x, Pair<T> y, int n) {
  const T magnitude = powFromLogarithm(fabs(x), y.hi, preciseLog(fabs(x)) * y);
  return select((n & 1) != 0, copysign(magnitude, x), magnitude);
}

template <class T>
HEDDLE_INLINE T powi(T x, int n) {
  if (isSimpleExponent(static_cast<T>(n)))
    return simplePower(x, static_cast<T>(n));
  return powWithParity(x, toPair<T>(n), n);
}

template <class T>
HEDDLE_INLINE T rootn(T x, int n) {
  const T root = select(n == 1, x, powWithParity(x, Pair<T>{1, 0} / toPair<T>(n), n));
  return select(any(n == 0, all(x < 0, (n & 1) == 0)), notANumber<T>, root);
}

} // namespace heddle::maths

// The vocabulary of the maths functions, for float and double alike.
//
// Every function is inlined into kernels and widened to a warp. So the main paths choose with
// `select` and not with branches, look nothing up in tables, and use only operations that have
// vector instructions and one exactly defined result. A branch marks work that a warp can skip.

#pragma once

#define HEDDLE_INLINE [[gnu::always_inline]] inline
/// Stays out of line, so that kernels do not grow by code that they hardly ever run.
#define HEDDLE_RARE [[gnu::noinline, gnu::const]] static
/// The same, and runs lane by lane, where vector code would not repay the time to compile it.
#define HEDDLE_COLD [[gnu::cold]] HEDDLE_RARE

namespace heddle::maths {

template <class T>
struct Format;

template <>
struct Format<float> {
  using Bits = unsigned;
  using Signed = int;
  static constexpr int fractionBits = 23;
  static constexpr int bias = 127;
};

template <>
struct Format<double> {
  using Bits = unsigned long long;
  using Signed = long long;
  static constexpr int fractionBits = 52;
  static constexpr int bias = 1023;
};

template <class T>
using Bits = typename Format<T>::Bits;
template <class T>
using Signed = typename Format<T>::Signed;
template <class T>
constexpr int fractionBits = Format<T>::fractionBits;
template <class T>
constexpr int bias = Format<T>::bias;
template <class T>
constexpr bool isFloat = sizeof(T) == sizeof(float);

/// A constant that differs between the two formats.
template <class T>
consteval T byFormat(double forFloat, double forDouble) {
  return static_cast<T>(isFloat<T> ? forFloat : forDouble);
}

template <class T>
HEDDLE_INLINE constexpr Bits<T> toBits(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}

template <class T>
HEDDLE_INLINE constexpr T fromBits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

/// 2^n, where that is a normal number.
template <class T>
HEDDLE_INLINE constexpr T powerOfTwo(Signed<T> n) {
  return fromBits<T>((static_cast<Bits<T>>(n) + bias<T>) << fractionBits<T>);
}

template <class T>
constexpr T infinity = static_cast<T>(__builtin_inf());
template <class T>
constexpr T notANumber = static_cast<T>(__builtin_nan(""));
template <class T>
constexpr T smallestNormal = powerOfTwo<T>(1 - bias<T>);
template <class T>
constexpr Bits<T> signMask = Bits<T>{1} << (8 * sizeof(T) - 1);
template <class T>
constexpr Bits<T> fractionMask = (Bits<T>{1} << fractionBits<T>)-1;

/// Adding this rounds a number to an integer, and leaves that integer in the sum's low bits.
template <class T>
constexpr T shifter = 3 * powerOfTwo<T>(fractionBits<T> - 1);

/// Unlike `?:`, has both values computed first, and so never becomes a branch.
template <class T>
HEDDLE_INLINE T select(bool condition, T ifTrue, T ifFalse) {
  return condition ? ifTrue : ifFalse;
}

/// Like `&&` and `||`, without their branches.
template <class... Conditions>
HEDDLE_INLINE bool all(Conditions... conditions) {
  return (static_cast<unsigned>(conditions) & ...) != 0;
}

template <class... Conditions>
HEDDLE_INLINE bool any(Conditions... conditions) {
  return (static_cast<unsigned>(conditions) | ...) != 0;
}

template <class T>
HEDDLE_INLINE T fma(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <class T>
HEDDLE_INLINE T sqrt(T x) {
  return __builtin_elementwise_sqrt(x);
}

template <class T>
HEDDLE_INLINE T fabs(T x) {
  return __builtin_elementwise_abs(x);
}

template <class T>
HEDDLE_INLINE T copysign(T magnitude, T sign) {
  return __builtin_elementwise_copysign(magnitude, sign);
}

template <class T>
HEDDLE_INLINE T rint(T x) {
  return __builtin_elementwise_roundeven(x);
}

template <class T>
HEDDLE_INLINE T trunc(T x) {
  return __builtin_elementwise_trunc(x);
}

template <class T>
HEDDLE_INLINE T floor(T x) {
  return __builtin_elementwise_floor(x);
}

template <class T>
HEDDLE_INLINE T ceil(T x) {
  return __builtin_elementwise_ceil(x);
}

template <class T>
HEDDLE_INLINE bool isNan(T x) {
  return __builtin_isunordered(x, x);
}

template <class T>
HEDDLE_INLINE bool isFinite(T x) {
  return fabs(x) < infinity<T>;
}

template <class T>
HEDDLE_INLINE bool isFiniteNonZero(T x) {
  return all(isFinite(x), x != 0);
}

template <class T>
HEDDLE_INLINE bool isPositiveNormal(T x) {
  return toBits(x) - toBits(smallestNormal<T>) < toBits(infinity<T>) - toBits(smallestNormal<T>);
}

template <class T>
HEDDLE_INLINE bool hasSignBit(T x) {
  return static_cast<Signed<T>>(toBits(x)) < 0;
}

/// x, negated if the top bit of `sign` is set.
template <class T>
HEDDLE_INLINE T flipSign(T x, Bits<T> sign) {
  return fromBits<T>(toBits(x) ^ (sign & signMask<T>));
}

/// These three let a NaN in x through.
template <class T>
HEDDLE_INLINE T atMost(T x, T limit) {
  return select(limit < x, limit, x);
}

template <class T>
HEDDLE_INLINE T atLeast(T x, T limit) {
  return select(limit > x, limit, x);
}

template <class T>
HEDDLE_INLINE T clamp(T x, T low, T high) {
  return atMost(atLeast(x, low), high);
}

/// A small integer as a T. Before AVX-512, x86 has no vector conversion from 64 bits.
template <class T>
HEDDLE_INLINE T toReal(Signed<T> n) {
  if constexpr (isFloat<T>)
    return static_cast<T>(n);
  else
    return fromBits<T>(toBits(shifter<T>) + static_cast<Bits<T>>(n)) - shifter<T>;
}

/// The integer that was added to the shifter to give `shifted`.
template <class T>
HEDDLE_INLINE Signed<T> unshift(T shifted) {
  return static_cast<Signed<T>>(toBits(shifted) - toBits(shifter<T>));
}

/// The polynomial with these coefficients, lowest power first.
template <class T, class... Higher>
HEDDLE_INLINE T horner(T x, T lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0)
    return lowest;
  else
    return fma(horner(x, higher...), x, lowest);
}

/// The polynomial with the first of these coefficients, the third, and so on.
template <class T>
HEDDLE_INLINE T everyOther(T /*x*/, T lowest, T /*skipped*/ = 0) {
  return lowest;
}

template <class T, class... Higher>
HEDDLE_INLINE T everyOther(T x, T lowest, T /*skipped*/, T next, Higher... higher) {
  return fma(everyOther(x, next, higher...), x, lowest);
}

/// Like horner, with a chain for the odd powers and one for the even. On one long chain, the CPU
/// would mostly wait for the step before.
template <class T, class... Higher>
HEDDLE_INLINE T twoChains(T x, T lowest, T next, Higher... higher) {
  return fma(fma(everyOther(x * x, higher...), x, everyOther(x * x, next, higher...)), x, lowest);
}

/// mantissa * 2^exponent
template <class T>
struct Decomposed {
  T mantissa;
  Signed<T> exponent;
};

/// Splits a positive, normal x so that the mantissa is in [low, 2 low).
template <class T>
HEDDLE_INLINE Decomposed<T> decomposeNormal(T x, T low) {
  const Bits<T> offset = toBits(x) - toBits(low);
  return {fromBits<T>((offset & fractionMask<T>)+toBits(low)),
          static_cast<Signed<T>>(offset) >> fractionBits<T>};
}

/// The same, for a subnormal x too.
template <class T>
HEDDLE_INLINE Decomposed<T> decompose(T x, T low) {
  constexpr int boost = fractionBits<T> + 1;
  const bool subnormal = x < smallestNormal<T>;
  const auto [mantissa, exponent] =
      decomposeNormal(select(subnormal, x * powerOfTwo<T>(boost), x), low);
  return {mantissa, select(subnormal, exponent - boost, exponent)};
}

} // namespace heddle::maths

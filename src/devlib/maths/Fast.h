// What a GPU computes in its special function units: within the error that CUDA and PTX document
// for the intrinsics, by shorter polynomials and reductions than the full functions'.

#pragma once

#include "devlib/maths/Logarithm.h"

namespace heddle::maths::fast {

/// 2^(x * factor)
HEDDLE_INLINE float exp2OfProduct(float x, float factor) {
  x = clamp(x, -exp2Limit<float> / factor, exp2Limit<float> / factor);
  const Scale<float> scale(x, factor);
  const float r = fma(x, factor, -scale.exponent());
  return scale.times(fma(roughExp2Tail(r), r, 1.0f));
}

HEDDLE_INLINE float exp2(float x) { return exp2OfProduct(x, 1); }

HEDDLE_INLINE float exp(float x) { return exp2OfProduct(x, log2OfE<float>.hi); }

HEDDLE_INLINE float exp10(float x) {
  return exp2OfProduct(x, static_cast<float>(ln10<double>.hi * log2OfE<double>.hi));
}

HEDDLE_INLINE float log2(float x) {
  const auto [k, f] = reduceWithSpecialCases(x);
  return fma(f, roughLog2Tail(f), k);
}

HEDDLE_INLINE float log(float x) { return log2(x) * ln2<float>.hi; }

HEDDLE_INLINE float log10(float x) { return log2(x) * log10Of2<float>.hi; }

HEDDLE_INLINE float powr(float x, float y) { return exp2(y * log2(x)); }

HEDDLE_INLINE float pow(float x, float y) { return select(y == 2, x * x, powr(x, y)); }

/// x less the nearest number of half turns, each of which changes the sign of a sine or cosine.
struct HalfTurns {
  float rest;
  Bits<float> sign;

  /// Far from 0, the reduction loses its meaning, but the result stays in range, as on a GPU.
  [[nodiscard]] HEDDLE_INLINE float finish(float result) const {
    return flipSign(clamp(result, -1.0f, 1.0f), sign);
  }
};

HEDDLE_INLINE HalfTurns reduceByPi(float x) {
  const float shifted = fma(x, twoOverPi<float>.hi / 2, shifter<float>);
  return {fma(shifted - shifter<float>, -pi<float>.hi, x), toBits(shifted) << 31};
}

HEDDLE_INLINE float sin(float x) {
  const HalfTurns angle = reduceByPi(x);
  const float z = angle.rest * angle.rest;
  return angle.finish(angle.rest * fma(z, roughSinTail(z), 1.0f));
}

HEDDLE_INLINE float cos(float x) {
  const HalfTurns angle = reduceByPi(x);
  const float z = angle.rest * angle.rest;
  return angle.finish(fma(z, roughCosTail(z), 1.0f));
}

HEDDLE_INLINE void sincos(float x, float *sine, float *cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

HEDDLE_INLINE float tan(float x) { return sin(x) / cos(x); }

HEDDLE_INLINE float tanh(float x) {
  // u / (u + 2), where u = e^(2 |x|) - 1.
  constexpr float factor = 2 * log2OfE<float>.hi;
  const float a = atMost(fabs(x), 10.0f);
  const Scale<float> scale(a, factor);
  const float r = fma(a, factor, -scale.exponent());
  const float u = fma(r * scale.power(), roughExp2Tail(r), scale.power() - 1);
  return copysign(u / (u + 2), x);
}

/// A GPU multiplies by the divisor's reciprocal, which it takes to be 0 if that is subnormal.
HEDDLE_INLINE float fdivide(float x, float y) {
  return x / select(fabs(y) > 0x1p126f, copysign(infinity<float>, y), y);
}

} // namespace heddle::maths::fast

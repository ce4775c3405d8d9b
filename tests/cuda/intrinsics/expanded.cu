// Operations that the vector engine builds from other instructions than the reference engine does.

#include "../cases.h"

#define BY(divisor)                                                                                \
  CASE(u64, x / u64(divisor), x / u64(divisor));                                                   \
  CASE(u64, y % u64(divisor), y % u64(divisor));                                                   \
  CASE(s64, s64(y) / s64(divisor), s64(y) / s64(divisor));                                         \
  CASE(s64, s64(z) % s64(divisor), s64(z) % s64(divisor))

// Among them, the reciprocals need each kind of shift and correction.
CASES(byConstants) {
  BY(3);
  BY(7);
  BY(14);
  BY(15);
  BY(1000000007);
  BY(-3);
  BY(-15);
  BY(INT64_MAX);
}

__host__ __device__ float signalling(u32 bits) {
  return bitsAs<float>((bits & 0x803fffff) | 0x7f800001);
}
__host__ __device__ float zero(u32 bits) { return bitsAs<float>(bits << 31); }

CASES(extremes) {
  CASE(float, fmaxf(f, signalling(a)), f);
  CASE(float, fminf(signalling(a), g), g);
  CASE(double, fmin(p, bitsAs<double>(x >> 13 | 0x7ff0000000000001)), p);
  CASE(float, fmaxf(zero(a), zero(b)), zero(a & b));
  CASE(float, fminf(zero(a), zero(b)), zero(a | b));
}

int main() {
  check::cases<byConstants>();
  check::cases<extremes>();
}

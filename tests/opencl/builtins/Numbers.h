// OpenCL's scalar types on the host. A long double holds every value of each.

#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace builtins {

using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

inline constexpr Exact infinity = std::numeric_limits<Exact>::infinity();
inline constexpr Exact notANumber = std::numeric_limits<Exact>::quiet_NaN();

enum class Rounding { Nearest, TowardZero, Up, Down };

[[nodiscard]] Exact roundToWhole(Exact x, Rounding mode);

struct Type {
  const char *name;
  int bits;
  bool isSigned;
  int precision = 0; ///< Of a real.

  bool operator==(const Type &other) const {
    return bits == other.bits && isSigned == other.isSigned && precision == other.precision;
  }
  [[nodiscard]] bool isReal() const { return precision != 0; }
  /// The finite values at the ends.
  [[nodiscard]] Exact least() const;
  [[nodiscard]] Exact most() const;

  // Of reals.
  [[nodiscard]] int highestExponent() const { return (1 << (bits - precision - 1)) - 1; }
  [[nodiscard]] Exact smallestNormal() const { return std::ldexp(1.0L, 1 - highestExponent()); }
  [[nodiscard]] Exact epsilon() const { return std::ldexp(1.0L, 1 - precision); }
  /// The distance between the values around x.
  [[nodiscard]] Exact ulp(Exact x) const;
  [[nodiscard]] Exact round(Exact x, Rounding mode = Rounding::Nearest) const;

  /// For a value that the type has.
  [[nodiscard]] std::uint64_t toBits(Exact x) const;
  /// Ignores the bits beyond the type's, so integers wrap.
  [[nodiscard]] Exact fromBits(std::uint64_t pattern) const;
};

inline constexpr Type i8{"char", 8, true}, u8{"uchar", 8, false};
inline constexpr Type i16{"short", 16, true}, u16{"ushort", 16, false};
inline constexpr Type i32{"int", 32, true}, u32{"uint", 32, false};
inline constexpr Type i64{"long", 64, true}, u64{"ulong", 64, false};
inline constexpr Type f16{"half", 16, true, 11}, f32{"float", 32, true, 24},
    f64{"double", 64, true, 53};

inline constexpr std::array integers{i8, u8, i16, u16, i32, u32, i64, u64};
inline constexpr std::array reals{f16, f32, f64};
inline constexpr std::array types{i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64};

[[nodiscard]] Type integerOf(int bits, bool isSigned);

/// Where many of an operand's inputs fall. The rest cover the whole type.
struct Range {
  double low = -8;
  double high = 8;
};

/// A type's special values, and seeded ones that favour its edges.
class Inputs {
public:
  Inputs(const Type &type, Range range, unsigned seed);

  /// Counts through the special values.
  [[nodiscard]] Exact special(std::size_t index) const { return specials[index % specials.size()]; }
  [[nodiscard]] std::size_t specialCount() const { return specials.size(); }
  Exact draw() { return type.isReal() ? type.round(real()) : type.fromBits(integer()); }

private:
  Exact between(Exact low, Exact high) { return low + (high - low) * 0x1p-64L * random(); }
  int below(int bound) { return static_cast<int>(random() % bound); }
  Exact real();
  std::uint64_t integer();

  Type type;
  Range range;
  std::vector<Exact> specials;
  std::mt19937_64 random;
};

} // namespace builtins

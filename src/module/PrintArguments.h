// What the Print operation gets from a language whose format does not tell how the arguments lie,
// as OpenCL's does not: a real may have been promoted or not, and a vector never is.

#pragma once

#include <cstdint>

namespace heddle::print {

/// With this format, Print's arguments are words of 64 bits: the address of the real format, then
/// for each argument a Header and its elements, and last a word of zero. It returns 0, or -1 if a
/// conversion had no argument to suit it.
inline constexpr const char *describedFormat = "%{described}";

struct alignas(8) Header {
  /// Integers are extended with zeros, reals are doubles, and pointers are generic.
  enum class Kind : std::uint16_t { End, Integer, Real, Pointer };

  Kind kind = Kind::End;
  std::uint16_t bits = 0; ///< Of an element in the source.
  std::uint32_t elements = 0;
};

} // namespace heddle::print

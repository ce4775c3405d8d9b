// Integers rounded up to a unit. They are not negative, and their sum with the unit must fit.

#pragma once

#include <concepts>

namespace heddle {

/// How many units it takes to hold `value`.
[[nodiscard]] constexpr auto divideUp(std::integral auto value, std::integral auto unit) {
  return (value + unit - 1) / unit;
}

/// The least multiple of `unit` that holds `value`.
[[nodiscard]] constexpr auto roundUp(std::integral auto value, std::integral auto unit) {
  return divideUp(value, unit) * unit;
}

} // namespace heddle

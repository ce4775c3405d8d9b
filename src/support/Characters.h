// ASCII's classes and cases. Unlike those of <cctype>, they do not depend on the program's locale.

#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace heddle {

[[nodiscard]] constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// A letter or an underscore.
[[nodiscard]] constexpr bool isWordStart(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

[[nodiscard]] constexpr bool isWordCharacter(char c) { return isWordStart(c) || isDigit(c); }

[[nodiscard]] constexpr bool isOneOf(char c, std::string_view set) {
  return set.find(c) != std::string_view::npos;
}

[[nodiscard]] constexpr char lowerCaseOf(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

[[nodiscard]] constexpr char upperCaseOf(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

[[nodiscard]] inline std::string lowerCase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lowerCaseOf);
  return result;
}

[[nodiscard]] inline std::string upperCase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upperCaseOf);
  return result;
}

[[nodiscard]] constexpr bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lowerCaseOf, lowerCaseOf);
}

} // namespace heddle

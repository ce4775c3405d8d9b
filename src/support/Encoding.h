// How users' text files are encoded.

#pragma once

#include <string_view>

namespace heddle {

/// Without the mark that some editors put before UTF-8.
[[nodiscard]] constexpr std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// By its byte-order mark, of either order.
[[nodiscard]] constexpr bool isUtf16(std::string_view text) {
  return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
}

/// Whether a byte of UTF-8 is not the first of its character.
[[nodiscard]] constexpr bool isContinuationByte(char byte) { return (byte & 0xc0) == 0x80; }

} // namespace heddle

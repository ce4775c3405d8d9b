// Users' text as users save it, made fit to show.

#pragma once

#include <string>
#include <string_view>

namespace heddle {

/// Removes the first line and its end, which is LF, CRLF or CR, and returns the line.
std::string_view takeLine(std::string_view &text);

/// Valid UTF-8 that gives a terminal no orders. A stray byte becomes <E9>, and a control character
/// or a change of direction <U+001B>, as in clang's diagnostics.
[[nodiscard]] std::string printable(std::string_view text);

/// A line of source for a terminal, with tabs expanded, and cut to the part around the caret.
struct Quotation {
  std::string text;
  std::size_t caret = 0; ///< In cells. Under the first word if the column is 0.

  /// `column` counts bytes from 1.
  Quotation(std::string_view line, unsigned column);
};

/// The same column, in code points from 1.
[[nodiscard]] unsigned codePointColumn(std::string_view line, unsigned column);

} // namespace heddle

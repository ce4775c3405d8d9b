// The assembler's view of its text. What a character means depends on where it stands, as in
// `g2.4<1>.xyF`, so the parser asks for the token that it expects.

#pragma once

#include "support/Error.h"

#include <optional>

namespace heddle::gen7 {

/// All calls skip spaces, comments and `#line` first. Those that take a given text take it in any
/// case.
class Scanner {
public:
  Scanner(std::string_view text, std::string file);

  [[nodiscard]] bool atEnd() { return skip().empty(); }
  /// The character so many places on, in lower case, or 0.
  [[nodiscard]] char peek(std::size_t ahead = 0);
  bool take(std::string_view text);
  void expect(std::string_view text);
  void skipLine();

  /// Empty if no name follows.
  [[nodiscard]] std::string_view peekName();
  /// That name in lower case.
  [[nodiscard]] std::string peekKeyword();
  bool takeName(std::string_view name);
  std::string_view name(std::string_view what);
  /// Takes `.name`, if that follows whole.
  bool takeSuffix(std::string_view name);
  /// Takes `name:`, if that follows.
  std::optional<std::string_view> label();

  [[nodiscard]] bool atDigit(std::size_t ahead = 0);
  /// Whether a number such as `.5F` follows a space, and so is no sub-register.
  [[nodiscard]] bool atFraction();
  /// With a decimal point or an exponent, and perhaps a sign.
  std::optional<double> real();
  /// A number, or an expression in brackets, with any sign.
  std::int64_t factor();
  std::int64_t expression();
  /// An expression from `least` to `most`.
  std::int64_t bounded(std::int64_t least, std::int64_t most, std::string_view what);

  [[nodiscard]] SourcePlace place();
  [[noreturn]] void fail(std::string_view message) { userError(message, place()); }
  /// Says that `what` is missing, and what stands there.
  [[noreturn]] void expected(std::string_view what);

private:
  std::string_view skip();
  void advance(std::size_t count);
  void readLineDirective();
  std::int64_t integer();
  std::int64_t product();
  std::int64_t checked(__int128 value);

  const std::string_view whole;
  std::string_view rest;
  SourcePlace here;
  unsigned depth = 0;
};

} // namespace heddle::gen7

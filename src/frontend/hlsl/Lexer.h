// Text to tokens.

#pragma once

#include "frontend/hlsl/Diagnostics.h"
#include "frontend/hlsl/Effect.h"

namespace heddle::hlsl {

struct Token {
  enum class Kind : std::uint8_t { End, Name, Number, String, Punctuation, Stray };

  std::string_view text{};
  Location at{};
  Kind kind = Kind::End;
  bool startsLine = false;
  bool followsSpace = false;
  bool isSpent = false;    ///< A macro's name that was met inside that macro, and stays as it is.
  bool isRowMajor = false; ///< What `#pragma pack_matrix` says here.

  bool operator==(std::string_view word) const { return text == word; }
  [[nodiscard]] bool isName() const { return kind == Kind::Name; }
};

/// Drops a byte-order mark, and turns UTF-16 into UTF-8.
[[nodiscard]] std::string decode(std::string_view bytes);

/// The tokens point into `text`. There is none of the kind End.
[[nodiscard]] std::vector<Token> lex(std::string_view text, std::uint32_t file,
                                     Diagnostics &diagnostics);

struct Number {
  double value = 0;
  Scalar scalar = Scalar::Int;
  bool hasSuffix = false;
};

[[nodiscard]] std::optional<Number> readNumber(std::string_view text);
/// The characters that a string's token stands for.
[[nodiscard]] std::string readString(std::string_view text);

/// How tightly a binary operator binds, from 1 for `||`; 0 for any other token.
[[nodiscard]] int precedenceOf(const Token &token);

} // namespace heddle::hlsl

#include "frontend/hlsl/Lexer.h"

#include "support/Characters.h"
#include "support/Encoding.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace heddle::hlsl {
namespace {

class Lexer {
public:
  Lexer(std::string_view text, std::uint32_t file, Diagnostics &diagnostics)
      : text(text), file(file), diagnostics(diagnostics) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    tokens.reserve(text.size() / 6);
    for (std::size_t end = 0;; end = position) {
      const bool startsLine = skipSpace() || tokens.empty();
      if (position >= text.size())
        return tokens;
      const std::size_t start = position;
      const Location at = here();
      const Token::Kind kind = scan();
      tokens.push_back({text.substr(start, position - start), at, kind, startsLine, start != end});
    }
  }

private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return position + ahead < text.size() ? text[position + ahead] : '\0';
  }
  [[nodiscard]] Location here() const {
    return {file, line, static_cast<std::uint32_t>(position - lineStart + 1)};
  }
  [[nodiscard]] bool atLineEnd() const { return peek() == '\n' || peek() == '\r'; }

  bool takeLineEnd() {
    if (!atLineEnd())
      return false;
    position += peek() == '\r' && peek(1) == '\n' ? 2 : 1;
    lineStart = position;
    ++line;
    return true;
  }

  bool takeSplice() {
    if (peek() != '\\')
      return false;
    const std::size_t start = position++;
    while (peek() == ' ' || peek() == '\t')
      ++position;
    if (takeLineEnd())
      return true;
    position = start;
    return false;
  }

  void skipBlockComment() {
    const Location start = here();
    for (position += 2; peek() != '*' || peek(1) != '/';) {
      if (position >= text.size())
        diagnostics.stop(start, "this comment has no end");
      if (!takeLineEnd())
        ++position;
    }
    position += 2;
  }

  /// Whether it passed the end of a line.
  bool skipSpace() {
    bool isNewLine = false;
    while (position < text.size()) {
      // DOS ends a file with control-Z, and some editors with a null.
      if (peek() == ' ' || peek() == '\0' || isOneOf(peek(), "\t\f\v\x1a")) {
        ++position;
      } else if (takeLineEnd()) {
        isNewLine = true;
      } else if (peek() == '/' && peek(1) == '/') {
        while (position < text.size() && !atLineEnd())
          if (!takeSplice())
            ++position;
      } else if (peek() == '/' && peek(1) == '*') {
        skipBlockComment();
      } else if (!takeSplice()) {
        break;
      }
    }
    return isNewLine;
  }

  void skipWhile(auto test) {
    while (test(peek()))
      ++position;
  }
  void skipWord() { skipWhile(isWordCharacter); }

  void scanNumber() {
    skipWhile(isDigit);
    // In `1.xxx` the dot begins a swizzle.
    if (peek() == '.' && !isOneOf(peek(1), "xr")) {
      ++position;
      if (text.substr(position).starts_with("#INF"))
        ++position;
      skipWhile(isDigit);
    }
    if (isOneOf(peek(), "eE") && isOneOf(peek(1), "+-") && isDigit(peek(2)))
      position += 2;
    skipWord();
  }

  Token::Kind scanString() {
    const std::size_t start = position;
    for (++position; position < text.size() && !atLineEnd();) {
      if (takeSplice())
        continue;
      const char c = text[position++];
      if (c == '"')
        return Token::Kind::String;
      if (c == '\\' && position < text.size())
        ++position;
    }
    position = std::max(start + 1, std::min(position, text.size()));
    return Token::Kind::Stray;
  }

  Token::Kind scan() {
    const char c = peek();
    if (isWordStart(c)) {
      skipWord();
      return Token::Kind::Name;
    }
    if (isDigit(c) || (c == '.' && isDigit(peek(1)))) {
      scanNumber();
      return Token::Kind::Number;
    }
    if (c == '"')
      return scanString();
    if (c == '.' && peek(1) == '.' && peek(2) == '.')
      position += 3;
    else if (peek(1) == c && isOneOf(c, "<>+-&|#:"))
      position += isOneOf(c, "<>") && peek(2) == '=' ? 3 : 2;
    else
      position += peek(1) == '=' && isOneOf(c, "<>+-*/%&|^=!") ? 2 : 1;
    return isOneOf(c, "()[]{}<>+-*/%&|^=!~?:;,.#") ? Token::Kind::Punctuation : Token::Kind::Stray;
  }

  std::string_view text;
  std::uint32_t file;
  Diagnostics &diagnostics;
  std::size_t position = 0;
  std::size_t lineStart = 0;
  std::uint32_t line = 1;
};

std::optional<Number> readInteger(std::string_view text) {
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + (isHex ? 2 : 0), text.end(), value,
                                            isHex ? 16 : (text[0] == '0' ? 8 : 10));
  const std::string_view suffix(end, text.end());
  if (error != std::errc() || suffix.find_first_not_of("uUlLiIsStT") != std::string_view::npos)
    return std::nullopt;
  const bool isUnsigned = suffix.find_first_of("uU") != std::string_view::npos;
  if (value > UINT32_MAX)
    return Number{static_cast<double>(value), Scalar::Float};
  return Number{static_cast<double>(value),
                isUnsigned || value > INT32_MAX ? Scalar::Uint : Scalar::Int, !suffix.empty()};
}

} // namespace

std::string decode(std::string_view bytes) {
  if (!isUtf16(bytes))
    return std::string(withoutByteOrderMark(bytes));
  const bool isBigEndian = bytes.starts_with("\xfe\xff");
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const unsigned unit = static_cast<unsigned char>(bytes[i + isBigEndian]) |
                          static_cast<unsigned char>(bytes[i + !isBigEndian]) << 8;
    if (unit >= 0x800)
      text += {static_cast<char>(0xe0 | unit >> 12), static_cast<char>(0x80 | (unit >> 6 & 63))};
    else if (unit >= 0x80)
      text += static_cast<char>(0xc0 | unit >> 6);
    text += static_cast<char>(unit < 0x80 ? unit : 0x80 | (unit & 63));
  }
  return text;
}

std::vector<Token> lex(std::string_view text, std::uint32_t file, Diagnostics &diagnostics) {
  return Lexer(text, file, diagnostics).run();
}

std::optional<Number> readNumber(std::string_view text) {
  if (const auto integer = readInteger(text))
    return integer;
  if (text.starts_with("1.#INF"))
    return Number{INFINITY, Scalar::Float};
  Number number{0, Scalar::Float};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number.value);
  const std::string suffix = upperCase({end, text.end()});
  if (error != std::errc() || std::ranges::all_of(text, isDigit))
    return std::nullopt;
  number.hasSuffix = !suffix.empty();
  if (suffix == "H" || suffix == "X")
    number.scalar = suffix == "H" ? Scalar::Half : Scalar::Fixed;
  else if (suffix == "L" || suffix == "LF" || suffix == "D")
    number.scalar = Scalar::Double;
  else if (number.hasSuffix && suffix != "F")
    return std::nullopt;
  return number;
}

std::string readString(std::string_view text) {
  std::string result;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    // Other backslashes stay, since annotations hold the paths of Windows.
    if (text[i] != '\\' || !isOneOf(text[i + 1], "\\\"n"))
      result += text[i];
    else
      result += text[++i] == 'n' ? '\n' : text[i];
  }
  return result;
}

int precedenceOf(const Token &token) {
  static constexpr std::pair<std::string_view, int> table[] = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  if (token.kind == Token::Kind::Punctuation)
    for (const auto &[text, precedence] : table)
      if (token == text)
        return precedence;
  return 0;
}

} // namespace heddle::hlsl

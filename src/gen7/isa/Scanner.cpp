#include "gen7/isa/Scanner.h"

#include "support/Characters.h"
#include "support/Encoding.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

constexpr unsigned maxDepth = 64;

std::string_view nameAt(std::string_view text) {
  if (text.empty() || !isWordStart(text[0]))
    return {};
  const auto *const end = std::ranges::find_if_not(text, isWordCharacter);
  return text.substr(0, end - text.begin());
}

} // namespace

Scanner::Scanner(std::string_view text, std::string file)
    : whole(text), rest(withoutByteOrderMark(text)), here{std::move(file), 1, 1} {
  if (isUtf16(rest))
    userError("the file is UTF-16; save it as UTF-8", here);
}

void Scanner::advance(std::size_t count) {
  for (const char c : rest.substr(0, count)) {
    here.line += c == '\n' ? 1 : 0;
    here.column = c == '\n' ? 1 : here.column + 1;
  }
  rest.remove_prefix(std::min(count, rest.size()));
}

void Scanner::skipLine() { advance(rest.find_first_of("\r\n")); }

/// `#line 12 "file"` as m4 writes it, or `# 12 "file"` as cpp does.
void Scanner::readLineDirective() {
  std::string_view line = rest.substr(0, rest.find('\n'));
  line.remove_prefix(line.starts_with("#line") ? 5 : 1);
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  unsigned number = 0;
  if (std::from_chars(line.begin(), line.end(), number).ec != std::errc{})
    userError("the assembler has no preprocessor; run cpp or m4 first", here);
  if (const std::size_t open = line.find('"'), close = line.rfind('"'); open < close)
    here.file = line.substr(open + 1, close - open - 1);
  advance(rest.find('\n'));
  here.line = number - 1;
}

std::string_view Scanner::skip() {
  while (!rest.empty()) {
    if (std::string_view(" \t\r\n\f").find(rest[0]) != std::string_view::npos) {
      advance(1);
    } else if (rest.starts_with("//")) {
      skipLine();
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos)
        userError("the comment has no end", here);
      advance(end + 2);
    } else if (rest[0] == '#') {
      readLineDirective();
    } else {
      break;
    }
  }
  return rest;
}

char Scanner::peek(std::size_t ahead) {
  return skip().size() > ahead ? lowerCaseOf(rest[ahead]) : '\0';
}

bool Scanner::take(std::string_view text) {
  const bool found = equalsIgnoringCase(skip().substr(0, text.size()), text);
  if (found)
    advance(text.size());
  return found;
}

void Scanner::expect(std::string_view text) {
  if (!take(text))
    expected(fmt::format("'{}'", text));
}

std::string_view Scanner::peekName() { return nameAt(skip()); }

std::string Scanner::peekKeyword() { return lowerCase(peekName()); }

bool Scanner::takeName(std::string_view name) {
  return equalsIgnoringCase(peekName(), name) && take(name);
}

std::string_view Scanner::name(std::string_view what) {
  const std::string_view found = peekName();
  if (found.empty())
    expected(what);
  advance(found.size());
  return found;
}

bool Scanner::takeSuffix(std::string_view name) {
  const bool found =
      !name.empty() && peek() == '.' && equalsIgnoringCase(nameAt(rest.substr(1)), name);
  if (found)
    advance(name.size() + 1);
  return found;
}

std::optional<std::string_view> Scanner::label() {
  const std::string_view found = peekName();
  const std::size_t colon = rest.find_first_not_of(" \t", found.size());
  if (found.empty() || colon == std::string_view::npos || rest[colon] != ':')
    return std::nullopt;
  advance(colon + 1);
  return found;
}

bool Scanner::atDigit(std::size_t ahead) { return isDigit(peek(ahead)); }

bool Scanner::atFraction() {
  if (peek() != '.' || !atDigit(1) || rest.size() == whole.size())
    return false;
  std::size_t end = 1;
  while (atDigit(end))
    ++end;
  const char before = whole[whole.size() - rest.size() - 1];
  return before <= ' ' && (peek(end) == 'f' || peek(end) == 'e');
}

std::optional<double> Scanner::real() {
  const std::size_t sign = peek() == '-' ? 1 : 0;
  std::size_t point = sign;
  while (atDigit(point))
    ++point;
  const bool hasPoint = peek(point) == '.' && (point != sign || atDigit(point + 1));
  const bool hasExponent =
      point != sign && peek(point) == 'e' &&
      atDigit(point + (peek(point + 1) == '-' || peek(point + 1) == '+' ? 2 : 1));
  if (!hasPoint && !hasExponent)
    return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
  if (error != std::errc{})
    fail("the number is out of range");
  advance(end - rest.begin());
  return value;
}

std::int64_t Scanner::checked(__int128 value) {
  if (value < -(__int128{1} << 32) || value >= __int128{1} << 32)
    fail("the number does not fit in 32 bits");
  return std::int64_t(value);
}

std::int64_t Scanner::integer() {
  if (!atDigit())
    expected("a number");
  const bool isHex = rest.starts_with("0x") || rest.starts_with("0X");
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(rest.begin() + (isHex ? 2 : 0), rest.end(), value, isHex ? 16 : 10);
  if (error == std::errc::invalid_argument)
    expected("a number");
  const std::string_view digits(rest.begin(), end);
  if (const char last = lowerCaseOf(digits.back());
      isHex && value >> 32 != 0 && value >> 36 == 0 && (last == 'd' || last == 'f'))
    fail(fmt::format("the number does not fit in 32 bits, since its {0} is a hexadecimal digit; "
                     "for the type, write {1}:{0}",
                     digits.back(), digits.substr(0, digits.size() - 1)));
  const std::int64_t result = checked(error == std::errc{} ? value : ~std::uint64_t{0});
  advance(end - rest.begin());
  return result;
}

std::int64_t Scanner::factor() {
  if (++depth > maxDepth)
    fail(fmt::format("the expression is nested more than {} deep", maxDepth));
  std::int64_t value = 0;
  if (take("-")) {
    value = -factor();
  } else if (take("(")) {
    value = expression();
    expect(")");
  } else {
    value = integer();
  }
  --depth;
  return value;
}

std::int64_t Scanner::product() {
  std::int64_t value = factor();
  for (;;) {
    if (take("*")) {
      value = checked(__int128{value} * factor());
    } else if (take("/")) {
      const std::int64_t divisor = factor();
      if (divisor == 0)
        fail("division by zero");
      value /= divisor;
    } else {
      return value;
    }
  }
}

std::int64_t Scanner::expression() {
  std::int64_t value = product();
  for (;;) {
    if (take("+"))
      value = checked(value + product());
    else if (take("-"))
      value = checked(value - product());
    else
      return value;
  }
}

std::int64_t Scanner::bounded(std::int64_t least, std::int64_t most, std::string_view what) {
  const SourcePlace start = place();
  const std::int64_t value = expression();
  if (value < least || value > most)
    userError(fmt::format("{} is {}, and must be from {} to {}", what, value, least, most), start);
  return value;
}

SourcePlace Scanner::place() {
  skip();
  return here;
}

void Scanner::expected(std::string_view what) {
  const char next = peek();
  std::string found = fmt::format("byte {:#04x}", std::uint8_t(next));
  if (rest.empty())
    found = "the end of the file";
  else if (isWordStart(next))
    found = fmt::format("'{}'", peekName().substr(0, 40));
  else if (next > ' ' && next < 0x7f)
    found = fmt::format("'{}'", next);
  fail(fmt::format("expected {}, and found {}", what, found));
}

} // namespace heddle::gen7

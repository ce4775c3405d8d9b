#include "tools/common/Printable.h"

#include "support/Encoding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwchar>
#include <vector>

namespace heddle {
namespace {

constexpr std::size_t tabCells = 8;
constexpr std::size_t maxQuotedCells = 140;

struct Character {
  std::string shown;
  std::size_t bytes = 1;
  std::size_t cells = 1;
};

Character spelledOut(std::string shown, std::size_t bytes) {
  const std::size_t cells = shown.size();
  return {std::move(shown), bytes, cells};
}

/// The program's own locale is not ours to set.
std::size_t cellsOf(char32_t code) {
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto previous = uselocale(utf8);
  const int cells = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return cells < 0 ? 1 : cells;
}

bool givesOrders(char32_t code) {
  return code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t ones = std::countl_one(lead);
  const std::size_t bytes = std::max<std::size_t>(ones, 1);
  bool isValid = ones != 1 && bytes <= std::min<std::size_t>(4, text.size());
  char32_t code = lead & (0x7FU >> ones);
  for (std::size_t index = 1; isValid && index < bytes; ++index) {
    isValid = isContinuationByte(text[index]);
    code = code << 6 | (text[index] & 0x3F);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (!isValid || code < least.at(bytes) || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
    return spelledOut(fmt::format("<{:02X}>", lead), 1);
  if (givesOrders(code))
    return spelledOut(fmt::format("<U+{:04X}>", static_cast<unsigned>(code)), bytes);
  return {std::string(text.substr(0, bytes)), bytes, bytes == 1 ? 1 : cellsOf(code)};
}

} // namespace

std::string_view takeLine(std::string_view &text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    result += character.shown;
    text.remove_prefix(character.bytes);
  }
  return result;
}

Quotation::Quotation(std::string_view line, unsigned column) {
  const std::size_t target = column != 0 ? column - 1 : line.find_first_not_of(" \t");
  std::vector<Character> characters;
  std::size_t cells = 0;
  for (std::size_t at = line.size() - withoutByteOrderMark(line).size(); at < line.size();
       at += characters.back().bytes) {
    characters.push_back(line[at] == '\t'
                             ? spelledOut(std::string(tabCells - cells % tabCells, ' '), 1)
                             : firstCharacter(line.substr(at)));
    if (at <= target)
      caret = cells;
    cells += characters.back().cells;
  }

  const std::size_t from = cells <= maxQuotedCells || caret < maxQuotedCells / 2
                               ? 0
                               : std::min(caret - maxQuotedCells / 2, cells - maxQuotedCells);
  constexpr std::string_view ellipsis = "...";
  std::size_t cell = 0;
  auto next = characters.begin();
  for (; cell < from; ++next)
    cell += next->cells;
  if (cell != 0) {
    text = ellipsis;
    caret = caret - cell + ellipsis.size();
  }
  for (; next != characters.end() && cell < from + maxQuotedCells; cell += next++->cells)
    text += next->shown;
  if (next != characters.end())
    text += ellipsis;
}

unsigned codePointColumn(std::string_view line, unsigned column) {
  std::size_t at = line.size() - withoutByteOrderMark(line).size();
  unsigned count = 1;
  for (; at + 1 < column; ++count)
    at += at < line.size() ? firstCharacter(line.substr(at)).bytes : 1;
  return count;
}

} // namespace heddle

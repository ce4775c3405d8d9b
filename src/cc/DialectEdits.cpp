#include "cc/DialectEdits.h"

#include "support/Characters.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <regex>

namespace heddle::cc {
namespace {

constexpr std::string_view blanks = " \t\r\n";

int nesting(char next, char deeper, char shallower) {
  return static_cast<int>(next == deeper) - static_cast<int>(next == shallower);
}

std::string_view trimEnd(std::string_view text) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::size_t lineStart(std::string_view text, std::size_t at) {
  return text.substr(0, at).find_last_of(lineEnds) + 1;
}

/// Whether the text at `at` follows a `//` on its line.
bool isInComment(std::string_view text, std::size_t at) {
  return text.substr(0, at).find("//", lineStart(text, at)) != nowhere;
}

} // namespace

std::size_t statementStart(std::string_view text, std::size_t at) {
  return text.substr(0, at).find_last_of(";{}") + 1;
}

bool renumbersLines(std::string_view text) {
  static const std::regex directive(R"(^\s*#\s*(line\b|\d))");
  return std::ranges::any_of(split(text, lineEnds), [](const std::string &line) {
    return line.find('#') != nowhere &&
           std::regex_search(line.substr(0, longestMatched), directive);
  });
}

std::size_t qualifiedNameStart(std::string_view text, std::size_t name) {
  const std::size_t start = statementStart(text, name);
  std::string_view before = text.substr(start, name - start);
  while (trimEnd(before).ends_with("::")) {
    before = trimEnd(before);
    before = trimEnd(before.substr(0, before.size() - 2));
    int depth = 0;
    for (int parentheses = 0; !before.empty() && (depth > 0 || before.back() == '>');
         before.remove_suffix(1)) {
      parentheses += nesting(before.back(), ')', '(');
      if (parentheses == 0)
        depth += nesting(before.back(), '>', '<');
    }
    if (depth != 0)
      return nowhere;
    while (!before.empty() && isWordCharacter(before.back()))
      before.remove_suffix(1);
  }
  return start + before.size();
}

std::vector<Edit> joinChevrons(std::string_view text, std::size_t at) {
  std::string_view before = trimEnd(text.substr(0, at));
  if (text[at] != '<' || !before.ends_with("<<") || isInComment(text, before.size()))
    return {};
  auto joined = [&](std::size_t first, std::size_t last) {
    std::string three(text.substr(first, last + 1 - first));
    std::erase(three, text[last]);
    return Edit{first, last + 1 - first, std::string(3, text[last]) + three};
  };
  std::vector<Edit> edits{joined(before.size() - 2, at)};
  // The configuration may hold templates' brackets. Its own are the last before the arguments.
  auto next = [&](std::size_t from) { return text.find_first_not_of(blanks, from); };
  int parentheses = 0;
  for (std::size_t end = at; end < text.size() && text[end] != ';'; ++end) {
    parentheses += nesting(text[end], '(', ')');
    if (parentheses != 0 || !text.substr(end).starts_with(">>") || isInComment(text, end))
      continue;
    std::size_t third = next(end + 2);
    if (third != nowhere && text[third] == '>' && next(third + 1) != nowhere &&
        text[next(third + 1)] == '(') {
      edits.push_back(joined(end, third));
      break;
    }
  }
  return edits;
}

std::vector<Edit> escapeRegisters(std::string_view text, std::size_t at) {
  const std::size_t open = text.find('(', std::min(text.rfind("asm", at), at));
  std::vector<Edit> edits;
  bool inString = false;
  for (at = open; at < text.size() - 1 && (inString || !std::strchr(":;)", text[at])); ++at) {
    const char next = text[at + 1];
    if (text[at] == '"')
      inString = !inString;
    else if (!inString && text[at] == '/' && next == '/')
      at = std::min(text.find_first_of(lineEnds, at), text.size());
    else if (inString && (text[at] == '\\' || (text[at] == '%' && next == '%')))
      ++at;
    else if (inString && text[at] == '%' && isWordStart(next))
      edits.push_back({at, 0, "%"});
  }
  return edits;
}

std::vector<Edit> separateOperands(std::string_view text, std::size_t at) {
  static const std::regex operand(R"(^"[=+]?\w"\s*\()");
  if (trimEnd(text.substr(0, at)).ends_with(')') &&
      std::regex_search(std::string(text.substr(at, longestMatched)), operand))
    return {{at, 0, ","}};
  return {};
}

std::vector<Edit> quotePragma(std::string_view text, std::size_t at) {
  static const std::regex directive(R"(^#\s*pragma\s+([\w\s()]*[\w)]))");
  const std::string rest(
      text.substr(at, std::min(text.find_first_of(lineEnds, at) - at, longestMatched)));
  if (std::smatch parts; std::regex_search(rest, parts, directive))
    return {{at, parts.str(0).size(), fmt::format("__HEDDLE_PRAGMA({})", parts.str(1))}};
  return {};
}

std::vector<Edit> dropUnrollHere(std::string_view text, std::size_t at) {
  static const std::regex directive(R"(^\s*#\s*pragma\s+(unroll)\b)");
  const std::size_t start = lineStart(text, at);
  const std::string line(
      text.substr(start, std::min(text.find_first_of(lineEnds, at) - start, longestMatched)));
  if (std::smatch parts; std::regex_search(line, parts, directive))
    return {{start + parts.position(1), parts.str(1).size(), "region"}};
  return {};
}

std::vector<Edit> dropUnroll(std::string_view text, std::size_t statement) {
  for (std::size_t start = lineStart(text, statement); start != 0;) {
    const std::size_t end = start - 1;
    start = lineStart(text, end);
    if (std::vector<Edit> edits = dropUnrollHere(text, start); !edits.empty())
      return edits;
    const std::string_view line = text.substr(start, end - start);
    if (line.substr(0, line.find("//")).find_first_of(";{}") != nowhere)
      break;
  }
  return {};
}

std::vector<Edit> nameShape(std::string_view text, std::size_t at) {
  const std::string_view before = trimEnd(text.substr(0, at));
  const std::size_t launch = before.rfind("<<<");
  if (text[at] != '{' || launch == nowhere || before.find(">>>", launch) != nowhere ||
      !(before.ends_with("<<<") || before.ends_with(',')))
    return {};
  return {{at, 0, "dim3"}};
}

std::vector<Edit> dropWord(std::string_view text, std::size_t at, std::string_view word) {
  const std::size_t found = text.rfind(word, at);
  if (found == nowhere || found < statementStart(text, at) || isInComment(text, found))
    return {};
  return {{found, word.size(), std::string(word.size(), ' ')}};
}

std::vector<Edit> dropRestrictFromPointees(std::string_view text, std::size_t at) {
  constexpr std::string_view word = "__restrict__";
  text = text.substr(0, text.find_first_of(";{", at));
  std::vector<Edit> edits;
  for (at = text.find(word, at); at != nowhere; at = text.find(word, at + 1))
    if (const std::size_t next = text.find_first_not_of(blanks, at + word.size());
        next != nowhere && text[next] == '*')
      edits.push_back({at, word.size(), std::string(word.size(), ' ')});
  return edits;
}

std::vector<Edit> dropDeviceFromShared(std::string_view text, std::size_t at) {
  constexpr std::string_view word = "__device__";
  std::string_view statement = text.substr(0, text.find(';', at)).substr(statementStart(text, at));
  if (!text.substr(at).starts_with(word) || statement.find("__shared__") == nowhere)
    return {};
  return {{at, word.size(), std::string(word.size(), ' ')}};
}

std::vector<Edit> leaveUnconstructed(std::string_view text, std::size_t at) {
  const std::size_t end = text.find(';', at);
  const std::size_t start = statementStart(text, at);
  if (end == nowhere || text.substr(start, at - start).find("__shared__") == nowhere)
    return {};
  std::string_view rest = text.substr(at, end - at);
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, isWordCharacter));
  int depth = 0;
  for (rest.remove_prefix(name.size()); !rest.empty() && (depth > 0 || rest[0] != ',');
       rest.remove_prefix(1)) {
    if (depth == 0 && rest[0] != '[' && blanks.find(rest[0]) == nowhere)
      return {}; // An initialiser, which nvcc refuses too.
    depth += nesting(rest[0], '[', ']');
  }
  if (name.empty() || isInComment(text, end))
    return {};
  return {{at, name.size(), fmt::format("(*__heddle_like_{})", name)},
          {end + 1, 0, fmt::format(" __HEDDLE_UNCONSTRUCTED({})", name)}};
}

} // namespace heddle::cc

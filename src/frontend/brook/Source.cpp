#include "frontend/brook/Source.h"

#include "support/Characters.h"
#include "support/Encoding.h"
#include "support/Error.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace heddle::brook {
namespace {

constexpr unsigned maxMessages = 20;
constexpr unsigned lookAhead = 8;
constexpr std::size_t maxQuotedBytes = 400;
constexpr std::string_view blanks = " \t\r\f\v";
constexpr auto none = std::string_view::npos;

bool isWordPart(char c) { return isWordCharacter(c) || c == '$' || (c & 0x80) != 0; }

std::string_view takeLine(std::string_view &text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// An open one ends with its line.
std::size_t endOfQuoted(std::string_view text, std::size_t quote) {
  std::size_t end = quote + 1;
  for (; end < text.size() && text[end] != '\n'; ++end) {
    if (text[end] == text[quote])
      return end + 1;
    end += text[end] == '\\' && end + 1 < text.size() && text[end + 1] != '\n';
  }
  return end;
}

std::size_t endOfRawString(std::string_view text, std::size_t quote) {
  const std::size_t open = text.substr(0, quote + 18).find('(', quote);
  if (open == none)
    return endOfQuoted(text, quote);
  const std::string closer = fmt::format("){}\"", text.substr(quote + 1, open - quote - 1));
  const std::size_t close = text.find(closer, open);
  return close == none ? text.size() : close + closer.size();
}

std::size_t endOfNumber(std::string_view text) {
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const int before = text[end - 1] | 0x20;
    const bool isSign = (c == '+' || c == '-') && (before == 'e' || before == 'p');
    const bool isSeparator = c == '\'' && end + 1 < text.size() && isWordPart(text[end + 1]);
    if (!isWordPart(c) && c != '.' && !isSign && !isSeparator)
      break;
  }
  return end;
}

/// The token at the start of `text`, with no place yet.
Token scan(std::string_view text) {
  using enum Token::Kind;
  if (isDigit(text[0]) || (text[0] == '.' && text.size() > 1 && isDigit(text[1])))
    return {Number, text.substr(0, endOfNumber(text))};
  const std::size_t end = std::ranges::find_if_not(text, isWordPart) - text.begin();
  const Token word{Word, text.substr(0, end)};
  const char after = end < text.size() ? text[end] : ' ';
  if (after == '"' && word.isAny("R u8R uR UR LR"))
    return {String, text.substr(0, endOfRawString(text, end))};
  if ((after == '"' || after == '\'') && (end == 0 || word.isAny("u8 u U L")))
    return {after == '"' ? String : Character, text.substr(0, endOfQuoted(text, end))};
  if (end != 0)
    return word;
  for (const std::size_t length : {3, 2})
    if (const Token mark{Mark, text.substr(0, length)};
        mark.isAny("<<= >>= ... ->* <=> :: -> .* ++ -- << >> <= >= == != && || += -= *= /= %= &= "
                   "|= ^="))
      return mark;
  return {Mark, text.substr(0, 1)};
}

std::string unquoted(std::string_view quoted) {
  std::string name;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    if (quoted[at] != '\\') {
      name += quoted[at];
    } else if (const char escaped = quoted[++at]; isDigit(escaped) && at + 2 < quoted.size()) {
      name +=
          static_cast<char>((escaped & 7) << 6 | (quoted[at + 1] & 7) << 3 | (quoted[at + 2] & 7));
      at += 2;
    } else {
      name += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
    }
  }
  return name;
}

std::size_t skipBlanksAndComments(std::string_view line, std::size_t at) {
  while (true) {
    at = std::min(line.find_first_not_of(blanks, at), line.size());
    const std::size_t end = line.substr(at).starts_with("/*") ? line.find("*/", at + 2) : none;
    if (end == none)
      return at;
    at = end + 2;
  }
}

std::string withoutControls(std::string text) {
  std::ranges::replace_if(text, [](char c) { return (c >= 0 && c < ' ') || c == 0x7f; }, ' ');
  return text;
}

std::string describe(const Token &at, std::string_view severity, std::string_view message) {
  std::string text = withoutControls(fmt::format("{}:{}:{}: {}: {}", at.file->name, at.line,
                                                 at.column, severity, message)) +
                     '\n';
  const std::string line = withoutControls(std::string(at.file->line(at.line)));
  if (at.column > line.size() || line.size() > maxQuotedBytes)
    return text;
  const auto width = std::count_if(line.begin(), line.begin() + at.column - 1,
                                   [](char c) { return !isContinuationByte(c); });
  return text + fmt::format("{:5} | {}\n      | {}^\n", at.line, line, std::string(width, ' '));
}

} // namespace

bool Token::isAny(std::string_view spellings) const {
  if (text.empty() || text.find(' ') != none)
    return false;
  for (std::size_t at = spellings.find(text); at != none; at = spellings.find(text, at + 1))
    if (const std::size_t end = at + text.size();
        (at == 0 || spellings[at - 1] == ' ') && (end == spellings.size() || spellings[end] == ' '))
      return true;
  return false;
}

std::string spell(const Token *first, const Token *end) {
  std::string text;
  for (const Token *token = first; token < end; ++token)
    text.append(token == first ? "" : " ").append(token->text);
  return text;
}

void fail(const Token &at, std::string message) { throw Fault{&at, std::move(message)}; }

Source::Source(std::string_view preprocessed, const FileReader &readFile)
    : preprocessed(preprocessed) {
  readMarker("# 1 \"<input>\"");
  for (std::string_view rest = preprocessed; !rest.empty();) {
    if (rest[0] == '#') {
      readMarker(takeLine(rest));
    } else if (isInSystemHeader) {
      takeLine(rest);
    } else {
      const std::size_t first = tokens.size();
      readLine(rest);
      restoreColumns(std::span(tokens).subspan(first), readFile);
    }
  }
  Token end = tokens.empty() ? Token{.file = file, .line = 1, .column = 1} : tokens.back();
  end.kind = Token::Kind::End;
  end.text = preprocessed.substr(preprocessed.size());
  tokens.insert(tokens.end(), lookAhead, end);
  pairBrackets();
}

/// # 12 "name" flags, or a #pragma.
void Source::readMarker(std::string_view line) {
  const std::size_t quote = line.find(" \"");
  const auto number =
      quote != none && quote > 2 ? parseInteger<unsigned>(line.substr(2, quote - 2)) : std::nullopt;
  if (!number) {
    ++lineNumber;
    return;
  }
  const std::size_t end = endOfQuoted(line, quote + 1);
  const std::string_view quoted = line.substr(quote + 1, end - quote - 1);
  file = &files.try_emplace(quoted, unquoted(quoted), std::string(quoted)).first->second;
  lineNumber = *number;
  isInSystemHeader = line.find('3', end) != none;
}

void Source::readLine(std::string_view &rest) {
  const char *const start = rest.data();
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size()));
    if (rest.empty() || rest[0] == '\n')
      break;
    Token &token = tokens.emplace_back(scan(rest));
    token.file = file;
    token.line = lineNumber;
    token.column = rest.data() - start + 1;
    lineNumber += std::ranges::count(token.text, '\n');
    rest.remove_prefix(token.text.size());
  }
  takeLine(rest);
  ++lineNumber;
}

/// The preprocessor keeps only a line's first column. Tokens are found in the written line from
/// both ends, and those between, which came from a macro, take the macro's column.
void Source::restoreColumns(std::span<Token> line, const FileReader &readFile) {
  if (line.empty())
    return;
  if (file->lines.empty()) {
    file->text = readFile(file->name).value_or("");
    std::string_view rest = withoutByteOrderMark(file->text);
    do
      file->lines.push_back(takeLine(rest));
    while (!rest.empty());
  }
  std::string_view written = file->line(line.front().line);
  if (written.empty())
    return;
  std::size_t at = std::min<std::size_t>(line.front().column - 1, written.size());
  for (; !line.empty(); line = line.subspan(1)) {
    at = skipBlanksAndComments(written, at);
    if (!written.substr(at).starts_with(line.front().text))
      break;
    line.front().column = at + 1;
    at += line.front().text.size();
  }
  written = written.substr(0, written.find("//", at));
  for (; !line.empty(); line = line.first(line.size() - 1)) {
    written = written.substr(0, written.find_last_not_of(blanks) + 1);
    if (!written.ends_with(line.back().text) || written.size() <= at + line.back().text.size())
      break;
    written.remove_suffix(line.back().text.size());
    line.back().column = written.size() + 1;
  }
  for (Token &token : line)
    token.column = at + 1;
}

void Source::pairBrackets() {
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  std::vector<Token *> open;
  for (Token &token : tokens) {
    if (token.kind != Token::Kind::Mark)
      continue;
    if (openers.find(token.text) != none && token.text.size() == 1)
      open.push_back(&token);
    // A brace ends whatever was left open inside it, so that one fault stays in its function.
    while (token.is("}") && !open.empty() && !open.back()->is("{"))
      open.pop_back();
    if (!open.empty() && token.text[0] == closers[openers.find(open.back()->text)]) {
      open.back()->closer = &token;
      open.pop_back();
    }
  }
}

void Source::warn(const Token &at, std::string_view message) {
  if (++warningCount <= maxMessages)
    warningText += describe(at, "warning", message);
}

void Source::report(const Fault &fault) {
  if (!fault.message.empty() && ++errorCount <= maxMessages)
    errorText += describe(*fault.at, "error", fault.message);
}

void Source::requireNoErrors() const {
  if (errorCount != 0)
    throw Error(Error::Kind::User, errorText.substr(0, errorText.size() - 1));
}

} // namespace heddle::brook

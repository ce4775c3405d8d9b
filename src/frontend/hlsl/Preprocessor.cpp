// Packaged preprocessors give text, without columns, and know neither the paths of Windows nor the
// pastes that make no token, which old shaders rely on.

#include "frontend/hlsl/Preprocessor.h"

#include "support/Characters.h"
#include "support/File.h"
#include "support/Text.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

namespace heddle::hlsl {
namespace {

namespace fs = std::filesystem;
using Tokens = std::vector<Token>;

constexpr std::size_t maxBytes = 16 << 20;
constexpr std::size_t maxTokens = 4 << 20;
constexpr std::size_t maxIncludeDepth = 64;

/// The file that Windows would open: each part of the path may be in another letter case.
fs::path findIgnoringCase(fs::path found, const fs::path &relative) {
  for (const fs::path &part : relative) {
    fs::path next = found / part;
    std::error_code error;
    if (!fs::exists(next, error))
      for (fs::directory_iterator entry(found.empty() ? "." : found, error), end;
           !error && entry != end; entry.increment(error))
        if (equalsIgnoringCase(entry->path().filename().native(), part.native()))
          next = found / entry->path().filename();
    found = std::move(next);
  }
  return found;
}

class Preprocessor {
public:
  Preprocessor(const Options &options, Diagnostics &diagnostics, Source &source)
      : options(options), diagnostics(diagnostics), source(source),
        isRowMajor(options.language == Language::Cg) {}

  void run(const std::string &file, std::string text);

private:
  struct Macro {
    std::vector<std::string_view> parameters;
    Tokens body;
    bool isFunction = false;
    bool isVariadic = false;
    bool isExpanding = false;
  };
  struct Conditional {
    Location at;
    bool isActive;
    bool isDone; ///< No later branch may be taken.
    bool hasElse = false;
  };
  struct OpenFile {
    fs::path path;
    Tokens tokens;
    std::uint32_t shownFile; ///< This and the shift are what `#line` changes.
    std::uint32_t lineShift = 0;
    std::size_t next = 0;
    std::vector<Conditional> conditionals{};

    const Token &take() {
      Token &token = tokens[next++];
      token.at = {shownFile, token.at.line + lineShift, token.at.column};
      return token;
    }
  };
  /// Tokens that are read before the rest of the file.
  struct Expansion {
    Tokens tokens;
    std::shared_ptr<Macro> macro{};
    bool isSealed = false; ///< Nothing after it may be read.
    std::size_t next = 0;
  };

  std::string_view keep(std::string text) { return source.texts.emplace_back(std::move(text)); }
  void count(std::size_t more, Location at);
  void open(const fs::path &path, std::string text, Location at);
  void append(Token token);

  Token readFromFile();
  Token read();
  Token readExpanded();
  Tokens expandAll(Tokens tokens, Location at);
  std::vector<Tokens> readArguments(const Macro &macro, const Token &name);
  Tokens substitute(const Macro &macro, const std::vector<Tokens> &arguments, const Token &name);
  Token stringify(const Tokens &tokens);
  void paste(Tokens &result, const Tokens &right, Location at);

  void directive(const Token &name, std::span<const Token> rest);
  bool conditional(const Token &name, std::span<const Token> rest);
  bool test(const Token &name, std::span<const Token> rest);
  void define(std::span<const Token> line, Location at);
  void include(std::span<const Token> rest, Location at);
  void renumber(std::span<const Token> rest, Location at);

  const Options &options;
  Diagnostics &diagnostics;
  Source &source;
  std::unordered_map<std::string_view, std::shared_ptr<Macro>> macros;
  std::deque<OpenFile> files;
  std::vector<Expansion> expansions;
  std::set<fs::path> includedOnce;
  std::set<fs::path> includedSoFar;
  std::size_t bytes = 0;
  std::size_t tokenCount = 0;
  unsigned depth = 0;
  bool isRowMajor;
};

std::string spell(std::span<const Token> tokens) {
  std::string text;
  for (const Token &token : tokens)
    text.append(token.followsSpace && !text.empty() ? " " : "").append(token.text);
  return text;
}

void Preprocessor::count(std::size_t more, Location at) {
  tokenCount += more;
  if (tokenCount > maxTokens || bytes > maxBytes)
    diagnostics.stop(at, fmt::format("the source grows past the limit of {} MiB or {} tokens",
                                     maxBytes >> 20, maxTokens));
}

void Preprocessor::open(const fs::path &path, std::string text, Location at) {
  const std::uint32_t file = diagnostics.addFile(path);
  bytes += text.size();
  count(64, at);
  text = decode(text);
  files.push_back({path, lex(keep(std::move(text)), file, diagnostics), file});
  count(files.back().tokens.size(), at);
}

void Preprocessor::run(const std::string &file, std::string text) {
  open(file, std::move(text), {});
  std::vector<std::string> given = options.macros;
  if (options.language == Language::Cg)
    given.insert(given.begin(), {"__CGC__", "__CGC_VERSION__=3100"});
  for (std::string &macro : given) {
    if (macro.starts_with('-')) {
      macros.erase(macro.substr(1));
      continue;
    }
    if (const std::size_t sign = macro.find('='); sign != std::string::npos)
      macro[sign] = ' ';
    else
      macro += " 1";
    define(lex(keep(macro), 0, diagnostics), {});
  }
  for (Token token = readExpanded(); token.kind != Token::Kind::End; token = readExpanded())
    append(token);
  source.tokens.push_back({.at = source.tokens.empty() ? Location() : source.tokens.back().at});
}

void Preprocessor::append(Token token) {
  Tokens &tokens = source.tokens;
  if (token.isName() && tokens.size() > 1 && tokens.back() == "::" && tokens.end()[-2].isName()) {
    tokens.pop_back();
    tokens.back().text = keep(fmt::format("{}::{}", tokens.back().text, token.text));
    bytes += tokens.back().text.size();
    count(0, token.at);
    return;
  }
  token.isRowMajor = isRowMajor;
  tokens.push_back(token);
}

Token Preprocessor::readFromFile() {
  while (!files.empty()) {
    OpenFile &file = files.back();
    if (file.next == file.tokens.size()) {
      if (!file.conditionals.empty())
        diagnostics.error(file.conditionals.back().at, "this condition has no #endif");
      files.pop_back();
      continue;
    }
    const Token &token = file.take();
    const bool isActive = file.conditionals.empty() || file.conditionals.back().isActive;
    if (!token.startsLine || token != "#") {
      if (isActive)
        return token;
      continue;
    }
    const std::size_t start = file.next;
    while (file.next < file.tokens.size() && !file.tokens[file.next].startsLine)
      file.take();
    const auto line = std::span(file.tokens).subspan(start, file.next - start);
    if (!line.empty() && !conditional(line[0], line.subspan(1)) && isActive)
      directive(line[0], line.subspan(1));
  }
  return {};
}

Token Preprocessor::read() {
  while (!expansions.empty()) {
    Expansion &top = expansions.back();
    if (top.next < top.tokens.size())
      return top.tokens[top.next++];
    if (top.isSealed)
      return {};
    if (top.macro)
      top.macro->isExpanding = false;
    expansions.pop_back();
  }
  return readFromFile();
}

Token Preprocessor::readExpanded() {
  for (;;) {
    Token token = read();
    if (!token.isName() || token.isSpent)
      return token;
    if (token == "__LINE__")
      return {keep(std::to_string(token.at.line)), token.at, Token::Kind::Number};
    if (token == "__FILE__")
      return {keep('"' + diagnostics.fileName(token.at.file) + '"'), token.at, Token::Kind::String};
    const auto found = macros.find(token.text);
    if (found == macros.end())
      return token;
    const std::shared_ptr<Macro> macro = found->second;
    if (macro->isExpanding) {
      token.isSpent = true;
      return token;
    }
    std::vector<Tokens> arguments;
    if (macro->isFunction) {
      if (const Token next = read(); next != "(") {
        if (next.kind != Token::Kind::End)
          expansions.push_back({{next}});
        return token;
      }
      arguments = readArguments(*macro, token);
    }
    expansions.push_back({substitute(*macro, arguments, token), macro});
    macro->isExpanding = true;
  }
}

Tokens Preprocessor::expandAll(Tokens tokens, Location at) {
  const Nesting nesting(depth, 200, diagnostics, at);
  count(tokens.size(), at);
  expansions.push_back({.tokens = std::move(tokens), .isSealed = true});
  Tokens result;
  for (Token token = readExpanded(); token.kind != Token::Kind::End; token = readExpanded())
    result.push_back(token);
  expansions.pop_back();
  return result;
}

std::vector<Tokens> Preprocessor::readArguments(const Macro &macro, const Token &name) {
  const std::size_t wanted = macro.parameters.size();
  std::vector<Tokens> arguments(1);
  for (int level = 0;;) {
    const Token token = read();
    if (token.kind == Token::Kind::End)
      diagnostics.stop(name.at, fmt::format("the arguments of '{}' have no ')'", name.text));
    level += (token == "(") - (token == ")");
    if (level < 0)
      break;
    if (level == 0 && token == "," && (!macro.isVariadic || arguments.size() < wanted))
      arguments.emplace_back();
    else
      arguments.back().push_back(token);
  }
  const std::size_t given = wanted == 0 && arguments[0].empty() ? 0 : arguments.size();
  if (given != wanted && (!macro.isVariadic || given + 1 != wanted))
    diagnostics.error(name.at, "the macro '{}' takes {} arguments, not {}", name.text, wanted,
                      given);
  arguments.resize(wanted);
  return arguments;
}

Token Preprocessor::stringify(const Tokens &tokens) {
  std::string text = "\"";
  for (const char c : spell(tokens))
    text.append(c == '"' || c == '\\' ? "\\" : "") += c;
  bytes += text.size();
  return {.text = keep(text + '"'), .kind = Token::Kind::String};
}

void Preprocessor::paste(Tokens &result, const Tokens &right, Location at) {
  if (right.empty())
    return;
  const std::string text = fmt::format("{}{}", result.back().text, right[0].text);
  bytes += text.size();
  count(0, at);
  const Tokens joined = text == "/*" ? Tokens() : lex(keep(text), at.file, diagnostics);
  const bool isOne = joined.size() == 1;
  if (isOne)
    result.back() = joined[0];
  result.insert(result.end(), right.begin() + isOne, right.end());
}

Tokens Preprocessor::substitute(const Macro &macro, const std::vector<Tokens> &arguments,
                                const Token &name) {
  const auto argumentOf = [&](const Token &token) -> const Tokens * {
    const auto found = std::ranges::find(macro.parameters, token.text);
    return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
  };
  const Tokens &body = macro.body;
  Tokens result;
  bool leftIsEmpty = true;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const bool pastes = body[i] == "##" && i + 1 < body.size();
    i += pastes;
    const bool hasNext = i + 1 < body.size();
    Tokens piece;
    if (const Tokens *argument = argumentOf(body[i]))
      piece =
          pastes || (hasNext && body[i + 1] == "##") ? *argument : expandAll(*argument, name.at);
    else if (body[i] == "#" && hasNext && argumentOf(body[i + 1]))
      piece = {stringify(*argumentOf(body[++i]))};
    else
      piece = {body[i]};
    count(piece.size() + 1, name.at);
    // Arguments keep their own places.
    if (!argumentOf(body[i]) || (piece.size() == 1 && piece[0].at.line == 0))
      piece[0].at = name.at;
    if (pastes && !leftIsEmpty) {
      paste(result, piece, name.at);
      result.back().at = name.at;
    } else {
      result.insert(result.end(), piece.begin(), piece.end());
      leftIsEmpty = piece.empty();
    }
  }
  if (!result.empty())
    result[0].followsSpace = name.followsSpace;
  return result;
}

bool Preprocessor::test(const Token &name, std::span<const Token> rest) {
  if (name == "ifdef" || name == "ifndef") {
    if (rest.empty() || !rest[0].isName())
      diagnostics.error(name.at, "#{} needs a macro's name", name.text);
    return !rest.empty() && macros.contains(rest[0].text) == (name == "ifdef");
  }
  Tokens tokens;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const bool isBracketed = i + 3 < rest.size() && rest[i + 1] == "(" && rest[i + 3] == ")";
    if (rest[i] == "defined" && i + 1 < rest.size()) {
      const bool isDefined = macros.contains(rest[i + 1 + isBracketed].text);
      tokens.push_back({isDefined ? "1" : "0", name.at, Token::Kind::Number});
      i += isBracketed ? 3 : 1;
    } else {
      tokens.push_back(rest[i]);
    }
  }
  return evaluateCondition(expandAll(std::move(tokens), name.at), name.at, diagnostics);
}

bool Preprocessor::conditional(const Token &name, std::span<const Token> rest) {
  std::vector<Conditional> &open = files.back().conditionals;
  if (name == "if" || name == "ifdef" || name == "ifndef") {
    const bool isSkipped = !open.empty() && !open.back().isActive;
    const bool isTaken = !isSkipped && test(name, rest);
    open.push_back({name.at, isTaken, isTaken || isSkipped});
    return true;
  }
  if (name != "elif" && name != "else" && name != "endif")
    return false;
  if (open.empty()) {
    diagnostics.error(name.at, "#{} without #if", name.text);
  } else if (name == "endif") {
    open.pop_back();
  } else {
    Conditional &last = open.back();
    if (std::exchange(last.hasElse, name == "else"))
      diagnostics.error(name.at, "#{} after #else", name.text);
    last.isActive = !last.isDone && (name == "else" || test(name, rest));
    last.isDone |= last.isActive;
  }
  return true;
}

void Preprocessor::define(std::span<const Token> line, Location at) {
  if (line.empty() || !line[0].isName())
    return diagnostics.error(at, "a macro needs a name");
  auto macro = std::make_shared<Macro>();
  std::size_t i = 1;
  macro->isFunction = line.size() > 1 && line[1] == "(" && !line[1].followsSpace;
  if (macro->isFunction) {
    for (++i; i < line.size() && line[i] != ")"; ++i) {
      macro->isVariadic |= line[i] == "...";
      if (line[i].isName() || line[i] == "...")
        macro->parameters.push_back(line[i].isName() ? line[i].text : "__VA_ARGS__");
      else if (line[i] != ",")
        break;
    }
    if (i == line.size() || line[i++] != ")")
      return diagnostics.error(at, "expected ')' after the parameters of '{}'", line[0].text);
  }
  macro->body.assign(line.begin() + i, line.end());
  macros[line[0].text] = std::move(macro);
}

void Preprocessor::include(std::span<const Token> rest, Location at) {
  Tokens tokens(rest.begin(), rest.end());
  if (!tokens.empty() && tokens[0].isName())
    tokens = expandAll(std::move(tokens), at);
  const std::string spelled = spell(tokens);
  const std::size_t end = spelled.find(spelled.starts_with('<') ? '>' : '"', 1);
  if (end == std::string::npos || (spelled[0] != '<' && spelled[0] != '"'))
    return diagnostics.error(at, "#include needs \"FILE\" or <FILE>");
  if (files.size() > maxIncludeDepth)
    diagnostics.stop(at, fmt::format("includes are nested more than {} deep", maxIncludeDepth));
  std::string name = spelled.substr(1, end - 1);
  std::ranges::replace(name, '\\', '/');

  // As on Windows, the folder of each file that is open is searched, innermost first.
  std::vector<fs::path> folders;
  for (const OpenFile &file : files)
    folders.insert(folders.begin(), file.path.parent_path());
  folders.insert(folders.end(), options.includeFolders.begin(), options.includeFolders.end());
  for (const fs::path &folder : folders) {
    const fs::path path = options.readInclude ? folder / name : findIgnoringCase(folder, name);
    std::error_code error;
    std::optional<std::string> text;
    if (options.readInclude)
      text = options.readInclude(path);
    else if (fs::is_regular_file(path, error))
      text = fs::file_size(path, error) > maxBytes ? std::string(maxBytes + 1, ' ')
                                                   : tryReadFile(path);
    if (!text)
      continue;
    if (options.joinsFiles && files.size() == 1)
      includedOnce.merge(includedSoFar);
    includedSoFar.insert(path.lexically_normal());
    if (!includedOnce.contains(path.lexically_normal()))
      open(path, std::move(*text), at);
    return;
  }
  diagnostics.stop(at, fmt::format("cannot find the file '{}' to include", name));
}

void Preprocessor::renumber(std::span<const Token> rest, Location at) {
  const Tokens tokens = expandAll({rest.begin(), rest.end()}, at);
  const auto line = tokens.empty() ? std::nullopt : parseInteger<std::uint32_t>(tokens[0].text);
  if (!line)
    return diagnostics.error(at, "#line needs a number");
  const bool hasName = tokens.size() > 1 && tokens[1].kind == Token::Kind::String;
  const std::uint32_t file = hasName ? diagnostics.addFile(readString(tokens[1].text)) : at.file;
  files.back().shownFile = file;
  files.back().lineShift += *line - at.line - 1;
}

void Preprocessor::directive(const Token &name, std::span<const Token> rest) {
  if (name == "define") {
    define(rest, name.at);
  } else if (name == "undef" && !rest.empty()) {
    macros.erase(rest[0].text);
  } else if (name == "include") {
    include(rest, name.at);
  } else if (name == "line") {
    renumber(rest, name.at);
  } else if (name == "error") {
    diagnostics.error(name.at, "#error {}", spell(rest));
  } else if (name == "warning") {
    diagnostics.warn(name.at, "#warning {}", spell(rest));
  } else if (name != "pragma") {
    diagnostics.error(name.at, "the directive '#{}' is unknown", name.text);
  } else if (!rest.empty() && rest[0] == "once") {
    includedOnce.insert(files.back().path.lexically_normal());
  } else if (rest.size() > 2 && rest[0] == "pack_matrix") {
    isRowMajor = rest[2] == "row_major";
  }
}

} // namespace

void preprocess(const std::string &file, std::string text, const Options &options,
                Diagnostics &diagnostics, Source &source) {
  Preprocessor(options, diagnostics, source).run(file, std::move(text));
}

} // namespace heddle::hlsl

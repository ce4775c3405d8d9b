#include "cc/Dialect.h"

#include "cc/Diagnostics.h"
#include "support/File.h"
#include "support/Installation.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>
#include <regex>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view lineEnds = "\r\n";
/// clang stops at twenty errors, so a source may need several rounds.
constexpr unsigned maxRounds = 32;
/// std::regex recurses on each character.
constexpr std::size_t longestDiagnostic = 2000;

struct Diagnostic {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string message;
};

/// An error, and the notes that follow it.
using Complaint = std::vector<Diagnostic>;

std::vector<Complaint> readComplaints(std::string_view output) {
  static const std::regex form(R"((\S.*?):(\d+):(\d+): (error|warning|note): (.*))");
  std::vector<Complaint> complaints;
  bool inError = false;
  for (const std::string &line : split(withoutColours(output), "\n")) {
    std::smatch parts;
    if (line.size() > longestDiagnostic || !std::regex_match(line, parts, form))
      continue;
    if (parts[4] == "error")
      complaints.emplace_back();
    inError = parts[4] == "error" || (inError && parts[4] == "note");
    if (std::error_code ignored; inError)
      complaints.back().push_back({fs::weakly_canonical(parts.str(1), ignored),
                                   parseInteger<unsigned>(parts.str(2)).value_or(0),
                                   parseInteger<unsigned>(parts.str(3)).value_or(0), parts[5]});
  }
  return complaints;
}

/// Replaces `length` characters at `offset`.
struct Edit {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  bool operator>(const Edit &other) const {
    return std::tie(offset, length, text) > std::tie(other.offset, other.length, other.text);
  }
};

bool isWordCharacter(char next) {
  return std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_';
}

int nesting(char next, char deeper, char shallower) {
  return static_cast<int>(next == deeper) - static_cast<int>(next == shallower);
}

std::string_view trimEnd(std::string_view text) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::size_t lineStart(std::string_view text, std::size_t at) {
  return text.substr(0, at).find_last_of(lineEnds) + 1;
}

std::size_t statementStart(std::string_view text, std::size_t at) {
  return text.substr(0, at).find_last_of(";{}") + 1;
}

/// Whether the text at `at` follows a `//` on its line.
bool isInComment(std::string_view text, std::size_t at) {
  return text.substr(0, at).find("//", lineStart(text, at)) != nowhere;
}

/// After `#line`, clang's line numbers are not the file's.
bool renumbersLines(std::string_view text) {
  static const std::regex directive(R"(^\s*#\s*(line\b|\d))");
  return std::ranges::any_of(split(text, lineEnds), [](const std::string &line) {
    return line.find('#') != nowhere &&
           std::regex_search(line.substr(0, longestDiagnostic), directive);
  });
}

/// Where `Class<T>::~name` begins, given where `~name` does; nowhere if its brackets do not pair.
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

/// `kernel << <grid, block >> > (...)`, as formatters for C++ leave a launch.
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

/// `%laneid` for `%%laneid`, in the whole of the asm statement at `at`.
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
    else if (inString && text[at] == '%' && isWordCharacter(next) &&
             std::isdigit(static_cast<unsigned char>(next)) == 0)
      edits.push_back({at, 0, "%"});
  }
  return edits;
}

/// `"r"(a) "l"(b)`: operands of an asm statement with no comma between them, where `at` is the
/// second.
std::vector<Edit> separateOperands(std::string_view text, std::size_t at) {
  static const std::regex operand(R"(^"[=+]?\w"\s*\()");
  if (trimEnd(text.substr(0, at)).ends_with(')') &&
      std::regex_search(std::string(text.substr(at, longestDiagnostic)), operand))
    return {{at, 0, ","}};
  return {};
}

/// `#define UNROLL #pragma unroll`, where `at` is the second `#`.
std::vector<Edit> quotePragma(std::string_view text, std::size_t at) {
  static const std::regex directive(R"(^#\s*pragma\s+([\w\s()]*[\w)]))");
  const std::string rest(
      text.substr(at, std::min(text.find_first_of(lineEnds, at) - at, longestDiagnostic)));
  if (std::smatch parts; std::regex_search(rest, parts, directive))
    return {{at, parts.str(0).size(), fmt::format("__HEDDLE_PRAGMA({})", parts.str(1))}};
  return {};
}

/// `#pragma unroll COUNT` with a count that clang cannot use, or after another such line. clang
/// ignores whatever follows `region`.
std::vector<Edit> dropUnrollHere(std::string_view text, std::size_t at) {
  static const std::regex directive(R"(^\s*#\s*pragma\s+(unroll)\b)");
  const std::size_t start = lineStart(text, at);
  const std::string line(
      text.substr(start, std::min(text.find_first_of(lineEnds, at) - start, longestDiagnostic)));
  if (std::smatch parts; std::regex_search(line, parts, directive))
    return {{start + parts.position(1), parts.str(1).size(), "region"}};
  return {};
}

/// `#pragma unroll` before a statement that is no loop.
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

/// `kernel<<<{x, y}, block>>>(...)`.
std::vector<Edit> nameShape(std::string_view text, std::size_t at) {
  const std::string_view before = trimEnd(text.substr(0, at));
  const std::size_t launch = before.rfind("<<<");
  if (text[at] != '{' || launch == nowhere || before.find(">>>", launch) != nowhere ||
      !(before.ends_with("<<<") || before.ends_with(',')))
    return {};
  return {{at, 0, "dim3"}};
}

/// Blanks a word of the declaration at `at` that nvcc ignores.
std::vector<Edit> dropWord(std::string_view text, std::size_t at, std::string_view word) {
  const std::size_t found = text.rfind(word, at);
  if (found == nowhere || found < statementStart(text, at) || isInComment(text, found))
    return {};
  return {{found, word.size(), std::string(word.size(), ' ')}};
}

/// `T __restrict__ *p` among the parameters of the template whose name is at `at`.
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

/// `__device__ __shared__` inside a function, where the first word adds nothing.
std::vector<Edit> dropDeviceFromShared(std::string_view text, std::size_t at) {
  constexpr std::string_view word = "__device__";
  std::string_view statement = text.substr(0, text.find(';', at)).substr(statementStart(text, at));
  if (!text.substr(at).starts_with(word) || statement.find("__shared__") == nowhere)
    return {};
  return {{at, word.size(), std::string(word.size(), ' ')}};
}

/// `__shared__ T name[N];` where T has a constructor, which nvcc never runs. The declaration is
/// left to state the type, and a macro of host_defines.h declares the name.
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

/// The flag that mends a fault which no edit would; or nothing.
std::string_view flagFor(const Complaint &complaint) {
  static const std::regex removedFromCccl(
      "no .* named '(unary_function|binary_function|identity|Sum|Max|Min|Equality|Inequality|"
      "Difference|Division|(Counting|Constant|Transform)InputIterator)' in namespace "
      "'(thrust|cub)'.*");
  const std::string &message = complaint.front().message;
  // CUDA 12 has no `texture` and `surface` templates, so its programs may use those names.
  if ((message.starts_with("redefinition of") || message.ends_with("is ambiguous")) &&
      std::ranges::any_of(complaint, [](const Diagnostic &note) {
        return note.file.ends_with("heddle/image_references.h");
      }))
    return "-D__HEDDLE_NO_IMAGE_REFERENCES";
  // CUDA 12's Thrust and CUB are CCCL 2, which takes older C++ and has more names.
  if (message.find(" requires at least C++") != nowhere &&
      complaint.front().file.starts_with(installation::cudaHome().native()))
    return "-std=c++17";
  if (std::regex_match(message, removedFromCccl))
    return "-D__HEDDLE_CCCL2_NAMES";
  return {};
}

/// The edits that one run of clang calls for.
class Round {
public:
  explicit Round(std::map<std::string, std::string> &copies) : copies(copies) {}

  void consider(const Complaint &complaint);
  bool apply();

private:
  struct Spot {
    std::string text; ///< Of the whole file.
    std::size_t offset;
  };

  [[nodiscard]] std::optional<Spot> find(const Diagnostic &place) const;
  /// `rule` takes a file's text and the diagnostic's offset in it, and returns edits.
  template <typename Rule>
  void edit(const Diagnostic &place, const Rule &rule);
  void addSpace(const Diagnostic &declaration, std::string_view has, std::string_view needs);
  void mergeSpaces(const Complaint &complaint);
  void matchMember(const Complaint &complaint);
  void matchTemplate(const Complaint &complaint);
  [[nodiscard]] bool says(const Diagnostic &declaration, std::string_view space) const;

  std::map<std::string, std::string> &copies;
  std::map<std::string, std::set<Edit, std::greater<>>> edits;
};

std::optional<Round::Spot> Round::find(const Diagnostic &place) const {
  // `#line` can name anything, a pipe too, and clang's option ends a name at a semicolon.
  std::error_code absent;
  if (place.line == 0 || place.column == 0 || !fs::is_regular_file(place.file, absent) ||
      place.file.find(';') != nowhere || place.file.starts_with(installation::cudaHome().native()))
    return std::nullopt;
  auto copy = copies.find(place.file);
  std::optional<std::string> text = copy != copies.end() ? copy->second : tryReadFile(place.file);
  if (!text || renumbersLines(*text))
    return std::nullopt;
  std::size_t start = 0;
  for (unsigned line = 1; line < place.line; ++line) {
    std::size_t end = text->find_first_of(lineEnds, start);
    if (end == nowhere)
      return std::nullopt;
    start = end + (text->compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  std::size_t offset = start + place.column - 1;
  if (offset >= std::min(text->size(), text->find_first_of(lineEnds, start)))
    return std::nullopt;
  return Spot{std::move(*text), offset};
}

template <typename Rule>
void Round::edit(const Diagnostic &place, const Rule &rule) {
  if (std::optional<Spot> spot = find(place))
    for (const Edit &found : rule(spot->text, spot->offset)) {
      copies.try_emplace(place.file, spot->text);
      edits[place.file].insert(found);
    }
}

void Round::addSpace(const Diagnostic &declaration, std::string_view has, std::string_view needs) {
  if (has != needs)
    edit(declaration, [&](std::string_view text, std::size_t name) {
      std::vector<Edit> added;
      if (std::size_t start = qualifiedNameStart(text, name); start != nowhere)
        added.push_back({start, 0, fmt::format(" {} ", needs)});
      return added;
    });
}

/// nvcc gives a function the execution spaces of all its declarations. To clang they are overloads.
void Round::mergeSpaces(const Complaint &complaint) {
  static const std::regex form("(__.*__) function '.*' cannot overload (__.*__) function '.*'");
  std::smatch spaces;
  if (complaint.size() != 2 || !std::regex_match(complaint[0].message, spaces, form))
    return;
  bool isKernel = spaces[1] == "__global__" || spaces[2] == "__global__";
  if (isKernel && spaces[1] != "__host__" && spaces[2] != "__host__")
    return;
  std::string_view merged = isKernel ? "__global__" : "__host__ __device__";
  addSpace(complaint[0], spaces.str(1), merged);
  addSpace(complaint[1], spaces.str(2), merged);
}

bool Round::says(const Diagnostic &declaration, std::string_view space) const {
  std::optional<Spot> spot = find(declaration);
  return spot && spot->text.find(space, statementStart(spot->text, spot->offset)) < spot->offset;
}

/// A member that is `__device__` in its class, and whose definition does not say so again.
void Round::matchMember(const Complaint &complaint) {
  for (const Diagnostic &note : complaint)
    if (note.message == "member declaration nearly matches" && says(note, "__device__") &&
        !says(complaint[0], "__device__"))
      addSpace(complaint[0], "", "__device__");
}

/// An explicit instantiation or specialisation that does not repeat its template's spaces.
void Round::matchTemplate(const Complaint &complaint) {
  const auto note = std::ranges::find_if(complaint, [](const Diagnostic &candidate) {
    return candidate.message.ends_with("target attributes do not match");
  });
  if (note == complaint.end())
    return;
  for (std::string_view space : {"__global__", "__device__", "__host__"})
    if (says(*note, space) && !says(complaint[0], space))
      addSpace(complaint[0], "", space);
}

void Round::consider(const Complaint &complaint) {
  const Diagnostic &error = complaint.front();
  auto drop = [&](std::string_view word) {
    edit(error, [&](std::string_view text, std::size_t at) { return dropWord(text, at, word); });
  };
  edit(error, dropUnrollHere);
  for (const Diagnostic &note : complaint)
    if (note.message.find("]: restrict requires a pointer") != nowhere)
      edit(note, dropRestrictFromPointees);
  if (error.message == "expected expression") {
    edit(error, joinChevrons);
    edit(error, nameShape);
    edit(complaint.back(), quotePragma);
  } else if (error.message.starts_with("invalid % escape")) {
    edit(complaint.back(), escapeRegisters);
  } else if (error.message == "expected ')'") {
    edit(error, separateOperands);
  } else if (error.message.ends_with("to follow '#pragma unroll'")) {
    edit(error, dropUnroll);
  } else if (error.message.ends_with("are not allowed on non-static local variables")) {
    edit(error, dropDeviceFromShared);
  } else if (error.message == "initialization is not supported for __shared__ variables") {
    edit(error, leaveUnconstructed);
  } else if (error.message.starts_with("restrict requires a pointer")) {
    drop("__restrict__");
  } else if (error.message.starts_with("__shared__ variable") &&
             error.message.ends_with("cannot be 'extern'")) {
    drop("extern");
  } else if (error.message.starts_with("out-of-line definition of")) {
    matchMember(complaint);
  } else {
    mergeSpaces(complaint);
    matchTemplate(complaint);
  }
}

bool Round::apply() {
  // From the end of each file, so that the offsets still to come stay right.
  for (const auto &[file, list] : edits) {
    std::size_t untouched = nowhere;
    for (const Edit &next : list) {
      if (next.offset + next.length > untouched)
        continue;
      copies[file].replace(next.offset, next.length, next.text);
      untouched = next.offset;
    }
  }
  return !edits.empty();
}

} // namespace

bool DialectTranslator::translate(std::string_view diagnostics) {
  if (++rounds > maxRounds)
    return false;
  Round round(copies);
  std::string errors;
  for (const Complaint &complaint : readComplaints(diagnostics)) {
    if (const std::string_view flag = flagFor(complaint);
        !flag.empty() && mendingFlags.emplace(flag).second)
      return true;
    round.consider(complaint);
    const Diagnostic &error = complaint.front();
    errors += fmt::format("{}:{}:{}\n", error.file, error.line, error.message);
  }
  // Edits that mended nothing would be made again and again.
  return std::exchange(lastErrors, errors) != errors && round.apply();
}

Words DialectTranslator::writeCopies(const fs::path &folder) const {
  Words flags(mendingFlags.begin(), mendingFlags.end());
  for (const auto &[file, text] : copies) {
    std::string copy = folder / fmt::format("translated-{}", flags.size());
    writeFile(copy, text);
    flags.insert(flags.end(),
                 {"-Xclang", "-remap-file", "-Xclang", fmt::format("{};{}", file, copy)});
  }
  return flags;
}

} // namespace heddle::cc

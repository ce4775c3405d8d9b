#include "cc/Dialect.h"

#include "cc/Diagnostics.h"
#include "cc/DialectEdits.h"
#include "support/File.h"
#include "support/Installation.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <set>
#include <utility>
#include <vector>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

/// clang stops at twenty errors, so a source may need several rounds.
constexpr unsigned maxRounds = 32;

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
    if (line.size() > longestMatched || !std::regex_match(line, parts, form))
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

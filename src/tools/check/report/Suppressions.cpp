#include "tools/check/report/Suppressions.h"

#include "support/Encoding.h"
#include "support/Error.h"
#include "support/File.h"
#include "support/Text.h"
#include "tools/common/Glob.h"
#include "tools/common/Printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace heddle::check {
namespace {

using Entry = Suppressions::Entry;

constexpr std::string_view formatName = "heddle-suppressions";
constexpr unsigned formatVersion = 1;
constexpr std::size_t maxFileBytes = std::size_t{4} << 20;

enum Field : std::uint8_t { KindField, Kernel, Object, File, Function, Line };
constexpr std::array<std::string_view, Suppressions::fieldCount> fieldNames{
    "kind", "kernel", "object", "file", "function", "line"};

struct Word {
  std::string text; ///< Without its quotes, and with its backslashes.
  SourcePlace place;
};

/// The words before any comment.
std::vector<Word> wordsOf(std::string_view line, SourcePlace place) {
  std::vector<Word> words;
  bool isInWord = false;
  bool isQuoted = false;
  for (std::size_t at = 0; at < line.size() && (isInWord || line[at] != '#'); ++at) {
    const char character = line[at];
    if (!isQuoted && (character == ' ' || character == '\t')) {
      isInWord = false;
      continue;
    }
    place.column = at + 1;
    if (!std::exchange(isInWord, true))
      words.push_back({"", place});
    if (character == '"') {
      isQuoted = !isQuoted;
      continue;
    }
    words.back().text += character;
    if (character == '\\') {
      if (++at == line.size())
        userError("nothing follows this backslash", place);
      words.back().text += line[at];
    }
  }
  if (isQuoted)
    userError("a quotation mark is not closed", words.back().place);
  return words;
}

void requireHeading(const std::vector<Word> &words) {
  const bool isHeading = words.size() == 2 && words[0].text == formatName;
  const std::optional version = isHeading ? parseInteger<unsigned>(words[1].text) : std::nullopt;
  if (!version)
    userError(fmt::format("a file of suppressions begins with '{} {}'", formatName, formatVersion),
              words[0].place);
  if (version != formatVersion)
    unsupported(fmt::format("version {} of the format of suppressions", *version),
                fmt::format("this release of Heddle reads version {}", formatVersion),
                words[1].place);
}

void requireKind(const std::string &glob, const SourcePlace &place) {
  std::vector<std::string_view> names;
  for (const KindText &kind : kindTexts())
    names.push_back(kind.name);
  if (std::ranges::none_of(names, [&](std::string_view name) { return matchesGlob(glob, name); }))
    userError(fmt::format("'{}' is not one of {}", printable(glob), fmt::join(names, ", ")), place);
}

Entry entryOf(const std::vector<Word> &words) {
  Entry entry;
  for (const auto &[text, place] : words) {
    const std::size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const auto *field = std::ranges::find(fieldNames, name);
    if (equals == std::string::npos || field == fieldNames.end())
      userError(fmt::format("'{}' is not FIELD=GLOB, where FIELD is one of {}", printable(text),
                            fmt::join(fieldNames, ", ")),
                place);
    std::string &glob = entry.at(field - fieldNames.begin());
    if (!glob.empty())
      userError(fmt::format("'{}' is given twice; each line is one entry", name), place);
    glob = text.substr(equals + 1);
    if (glob.empty())
      userError(fmt::format("'{}' has no value", name), place);
    if (name == fieldNames[KindField])
      requireKind(glob, place);
    if (name == fieldNames[Line] && parseInteger<unsigned>(glob).value_or(0) == 0)
      userError(fmt::format("'{}' is not the number of a line", printable(glob)), place);
  }
  return entry;
}

bool covers(const Entry &entry, const Bug &bug) {
  const auto holds = [&](Field field, auto matches, std::string_view text) {
    return entry[field].empty() || matches(entry[field], text);
  };
  const auto isDescribed = [&](const Frame &frame) {
    return holds(File, matchesPath, frame.file) &&
           holds(Function, matchesFunction, functionOf(frame)) &&
           (entry[Line].empty() || parseInteger<unsigned>(entry[Line]) == frame.line);
  };
  const auto hasFrame = [&](const Site &site) {
    return std::ranges::any_of(site.frames, isDescribed);
  };
  return holds(KindField, matchesGlob, nameOf(bug.kind)) &&
         holds(Kernel, matchesFunction, bug.kernel) && holds(Object, matchesGlob, bug.object) &&
         (isDescribed({}) || std::ranges::any_of(bug.locations, hasFrame));
}

/// Stops early in a file without end.
std::string readLimited(const std::filesystem::path &file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(maxFileBytes + 1, '\0');
  if (!stream || stream.read(text.data(), std::ssize(text)).bad())
    userError(fmt::format("cannot read '{}': {}", file.string(), lastSystemError()));
  text.resize(stream.gcount());
  if (text.size() > maxFileBytes)
    userError(fmt::format("'{}' is larger than {} MiB, the limit for suppressions", file.string(),
                          maxFileBytes >> 20));
  return text;
}

} // namespace

Suppressions Suppressions::read(std::span<const std::filesystem::path> files) {
  Suppressions all;
  for (const std::filesystem::path &file : files)
    all.parse(readLimited(file), file);
  return all;
}

void Suppressions::parse(std::string_view text, const std::string &file) {
  if (isUtf16(text))
    userError("the file is UTF-16; save it as UTF-8", {file, 1});
  text = withoutByteOrderMark(text);
  bool hasHeading = false;
  for (unsigned line = 1; !text.empty(); ++line) {
    const std::vector<Word> words = wordsOf(takeLine(text), {file, line});
    if (words.empty())
      continue;
    // Files that have been joined repeat the heading.
    if (!std::exchange(hasHeading, true) || words[0].text == formatName)
      requireHeading(words);
    else
      entries.push_back(entryOf(words));
  }
}

void Suppressions::add(const Bug &bug) {
  Entry entry{std::string(nameOf(bug.kind)), globFor(bug.kernel), globFor(bug.object)};
  if (!bug.locations.empty() && !bug.locations.front().frames.empty()) {
    const Frame &frame = bug.locations.front().frames.front();
    entry[File] = globFor(std::filesystem::path(frame.file).filename().native());
    entry[Function] = globFor(functionOf(frame));
  }
  if (std::ranges::count(entries, entry) == 0)
    entries.push_back(entry);
}

bool Suppressions::cover(const Bug &bug) const {
  return std::ranges::any_of(entries, [&](const Entry &entry) { return covers(entry, bug); });
}

std::string Suppressions::text() const {
  std::string text = fmt::format("{} {}\n", formatName, formatVersion);
  for (const Entry &entry : entries) {
    std::vector<std::string> words;
    for (std::size_t field = 0; field < fieldCount; ++field)
      if (const std::string &glob = entry[field]; !glob.empty())
        words.push_back(fmt::format("{0}={1}{2}{1}", fieldNames[field],
                                    glob.find_first_of(" \t") != glob.npos ? "\"" : "", glob));
    text += fmt::format("{}\n", fmt::join(words, " "));
  }
  return text;
}

} // namespace heddle::check

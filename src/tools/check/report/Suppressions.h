// Files that describe findings to leave out, as docs/checking.md gives their format:
//
//   heddle-suppressions 1
//   kind=race kernel=relax* object=distance   # The last writer may win.

#pragma once

#include "tools/check/report/Bug.h"

#include <filesystem>

namespace heddle::check {

class Suppressions {
public:
  /// Throws Error, naming the file and the line, for one that is wrong.
  [[nodiscard]] static Suppressions read(std::span<const std::filesystem::path> files);
  void parse(std::string_view text, const std::string &file);

  /// Adds the entry that best describes `bug` and outlasts edits to the source.
  void add(const Bug &bug);

  [[nodiscard]] bool cover(const Bug &bug) const;
  /// As a file.
  [[nodiscard]] std::string text() const;

  static constexpr std::size_t fieldCount = 6;
  /// A glob for each field. An empty one matches all.
  using Entry = std::array<std::string, fieldCount>;

private:
  std::vector<Entry> entries;
};

} // namespace heddle::check

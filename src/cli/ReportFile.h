// Where the report of a supervised program goes.

#pragma once

#include "support/Ranks.h"

#include <cstdio>
#include <string>
#include <string_view>

namespace heddle::cli {

/// Whose report one is.
struct Subject {
  int process = 0;
  std::optional<unsigned> rank = Rank::fromEnvironment().amongOthers();
};

/// What a file is called for the rank that this process is, if there are others: a.json becomes
/// a.rank3.json.
[[nodiscard]] std::string nameForOwnRank(const std::string &file);
/// For a file that an earlier run may have written: that name if it exists, and else `file`.
[[nodiscard]] std::string inputForOwnRank(const std::string &file);

class ReportFile {
public:
  /// In `pattern`, `%p` is a process id, `%r` a rank and `%%` a percent sign; `-` is standard
  /// output. With neither of the first two, it is the nameForOwnRank. Throws UsageError if it
  /// cannot be written, which is better known now than after a long run.
  explicit ReportFile(std::string pattern);

  /// Whether the user has asked for one.
  explicit operator bool() const { return !pattern.empty(); }
  [[nodiscard]] bool isInParts() const { return nameFor({0, 0}) != nameFor({1, 1}); }
  [[nodiscard]] std::string nameFor(Subject subject) const;
  /// Standard output or error, if it names one. Opening those again would cut off what the program
  /// wrote there.
  [[nodiscard]] std::FILE *stream() const;

  /// Throws UsageError if writing it would replace `input`, which `role` names.
  void spare(const std::string &input, std::string_view role) const;

  void write(const std::string &text, Subject subject) const;

private:
  std::string pattern;
};

/// `folder` is the one that the command shares with the program.
[[nodiscard]] Subject subjectOf(int process, const std::filesystem::path &folder);

} // namespace heddle::cli

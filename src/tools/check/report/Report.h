// All that the checker has to say about a run, and the forms in which it says it.

#pragma once

#include "tools/check/report/Bug.h"

#include <map>
#include <set>

namespace heddle::check {

/// One thing that a checked process has to tell.
struct Event {
  enum class Type : std::uint8_t {
    Start,
    Finding,
    SuppressedFinding,
    CheckedLaunch, ///< `text` is the kernel.
    UncheckedLaunch,
    Limit,
  };

  Type type = Type::Start;
  std::string text{};
  Bug bug{};
  bool isSuspicion = false; ///< It stands only if its count is above 0 in the end.
  int process = 0;
  std::uint64_t count = 0; ///< How often it happened.
};

struct Report {
  struct Item {
    Bug bug;
    std::uint64_t count = 0;
  };

  std::vector<std::string> checks;
  std::vector<Item> findings; ///< In the order in which they were first met.
  std::set<std::string> suppressed;
  std::set<int> processes;
  std::set<std::string> checkedKernels;
  std::uint64_t checkedLaunches = 0;
  std::uint64_t uncheckedLaunches = 0;
  std::vector<std::string> limits;
  /// How the program ended. Neither is set if the program itself reports.
  std::optional<int> exitStatus;
  std::optional<int> signal;
  std::optional<unsigned> rank; ///< If it is the report of one among several.

  /// Returns whether it is a finding that no earlier event was.
  bool add(const Event &event);

private:
  std::map<std::string, std::size_t> indices; ///< Into `findings`, by identity.
};

/// A finding for a terminal, shown as it happens.
[[nodiscard]] std::string diagnosticOf(const Bug &bug, bool usesColor);
/// The end of the terminal's report: the counts, the limits, and a line that says what was checked.
[[nodiscard]] std::string summaryOf(const Report &report, bool usesColor);

[[nodiscard]] std::string jsonOf(const Report &report);
[[nodiscard]] std::string sarifOf(const Report &report);

} // namespace heddle::check

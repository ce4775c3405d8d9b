#include "tools/check/report/Options.h"

#include "support/Error.h"
#include "support/Process.h"
#include "support/Text.h"
#include "support/Tools.h"
#include "tools/common/Screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace heddle::check {
namespace {

using Complaint = std::optional<std::string>;

struct NamedCheck {
  std::string_view name;
  bool Checks::*flag;
  bool isOfMemory = false;
  bool Checks::*needs = nullptr;
};

constexpr auto namedChecks = std::to_array<NamedCheck>({
    {"bounds", &Checks::memory, true},
    {"uninitialized", &Checks::uninitialized, true, &Checks::memory},
    {"leaks", &Checks::leaks, true},
    {"races", &Checks::races},
    {"same-value-races", &Checks::sameValueRaces, false, &Checks::races},
    {"sync", &Checks::synchronization},
    {"device-pointers", &Checks::devicePointers},
    {"api-errors", &Checks::apiErrors},
});

bool isNamedBy(const NamedCheck &check, std::string_view name) {
  return name == check.name || (name == "memory" && check.isOfMemory) ||
         (name == "all" && check.flag != &Checks::sameValueRaces);
}

void turn(Checks &checks, const NamedCheck &check, bool isOn) {
  checks.*check.flag = isOn;
  if (isOn && check.needs)
    checks.*check.needs = true;
  for (const NamedCheck &other : namedChecks)
    if (!isOn && other.needs == check.flag)
      checks.*other.flag = false;
}

Complaint parseChecks(Options &options, std::string_view value) {
  std::vector<std::string> words = split(value, ", ");
  if (words.empty())
    words.emplace_back(value);
  if (words.front().starts_with("no-"))
    words.insert(words.begin(), "all");
  for (const std::string_view word : words) {
    const bool isOn = !word.starts_with("no-");
    bool isKnown = false;
    for (const NamedCheck &check : namedChecks)
      if (isNamedBy(check, isOn ? word : word.substr(3))) {
        turn(options.checks, check, isOn);
        isKnown = true;
      }
    if (!isKnown) {
      std::string names = "all, memory";
      for (const NamedCheck &check : namedChecks)
        names += fmt::format(", {}", check.name);
      return fmt::format("'{}' is not one of {}, or one of those after no-", word, names);
    }
  }
  return std::nullopt;
}

/// For a switch that turns one check on or off.
template <bool Checks::*flag, bool isOn>
Complaint parseSwitch(Options &options, std::string_view value) {
  if (value != "0" && value != "1")
    return fmt::format("'{}' is not one of 0, 1", value);
  if (value == "1")
    turn(options.checks, *std::ranges::find(namedChecks, flag, &NamedCheck::flag), isOn);
  return std::nullopt;
}

Complaint parseHostAccess(Options &options, std::string_view value) {
  options.checks.hostWritesDeviceMemory = value == "1";
  return parseSwitch<&Checks::devicePointers, false>(options, value);
}

Complaint parseTimeout(Options &options, std::string_view value) {
  constexpr double mostSeconds = 1e6;
  double &seconds = options.checks.deadlockSeconds;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), seconds);
  if (error != std::errc() || end != value.end() || std::isnan(seconds) || seconds <= 0 ||
      seconds > mostSeconds)
    return fmt::format("'{}' is not a number of seconds above 0 and up to {}", value, mostSeconds);
  return std::nullopt;
}

Complaint parseKernels(Options &options, std::string_view value) {
  options.kernels = KernelFilter(value);
  return std::nullopt;
}

Complaint parseSuppressions(Options &options, std::string_view value) {
  // One file's name may hold the separator.
  if (std::error_code error; std::filesystem::exists(value, error))
    options.suppressionFiles.emplace_back(value);
  else
    for (const std::string &file : split(value, ":"))
      options.suppressionFiles.emplace_back(file);
  return std::nullopt;
}

Complaint parseColor(Options &options, std::string_view value) {
  if (value == "always" || value == "never")
    options.usesColor = value == "always";
  else if (value != "auto")
    return fmt::format("'{}' is not one of auto, always, never", value);
  return std::nullopt;
}

// The switches follow the list of checks, which they amend.
constexpr auto definitions = std::to_array<OptionDefinition>({
    {checkVariable, "--checks", "CHECK,...", ",",
     "all (the default), memory (bounds, uninitialized and leaks),\n"
     "races, sync, device-pointers or api-errors; no-CHECK leaves one out",
     parseChecks},
    {"HEDDLE_CHECK_SAME_VALUE_RACES", "--same-value-races", nullptr, nullptr,
     "Also report threads that race to store the same value",
     parseSwitch<&Checks::sameValueRaces, true>},
    {"HEDDLE_CHECK_ALLOW_HOST_ACCESS", "--allow-host-access", nullptr, nullptr,
     "Let the host touch device memory, as a library for networks or files may", parseHostAccess},
    {"HEDDLE_CHECK_NO_LEAKS", "--no-leaks", nullptr, nullptr,
     "Do not report memory that is never freed", parseSwitch<&Checks::leaks, false>},
    {"HEDDLE_CHECK_DEADLOCK_TIMEOUT", "--deadlock-timeout", "SECONDS", nullptr,
     "How long a kernel may do nothing but wait; by default 5", parseTimeout},
    {"HEDDLE_CHECK_KERNEL", "--kernel", "GLOB,...", ",",
     "Check only these kernels; !GLOB leaves some out", parseKernels},
    {suppressionsVariable, "--suppressions", "FILE", ":",
     "Leave out the findings that FILE describes", parseSuppressions},
    {"HEDDLE_CHECK_COLOR", "--color", "WHEN", nullptr, "auto (the default), always or never",
     parseColor},
});

} // namespace

Options Options::fromEnvironment() {
  Options options;
  options.usesColor = showsColor();
  for (const OptionDefinition &definition : definitions)
    if (const std::string_view value = environmentVariable(definition.variable); !value.empty())
      if (const Complaint complaint = definition.parse(options, value))
        userError(fmt::format("{}: {}", definition.variable, *complaint));
  return options;
}

std::span<const OptionDefinition> optionDefinitions() { return definitions; }

std::vector<std::string> namesOf(const Checks &checks) {
  std::vector<std::string> names;
  for (const NamedCheck &check : namedChecks)
    if (checks.*check.flag)
      names.emplace_back(check.name);
  return names;
}

} // namespace heddle::check

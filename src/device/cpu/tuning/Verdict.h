// What tuning has found out about a kernel, in the form that the disk cache keeps.

#pragma once

#include "module/KernelVariant.h"

#include <span>
#include <string>
#include <string_view>

namespace heddle::device::cpu {

struct Contender {
  bool isSpecialised = false;
  Strategy strategy;

  bool operator==(const Contender &) const = default;
};

struct Verdict {
  std::vector<FixedValue> fixed;     ///< It is for the launches that have these values.
  std::vector<Contender> contenders; ///< The leader, and then those that may still beat it.
  unsigned rounds = 0;               ///< Of races so far.

  bool operator==(const Verdict &) const = default;
};

[[nodiscard]] std::string encode(std::span<const Verdict> verdicts);
/// Stops at the first one that is not whole.
[[nodiscard]] std::vector<Verdict> decodeVerdicts(std::string_view text);

} // namespace heddle::device::cpu

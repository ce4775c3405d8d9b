// Finds the integers of a launch that would give faster code if they were constants.

#pragma once

#include "module/KernelVariant.h"

#include <optional>

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace heddle {

/// The launch's value that `value` reads, if it reads one.
[[nodiscard]] std::optional<LaunchValue> launchValueOf(const llvm::Value *value);

/// In order. The kernel has been simplified, so that its arguments are loads at known offsets.
[[nodiscard]] std::vector<LaunchValue> findDecisiveValues(llvm::Function &kernel);

} // namespace heddle

// Tells from a caller's machine code whether it ignores a call's result.

#pragma once

#include <span>

namespace heddle::check {

/// True only if no path can read the integer or pointer that is returned to the first address. The
/// further addresses are those of the callers, for a wrapper that returns the result in its turn.
/// On a CPU other than x86-64, it is always false.
[[nodiscard]] bool isResultDiscarded(std::span<void *const> returnAddresses);

} // namespace heddle::check

// What a user should do about an error of clang's or the linker's, where that does not say it.

#pragma once

#include "cc/Options.h"

#include <string_view>

namespace heddle::cc {

/// For a command that has failed with that output. Empty if there is none.
[[nodiscard]] std::string hintFor(const Words &command, std::string_view output);

} // namespace heddle::cc

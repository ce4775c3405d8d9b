// What a tool's command writes to standard error. That may be closed, or a pipe that nobody reads:
// files are still due.

#pragma once

#include "support/Ranks.h"

#include <string_view>

namespace heddle::cli {

/// Each line begins with `rank`, if there is one. No other rank's text on this machine comes
/// between them.
void tell(std::string_view text,
          std::optional<unsigned> rank = Rank::fromEnvironment().amongOthers());

} // namespace heddle::cli

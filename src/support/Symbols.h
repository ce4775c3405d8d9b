// Names as the source spells them.

#pragma once

#include <string>
#include <string_view>

namespace heddle {

/// Without the function that the variable is declared in, and without what a compiler has added.
[[nodiscard]] std::string sourceNameOfVariable(std::string_view symbol);

} // namespace heddle

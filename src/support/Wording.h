// Counts and lists, as messages put them.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// "1 launch", "2 launches".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view one,
                                  std::string_view suffix = "s");

/// "'a', 'b' and 'c'", or "none".
[[nodiscard]] std::string quotedList(const std::vector<std::string> &names,
                                     std::string_view beforeLast = " and ");

} // namespace heddle

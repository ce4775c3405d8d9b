#include "support/Wording.h"

#include <fmt/core.h>

namespace heddle {

std::string counted(std::uint64_t count, std::string_view one, std::string_view suffix) {
  return fmt::format("{} {}{}", count, one, count == 1 ? "" : suffix);
}

std::string quotedList(const std::vector<std::string> &names, std::string_view beforeLast) {
  std::string text = names.empty() ? "none" : "";
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i != 0)
      text += i + 1 == names.size() ? beforeLast : ", ";
    text += fmt::format("'{}'", names[i]);
  }
  return text;
}

} // namespace heddle

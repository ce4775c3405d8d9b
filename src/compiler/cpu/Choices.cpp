#include "compiler/cpu/Choices.h"

#include <algorithm>
#include <cstdlib>

namespace heddle {

unsigned Choices::chooseLanes(std::vector<unsigned> widths) {
  auto chosen = widths.begin();
  if (taken.lanes != 0)
    chosen = std::ranges::min_element(widths, {}, [&](unsigned width) {
      return std::abs(static_cast<int>(width) - taken.lanes);
    });
  taken.lanes = *chosen;
  widths.erase(chosen);
  otherWidths = std::move(widths);
  return taken.lanes;
}

std::vector<Strategy> Choices::alternatives() const {
  std::vector<Strategy> result;
  result.reserve(otherWidths.size());
  for (const unsigned width : otherWidths)
    result.push_back({static_cast<std::uint8_t>(width), taken.order});
  // A departure is likelier to gain than any width but the next.
  const std::ptrdiff_t place = result.empty() ? 0 : 1;
  for (unsigned flag = 1; flag <= open; flag <<= 1)
    if ((open & flag) != 0)
      result.insert(result.begin() + place,
                    {taken.lanes, static_cast<std::uint8_t>(taken.order ^ flag)});
  return result;
}

} // namespace heddle

// What rectangles of pixels have in common.

#pragma once

#include "graphics/Draw.h"

#include <algorithm>

namespace heddle::graphics {

/// Where they do not meet, its right may lie before its left, or its bottom above its top.
[[nodiscard]] inline Rectangle intersectionOf(const Rectangle &a, const Rectangle &b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

[[nodiscard]] inline bool isEmpty(const Rectangle &box) {
  return box.left >= box.right || box.top >= box.bottom;
}

} // namespace heddle::graphics

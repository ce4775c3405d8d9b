// Finds the samples inside a convex outline, exactly.

#pragma once

#include "graphics/Rectangles.h"
#include "graphics/raster/Bins.h"

#include <algorithm>

namespace heddle::graphics {

inline constexpr std::int32_t onePixel = 1 << subPixelBits;

/// Coordinates stay within this many pixels of the targets, so that the integers below hold them.
inline constexpr std::int32_t guardBand = 8192;

/// In 1 / onePixel of a pixel.
struct Point {
  std::int32_t x;
  std::int32_t y;
};

/// Positive if the three go round clockwise, with y downwards.
[[nodiscard]] inline std::int64_t doubleAreaOf(Point a, Point b, Point c) {
  return (std::int64_t{b.x - a.x} * (c.y - a.y)) - (std::int64_t{b.y - a.y} * (c.x - a.x));
}

/// The inside is to the right of one who goes along it. A sample on it is inside if it is a left
/// edge or a top one, so outlines that share it cover each sample once.
struct Edge {
  Point from;
  Point to;
};

/// Which of a pixel's samples count, and where they are tested.
struct Sampling {
  std::uint32_t mask = ~0U;
  bool isAtCentre = true;

  /// The pixels that have a sample in the box around `points`.
  template <std::size_t count>
  [[nodiscard]] Rectangle pixelsNear(const std::array<Point, count> &points) const {
    const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
    const std::int32_t margin = isAtCentre ? onePixel / 2 : onePixel / 8;
    const auto firstFrom = [&](std::int32_t at) { return (at + margin - 1) >> subPixelBits; };
    const auto endAt = [&](std::int32_t at) { return (at - margin + onePixel) >> subPixelBits; };
    return {firstFrom(left.x), firstFrom(top.y), endAt(right.x), endAt(bottom.y)};
  }
};

/// Adds spans of `facet` for what lies inside `box` and two to four `edges`. The box lies in the
/// targets. Returns whether it added any.
bool cover(std::span<const Edge> edges, const Rectangle &box, const Sampling &sampling,
           const Facet &facet, Bins &bins);

} // namespace heddle::graphics

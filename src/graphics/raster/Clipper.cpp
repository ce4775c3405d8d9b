// A new vertex has only a position and its shares of the primitive's own vertices, so clipping
// costs the same however many outputs they have.

#include "graphics/raster/Clipper.h"

#include "support/WidestVectors.h"

#include <cmath>

// A vertex must come to the same place whether or not its primitive is cut.
#pragma clang fp contract(off)
// A sanitizer's tests keep the loop below from being vectorised.
#pragma clang diagnostic ignored "-Wpass-failed"

namespace heddle::graphics {
namespace {

namespace word = shader::word;

constexpr unsigned group = VertexLayout::group;
constexpr float leastCoordinate = -guardBand;
constexpr float greatestCoordinate = maxTargetSize + guardBand;

[[gnu::always_inline]] inline std::int32_t snap(float coordinate) {
  // It moves every coordinate to where a float's last place is one.
  constexpr float rounder = 0x1p23F - (leastCoordinate * onePixel);
  static_assert(rounder + (greatestCoordinate * onePixel) <= 0x1p24F);
  coordinate = coordinate > leastCoordinate ? coordinate : leastCoordinate;
  coordinate = coordinate < greatestCoordinate ? coordinate : greatestCoordinate;
  return std::bit_cast<std::int32_t>((coordinate * onePixel) + rounder) -
         std::bit_cast<std::int32_t>(rounder);
}

} // namespace

Clipper::Clipper(const Rasterization &state, StoredVertices vertices)
    : vertices(vertices), nearest(state.clipsFromMinusW ? -1 : 0),
      boundsInUse(state.clipsDepth ? ~0U : ~(1U << Near | 1U << Far)) {
  const Viewport &viewport = state.viewport;
  const float depthScale = (viewport.maxDepth - viewport.minDepth) / (1 - nearest);
  scale = {viewport.width / 2, viewport.height / 2, depthScale};
  centre = {viewport.x + scale[0], viewport.y + scale[1],
            viewport.minDepth - (nearest * depthScale)};
  for (unsigned axis = 0; axis < 2; ++axis) {
    const float one = (leastCoordinate - centre[axis]) / scale[axis];
    const float other = (greatestCoordinate - centre[axis]) / scale[axis];
    guarded.least[axis] = std::min(one, other);
    guarded.greatest[axis] = std::max(one, other);
    seen.least[axis] = std::max(guarded.least[axis], -1.0F);
    seen.greatest[axis] = std::min(guarded.greatest[axis], 1.0F);
  }
}

[[gnu::always_inline]] inline std::uint32_t Clipper::boundsOutside(const Position &position) const {
  const auto [x, y, z, w] = position;
  const auto bit = [](bool isOutside, Bound bound) { return isOutside ? 1U << bound : 0; };
  const auto sides = [&](const Window &window) {
    return bit(x < window.least[0] * w, LeastX) | bit(y < window.least[1] * w, LeastY) |
           bit(x > window.greatest[0] * w, GreatestX) | bit(y > window.greatest[1] * w, GreatestY);
  };
  // Infinities and NaNs survive these products, and nothing else does.
  const float residue = (x * 0) + (y * 0) + (z * 0) + (w * 0);
  return boundsInUse & (sides(seen) | sides(guarded) << FirstGuard | bit(z < nearest * w, Near) |
                        bit(z > w, Far) | bit(w <= 0, InFront) | bit(residue != 0, Finite));
}

[[gnu::always_inline]] inline WindowVertex Clipper::windowVertexOf(const Position &position) const {
  const float inverseW = 1 / position[3];
  const auto along = [&](unsigned axis) {
    return (position[axis] * inverseW * scale[axis]) + centre[axis];
  };
  return {{snap(along(0)), snap(along(1))}, along(2), inverseW, {}};
}

[[gnu::always_inline]] inline void Clipper::projectGroups(const Clipper &original,
                                                          std::uint32_t first, std::uint32_t end) {
  // The stores cannot reach a copy.
  const Clipper clipper = original;
  const VertexLayout &layout = *clipper.vertices.layout;
  for (std::uint32_t index = first; index < end; ++index) {
    std::uint32_t *header = &clipper.vertices.words[layout.vertexAt(index * group)];
    const std::uint32_t *x = header + layout.offsetOf(word::Position);
#pragma clang loop vectorize(assume_safety)
    for (std::size_t lane = 0; lane < group; ++lane) {
      const auto part = [&](unsigned axis) {
        return std::bit_cast<float>(x[lane + (axis * group)]);
      };
      const Position position{part(0), part(1), part(2), part(3)};
      const WindowVertex vertex = clipper.windowVertexOf(position);
      header[lane + (Outside * group)] = clipper.boundsOutside(position);
      header[lane + (X * group)] = vertex.point.x;
      header[lane + (Y * group)] = vertex.point.y;
      header[lane + (Depth * group)] = std::bit_cast<std::uint32_t>(vertex.depth);
      header[lane + (InverseW * group)] = std::bit_cast<std::uint32_t>(vertex.inverseW);
    }
    for (unsigned distance = 0; distance < 2 * shader::maxDistances; ++distance) {
      if (!layout.has(word::ClipDistance + distance))
        continue;
      const std::uint32_t *values = header + layout.offsetOf(word::ClipDistance + distance);
      for (std::size_t lane = 0; lane < group; ++lane)
        header[lane + (Outside * group)] |=
            std::bit_cast<float>(values[lane]) >= 0 ? 0 : 1U << (FirstDistance + distance);
    }
  }
}

void Clipper::project(std::uint32_t firstGroup, std::uint32_t endGroup) const {
  withWidestVectors<projectGroups>(*this, firstGroup, endGroup);
}

double Clipper::distanceOf(const Cut &vertex, unsigned bound,
                           std::span<const std::uint32_t> corners) const {
  const auto [x, y, z, w, second, third] = vertex;
  if (bound == Near || bound == Far)
    return bound == Near ? z - (nearest * w) : w - z;
  if (bound < Near || bound >= FirstGuard) {
    const Window &window = bound < Near ? seen : guarded;
    const unsigned side = bound < Near ? bound : bound - FirstGuard;
    const unsigned axis = side % 2;
    return side < GreatestX ? vertex[axis] - (window.least[axis] * w)
                            : (window.greatest[axis] * w) - vertex[axis];
  }
  const std::array shares{1 - second - third, second, third};
  double sum = 0;
  for (std::size_t index = 0; index < corners.size(); ++index)
    sum +=
        shares[index] * vertices.real(corners[index], word::ClipDistance + bound - FirstDistance);
  return sum;
}

void Clipper::cut(std::span<const std::uint32_t> corners, std::uint32_t bounds,
                  Polygon &polygon) const {
  using Outline = std::array<Cut, Polygon::capacity>;
  Outline outline;
  unsigned count = corners.size();
  for (unsigned index = 0; index < count; ++index) {
    outline[index] = {0, 0, 0, 0, index == 1 ? 1.0 : 0.0, index == 2 ? 1.0 : 0.0};
    for (unsigned axis = 0; axis < 4; ++axis)
      outline[index][axis] = vertices.real(corners[index], word::Position + axis);
  }

  const bool isClosed = count == 3;
  // What is inside the sides is in front, but for the eye itself.
  for (bounds &= ~(1U << InFront); bounds != 0; bounds &= bounds - 1) {
    std::array<double, Polygon::capacity> distances{};
    for (unsigned index = 0; index < count; ++index)
      distances[index] = distanceOf(outline[index], std::countr_zero(bounds), corners);

    Outline left;
    unsigned kept = 0;
    // Rounding can make the outline cross a plane more than twice.
    const auto keep = [&](const Cut &vertex) {
      left[std::min(kept++, Polygon::capacity - 1)] = vertex;
    };
    for (unsigned index = 0; index < count; ++index) {
      const unsigned next = (index + 1) % count;
      const bool isInside = distances[index] >= 0;
      if (isInside)
        keep(outline[index]);
      if ((next == 0 && !isClosed) || isInside == (distances[next] >= 0))
        continue;
      // Always from the inside, so that primitives which share the edge get the same vertex.
      const auto [in, out] = isInside ? std::pair(index, next) : std::pair(next, index);
      const double share = distances[in] / (distances[in] - distances[out]);
      Cut crossing = outline[in];
      for (std::size_t part = 0; part < crossing.size(); ++part)
        crossing[part] += share * (outline[out][part] - crossing[part]);
      keep(crossing);
    }
    if (kept < corners.size() || kept > Polygon::capacity)
      return;
    std::copy_n(left.begin(), kept, outline.begin());
    count = kept;
  }

  for (unsigned index = 0; index < count; ++index) {
    std::array<float, 6> parts{};
    std::ranges::copy(outline[index], parts.begin());
    const auto [x, y, z, w, second, third] = parts;
    if (!(w > 0))
      return;
    WindowVertex &vertex = polygon.vertices[index] = windowVertexOf({x, y, z, w});
    vertex.shares = {second * vertex.inverseW, third * vertex.inverseW};
  }
  polygon.count = count;
}

} // namespace heddle::graphics

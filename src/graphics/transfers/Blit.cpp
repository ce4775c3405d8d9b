#include "graphics/transfers/Box.h"
#include "graphics/transfers/Run.h"
#include "support/WidestVectors.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace heddle::graphics {
namespace {

using image::TexelLayout;

/// Along one axis, the two texels of the source that each of the destination's lies between.
struct Axis {
  Axis(const Corners &destination, const Corners &source, unsigned axis, bool isLinear);

  std::vector<std::int32_t> first;
  std::vector<std::int32_t> second;
  std::vector<float> shares; ///< The second's. It has room for a whole last run.
  bool blends = false;
  bool isShift = true; ///< It takes neighbours, in order.
  bool halves = true;  ///< It takes the means of neighbouring pairs, in order.
};

Region regionOf(const Corners &corners) {
  Region region{.image = corners.image};
  for (unsigned axis = 0; axis < 3; ++axis) {
    region.origin[axis] = std::min(corners.from[axis], corners.to[axis]);
    region.size[axis] = std::abs(corners.to[axis] - corners.from[axis]);
  }
  return region;
}

Axis::Axis(const Corners &destination, const Corners &source, unsigned axis, bool isLinear) {
  const Region region = regionOf(destination);
  const std::uint32_t count = region.size[axis];
  const double last = Region::ofWhole(source.image).size[axis] - 1;
  const double length = source.to[axis] - source.from[axis];
  shares.resize(count + runTexels);
  first.resize(count);
  second.resize(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    const double centre = region.origin[axis] + index + 0.5 - destination.from[axis];
    const double position =
        source.from[axis] + (centre * length / (destination.to[axis] - destination.from[axis]));
    const double inside = std::clamp(isLinear ? position - 0.5 : position, 0.0, last);
    first[index] = static_cast<std::int32_t>(inside);
    shares[index] = isLinear ? static_cast<float>(inside - first[index]) : 0;
    second[index] = first[index] + (shares[index] != 0 ? 1 : 0);
    const std::int64_t distance = first[index] - first[0];
    blends |= shares[index] != 0;
    isShift &= shares[index] == 0 && distance == index;
    halves &= shares[index] == 0.5F && distance == 2 * std::int64_t{index};
  }
}

/// The means of squares of four texels of four bytes, two channels at a time.
HEDDLE_FOR_EACH_CPU void halveRows(std::byte *__restrict means, const std::byte *upper,
                                   const std::byte *lower, std::size_t count) {
  constexpr std::uint32_t evenBytes = 0x00ff00ff;
  for (std::size_t index = 0; index < count; ++index) {
    std::uint32_t even = 0x00020002;
    std::uint32_t odd = even;
    for (const std::byte *texel : {upper, upper + 4, lower, lower + 4}) {
      std::uint32_t word = 0;
      std::memcpy(&word, texel + (8 * index), 4);
      even += word & evenBytes;
      odd += word >> 8 & evenBytes;
    }
    const std::uint32_t mean = (even >> 2 & evenBytes) | (odd << 6 & ~evenBytes);
    std::memcpy(means + (4 * index), &mean, 4);
  }
}

class Blit {
public:
  Blit(const Corners &destination, const Corners &source, bool isLinear)
      : to(device::layoutOf(destination.image.format)), from(device::layoutOf(source.image.format)),
        target(Box::of(regionOf(destination))), whole(Box::of(Region::ofWhole(source.image))),
        x(destination, source, 0, isLinear), y(destination, source, 1, isLinear),
        z(destination, source, 2, isLinear && source.image.geometry == image::Geometry::Volume) {}

  void writeBand(std::size_t slice, std::size_t first, std::size_t end) const;
  /// The part of the source that it reads.
  [[nodiscard]] Region reach(const device::Image &source) const;

  const TexelLayout &to;
  const TexelLayout &from;
  const Box target;

private:
  /// A run of the destination's columns.
  struct Columns {
    std::size_t first;
    unsigned count;
  };

  struct Scratch {
    Run words;
    Run right;
    Run lower;
    Run behind;
  };

  [[nodiscard]] const std::byte *rowAt(std::size_t slice, std::size_t row) const {
    return whole.row(slice, from.isCompressed() ? row / image::blockSide : row);
  }
  void load(Run &words, const std::vector<std::int32_t> &side, Columns columns, std::size_t slice,
            std::size_t row) const;
  void filterRow(Run &channels, Scratch &scratch, Columns columns, std::size_t slice,
                 std::size_t row) const;
  void filterSlice(Run &channels, Scratch &scratch, Columns columns, std::size_t slice,
                   std::size_t targetRow) const;

  Box whole;
  Axis x;
  Axis y;
  Axis z;
};

void Blit::load(Run &words, const std::vector<std::int32_t> &side, Columns columns,
                std::size_t slice, std::size_t row) const {
  if (x.isShift && !from.isCompressed())
    loadRun(words, from, rowAt(slice, row) + (side[columns.first] * from.bytes), columns.count);
  else
    gatherRun(words, from, rowAt(slice, row), row % image::blockSide, &side[columns.first],
              columns.count);
}

void Blit::filterRow(Run &channels, Scratch &scratch, Columns columns, std::size_t slice,
                     std::size_t row) const {
  load(scratch.words, x.first, columns, slice, row);
  decodeRun(channels, from, scratch.words);
  if (!x.blends)
    return;
  load(scratch.words, x.second, columns, slice, row);
  decodeRun(scratch.right, from, scratch.words);
  blendRun(channels, scratch.right, &x.shares[columns.first]);
}

void Blit::filterSlice(Run &channels, Scratch &scratch, Columns columns, std::size_t slice,
                       std::size_t targetRow) const {
  filterRow(channels, scratch, columns, slice, y.first[targetRow]);
  if (y.shares[targetRow] == 0)
    return;
  filterRow(scratch.lower, scratch, columns, slice, y.second[targetRow]);
  blendRun(channels, scratch.lower, y.shares[targetRow]);
}

void Blit::writeBand(std::size_t slice, std::size_t first, std::size_t end) const {
  const std::size_t width = x.first.size();
  const std::size_t front = z.first[slice];
  const bool isAlike = to == from && z.shares[slice] == 0;
  Scratch scratch{};
  Run channels;
  for (std::size_t row = first; row < end; ++row) {
    std::byte *texels = target.row(slice, row);
    const std::size_t skipped = std::size_t{from.bytes} * x.first[0];
    const bool keepsWords = isAlike && !x.blends && y.shares[row] == 0;
    if (keepsWords && x.isShift) {
      std::memmove(texels, rowAt(front, y.first[row]) + skipped, target.extent.bytes);
      continue;
    }
    if (isAlike && x.halves && y.shares[row] == 0.5F && from.bytes == 4 && hasLinearBytes(from)) {
      halveRows(texels, rowAt(front, y.first[row]) + skipped, rowAt(front, y.second[row]) + skipped,
                width);
      continue;
    }
    for (std::size_t column = 0; column < width; column += runTexels) {
      const Columns columns{
          column, static_cast<unsigned>(std::min<std::size_t>(runTexels, width - column))};
      if (keepsWords) {
        load(scratch.words, x.first, columns, front, y.first[row]);
      } else {
        filterSlice(channels, scratch, columns, front, row);
        if (z.shares[slice] != 0) {
          filterSlice(scratch.behind, scratch, columns, z.second[slice], row);
          blendRun(channels, scratch.behind, z.shares[slice]);
        }
        encodeRun(scratch.words, to, channels);
      }
      storeRun(texels + (column * to.bytes), to, scratch.words, columns.count);
    }
  }
}

Region Blit::reach(const device::Image &source) const {
  Region region{.image = source};
  for (unsigned index = 0; const Axis *axis : {&x, &y, &z}) {
    std::uint32_t least = std::ranges::min(axis->first);
    if (from.isCompressed() && axis != &z)
      least -= least % image::blockSide;
    region.origin[index] = least;
    region.size[index++] = std::ranges::max(axis->second) + 1 - least;
  }
  return region;
}

} // namespace

device::Work blit(const Corners &destination, const Corners &source, image::Filter filter) {
  if (std::ranges::min(regionOf(destination).size) == 0)
    return device::Routine{.name = "blit", .pieces = 0};
  const bool isLinear =
      filter == image::Filter::Linear && device::layoutOf(source.image.format).readsAsFloat();
  const auto plan = std::make_shared<const Blit>(destination, source, isLinear);
  return inBands("blit", plan->target, Box::of(plan->reach(source.image)),
                 [plan](std::size_t slice, std::size_t first, std::size_t end) {
                   plan->writeBand(slice, first, end);
                 });
}

} // namespace heddle::graphics

// An edge's *distance* at a sample is an integer that is negative outside it. It takes 64 bits at a
// stamp's corner, and the steps from there to the stamp's pixels fit in 32. Stamps that no edge
// crosses are found by division and become one span, so a large outline costs what its edges do.

#include "graphics/raster/Coverage.h"

#include "support/Rounding.h"
#include "support/WidestVectors.h"

#include <bit>

namespace heddle::graphics {
namespace {

constexpr int stampWidth = shader::stampWidth;
constexpr int stampHeight = shader::stampHeight;
constexpr int stampLanes = stampWidth * stampHeight;

using Lanes = std::int32_t __attribute__((ext_vector_type(stampLanes)));
using LaneBits = bool __attribute__((ext_vector_type(stampLanes)));
using SampleMasks = std::array<std::uint32_t, maxSamples>;

/// Stamps from `first` up to `end`.
struct Run {
  std::int64_t first;
  std::int64_t end;

  /// Keeps the n for which `value + n * step` is not negative.
  void require(std::int64_t value, std::int64_t step) {
    if (step > 0)
      first = std::max(first, value >= 0 ? 0 : (step - 1 - value) / step);
    else if (value < 0)
      end = 0;
    else if (step < 0)
      end = std::min(end, (value / -step) + 1);
  }
};

/// `tested` is how many places of a pixel are.
template <unsigned edgeCount, unsigned tested>
class Walker {
public:
  [[gnu::always_inline]] Walker(std::span<const Edge> edges, const Rectangle &box,
                                const Sampling &sampling, const Facet &facet, Bins &bins)
      : box(box), sampling(sampling), facet(facet), bins(bins) {
    Lanes lane;
    for (int index = 0; index < stampLanes; ++index)
      lane[index] = index;
    for (unsigned index = 0; index < edgeCount; ++index) {
      const auto [from, to] = edges[index];
      Line &line = lines[index];
      line.perX = from.y - to.y;
      line.perY = to.x - from.x;
      line.steps = (line.perX * (lane % stampWidth)) + (line.perY * (lane / stampWidth));
      const bool isTopOrLeft = line.perX > 0 || (line.perX == 0 && line.perY > 0);
      for (unsigned sample = 0; sample < tested; ++sample) {
        const std::int64_t x = tested == 1 ? onePixel / 2 : sampleX[sample] * onePixel / 8;
        const std::int64_t y = tested == 1 ? onePixel / 2 : sampleY[sample] * onePixel / 8;
        line.atOrigin[sample] =
            ((line.perX * (x - from.x)) + (line.perY * (y - from.y)) - (isTopOrLeft ? 0 : 1)) >>
            subPixelBits;
      }
    }
  }

  [[gnu::always_inline]] void walk() {
    constexpr int fewStamps = 6;
    const Run all{box.left / stampWidth, divideUp(box.right, stampWidth)};
    for (int top = box.top / stampHeight * stampHeight; top < box.bottom; top += stampHeight) {
      const std::uint32_t rows =
          bitsBetween<stampLanes>((box.top - top) * stampWidth, (box.bottom - top) * stampWidth);
      Run touched = all;
      Run whole{0, 0};
      if (all.end - all.first > fewStamps) {
        whole = {divideUp(box.left, stampWidth), box.right / stampWidth};
        narrow(top, touched, whole);
      }
      for (std::int64_t stamp = touched.first; stamp < touched.end;) {
        const bool isWhole = stamp == whole.first && whole.first < whole.end;
        const int left = stamp * stampWidth;
        stamp = isWhole ? whole.end : stamp + 1;
        add(left, stamp * stampWidth, top,
            isWhole ? SampleMasks{rows, rows, rows, rows} : testStamp(left, top, rows));
      }
    }
  }

private:
  struct Line {
    Lanes steps;
    std::int32_t perX;
    std::int32_t perY;
    std::array<std::int64_t, tested> atOrigin;
  };

  template <int width>
  static std::uint32_t bitsBetween(int first, int end) {
    const auto below = [](int bit) { return (std::uint64_t{1} << std::clamp(bit, 0, width)) - 1; };
    return below(end) & ~below(first);
  }

  void narrow(int top, Run &touched, Run &whole) const {
    for (const Line &line : lines) {
      const auto [least, greatest] = std::ranges::minmax(line.atOrigin);
      const std::int64_t across = std::int64_t{line.perX} * (stampWidth - 1);
      const std::int64_t down = std::int64_t{line.perY} * (stampHeight - 1);
      const std::int64_t row = std::int64_t{line.perY} * top;
      const std::int64_t step = std::int64_t{line.perX} * stampWidth;
      constexpr std::int64_t zero = 0;
      touched.require(row + greatest + std::max(across, zero) + std::max(down, zero), step);
      whole.require(row + least + std::min(across, zero) + std::min(down, zero), step);
    }
  }

  [[gnu::always_inline]] SampleMasks testStamp(int left, int top, std::uint32_t rows) const {
    constexpr std::int64_t far = 1 << 30;
    constexpr std::uint32_t eachRow = 0x01010101;
    const std::uint32_t inBox =
        rows & (bitsBetween<stampWidth>(box.left - left, box.right - left) * eachRow);
    SampleMasks masks{};
    for (unsigned sample = 0; sample < tested; ++sample) {
      Lanes signs = 0;
      for (const Line &line : lines) {
        const std::int64_t atCorner = line.atOrigin[sample] + (std::int64_t{line.perX} * left) +
                                      (std::int64_t{line.perY} * top);
        signs |= line.steps + static_cast<std::int32_t>(std::clamp(atCorner, -far, far));
      }
      masks[sample] =
          inBox & ~std::bit_cast<std::uint32_t>(__builtin_convertvector(signs < 0, LaneBits));
    }
    if (tested == 1)
      masks.fill(masks[0]);
    return masks;
  }

  [[gnu::always_inline]] void add(int left, int right, int top, SampleMasks masks) {
    std::uint32_t pixels = 0;
    for (unsigned sample = 0; sample < maxSamples; ++sample)
      pixels |= masks[sample] &= (sampling.mask >> sample & 1) != 0 ? ~0U : 0;
    if (pixels == 0)
      return;
    bins.pixels += std::popcount(pixels) * (right - left) / stampWidth;
    while (left < right) {
      const int end = std::min(right, (left | (tileWidth - 1)) + 1);
      Span &span = bins.spans.candidate();
      bins.spans.keep();
      span = {nullptr,
              &facet,
              static_cast<std::uint16_t>(left),
              static_cast<std::uint16_t>(end),
              static_cast<std::uint16_t>(top),
              masks};
      bins.lists.append((top / tileHeight * bins.tilesAcross) + (left / tileWidth), &span, &span);
      left = end;
    }
  }

  std::array<Line, edgeCount> lines;
  const Rectangle box;
  const Sampling sampling;
  const Facet &facet;
  Bins &bins;
};

[[gnu::always_inline]] inline void walk(std::span<const Edge> edges, const Rectangle &box,
                                        const Sampling &sampling, const Facet &facet, Bins &bins) {
  if (edges.size() == 3 && sampling.isAtCentre) {
    Walker<3, 1>(edges, box, sampling, facet, bins).walk();
    return;
  }
  // An edge that is there twice changes nothing.
  std::array<Edge, 4> four{};
  for (std::size_t index = 0; index < four.size(); ++index)
    four[index] = edges[index % edges.size()];
  if (sampling.isAtCentre)
    Walker<4, 1>(four, box, sampling, facet, bins).walk();
  else
    Walker<4, maxSamples>(four, box, sampling, facet, bins).walk();
}

} // namespace

bool cover(std::span<const Edge> edges, const Rectangle &box, const Sampling &sampling,
           const Facet &facet, Bins &bins) {
  const std::size_t before = bins.spans.size();
  withWidestVectors<walk>(edges, box, sampling, facet, bins);
  return bins.spans.size() != before;
}

} // namespace heddle::graphics

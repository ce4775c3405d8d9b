#include "device/Range.h"

#include <algorithm>
#include <bit>

namespace heddle::device {
namespace {

constexpr std::size_t maxGrids = 65536;
constexpr std::uint32_t usualThreads = 256;
/// A row that is a multiple of this fills every vector.
constexpr std::uint32_t vectorLanes = 16;

/// The share of the lanes that a row of `width` threads keeps busy.
double occupancy(std::uint32_t width) {
  const std::uint32_t vectors = (width + vectorLanes - 1) / vectorLanes;
  return static_cast<double>(width) / (vectors * vectorLanes);
}

std::uint32_t bestDivisor(std::uint64_t threads, std::uint32_t most, const auto &score) {
  std::uint32_t best = 1;
  for (std::uint32_t divisor = 2; divisor <= std::min<std::uint64_t>(most, threads); ++divisor)
    if (threads % divisor == 0 && score(divisor) >= score(best))
      best = divisor;
  return best;
}

/// Consecutive blocks of one size along one axis.
struct Stretch {
  std::uint64_t firstBlock;
  std::uint32_t blocks;
  std::uint32_t blockSize;
};

/// The stretches of one axis: the whole blocks, as many at a time as a grid holds, and then the
/// rest.
class Axis {
public:
  Axis(std::uint64_t threads, std::uint32_t block, std::uint32_t maxBlocks)
      : wholeBlocks(threads / block), rest(threads % block), block(block), maxBlocks(maxBlocks) {
    if (wholeBlocks / maxBlocks > maxGrids)
      throw Failure(Status::InvalidShape);
  }

  [[nodiscard]] std::uint64_t blocks() const { return wholeBlocks + (rest != 0 ? 1 : 0); }
  [[nodiscard]] std::size_t size() const {
    return (wholeBlocks + maxBlocks - 1) / maxBlocks + (rest != 0 ? 1 : 0);
  }
  [[nodiscard]] Stretch operator[](std::size_t index) const {
    const std::uint64_t first = index * maxBlocks;
    if (first >= wholeBlocks)
      return {wholeBlocks, 1, rest};
    return {first, static_cast<std::uint32_t>(std::min(wholeBlocks - first, maxBlocks)), block};
  }

private:
  std::uint64_t wholeBlocks;
  std::uint32_t rest;
  std::uint32_t block;
  std::uint64_t maxBlocks;
};

} // namespace

Shape chooseBlock(const RangeShape &threads, unsigned maxThreads, bool mustDivide,
                  const Properties &properties) {
  const double total = static_cast<double>(threads[0]) * threads[1] * threads[2];
  std::uint32_t budget = std::min(maxThreads, usualThreads);
  while (budget > properties.warpSize && total < 2.0 * budget * properties.multiprocessors)
    budget /= 2;

  Shape block{bestDivisor(threads[0], budget, occupancy), 1, 1};
  // Smaller blocks at the end are a second kernel to compile, so they have to be worth it.
  if (!mustDivide && threads[0] > budget && occupancy(block[0]) < 0.9)
    block[0] = budget;
  // Rows that straddle vectors turn consecutive accesses into gathers.
  if (block[0] >= 2 * properties.warpSize ||
      (block[0] > vectorLanes && !std::has_single_bit(block[0])))
    return block;
  for (const unsigned axis : {1, 2})
    block[axis] = bestDivisor(threads[axis],
                              std::min(budget / (block[0] * block[1]), properties.maxBlock[axis]),
                              std::identity());
  return block;
}

std::vector<Launch> cutIntoGrids(const Launch &model, const Range &range,
                                 const Properties &properties) {
  if (std::ranges::count(range.threads, 0) != 0)
    return {};
  const auto cut = [&](unsigned axis) {
    return Axis(range.threads[axis], model.block[axis], properties.maxGrid[axis]);
  };
  const Axis xs = cut(0);
  const Axis ys = cut(1);
  const Axis zs = cut(2);
  const std::size_t count = xs.size() * ys.size() * zs.size();
  if (count > maxGrids)
    throw Failure(Status::InvalidShape);

  std::vector<Launch> launches(count, model);
  for (std::size_t index = 0; Launch &launch : launches) {
    const Stretch x = xs[index % xs.size()];
    const Stretch y = ys[index / xs.size() % ys.size()];
    const Stretch z = zs[index / xs.size() / ys.size()];
    launch.grid = {x.blocks, y.blocks, z.blocks};
    launch.block = {x.blockSize, y.blockSize, z.blockSize};
    launch.range = {.offset = range.offset,
                    .threads = range.threads,
                    .blocks = {xs.blocks(), ys.blocks(), zs.blocks()},
                    .firstBlock = {x.firstBlock, y.firstBlock, z.firstBlock},
                    .blockSize = model.block,
                    .dimensions = range.dimensions};
    ++index;
  }
  return launches;
}

} // namespace heddle::device

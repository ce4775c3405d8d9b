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

std::vector<Stretch> cutAxis(std::uint64_t threads, std::uint32_t block, std::uint32_t maxBlocks) {
  const std::uint64_t whole = threads / block;
  if (whole / maxBlocks > maxGrids)
    throw Failure(Status::InvalidShape);
  std::vector<Stretch> stretches;
  for (std::uint64_t first = 0; first < whole; first += maxBlocks)
    stretches.emplace_back(Stretch{
        first, static_cast<std::uint32_t>(std::min<std::uint64_t>(whole - first, maxBlocks)),
        block});
  if (const auto rest = static_cast<std::uint32_t>(threads % block))
    stretches.emplace_back(Stretch{whole, 1, rest});
  return stretches;
}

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
  abi::Range whole{.offset = range.offset,
                   .threads = range.threads,
                   .blocks = {},
                   .firstBlock = {},
                   .blockSize = model.block,
                   .dimensions = range.dimensions};
  std::array<std::vector<Stretch>, 3> axes;
  for (const unsigned axis : {0, 1, 2}) {
    axes[axis] = cutAxis(range.threads[axis], model.block[axis], properties.maxGrid[axis]);
    if (axes[axis].empty())
      return {};
    whole.blocks[axis] = axes[axis].back().firstBlock + axes[axis].back().blocks;
  }
  if (axes[0].size() * axes[1].size() * axes[2].size() > maxGrids)
    throw Failure(Status::InvalidShape);

  std::vector<Launch> launches;
  for (const Stretch &z : axes[2]) {
    for (const Stretch &y : axes[1]) {
      for (const Stretch &x : axes[0]) {
        Launch &launch = launches.emplace_back(model);
        launch.grid = {x.blocks, y.blocks, z.blocks};
        launch.block = {x.blockSize, y.blockSize, z.blockSize};
        whole.firstBlock = {x.firstBlock, y.firstBlock, z.firstBlock};
        launch.range = whole;
      }
    }
  }
  return launches;
}

} // namespace heddle::device

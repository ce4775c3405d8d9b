#include "models/Occupancy.h"

#include "support/Rounding.h"

#include <algorithm>

namespace heddle::models {
namespace {

constexpr std::uint64_t roundDown(std::uint64_t value, std::uint64_t unit) {
  return value / unit * unit;
}

std::uint64_t warpsOf(const Model &model, std::uint64_t threads) {
  const std::uint64_t lanes = model.access.warpLanes;
  return divideUp(std::max<std::uint64_t>(threads, 1), lanes);
}

Count blocksByRegisters(const Model &model, std::uint64_t warps, std::uint64_t perThread) {
  const Residency &holds = model.residency;
  const RegisterRule rule = holds.registerRule.value_or(RegisterRule::PerWarp);
  if (perThread == 0 || !holds.registers || rule == RegisterRule::Fixed)
    return std::nullopt;
  if (perThread > model.limits.registersPerThread.value_or(perThread))
    return 0;
  const std::uint64_t granule = holds.registerGranule.value_or(1);
  const std::uint64_t warpGranule = holds.warpGranule.value_or(1);
  const std::uint64_t perWarp =
      roundUp(perThread * model.access.warpLanes, rule == RegisterRule::PerWarp ? granule : 1);
  const std::uint64_t perBlock = roundUp(roundUp(warps, warpGranule) * perWarp, granule);
  if (perBlock > model.limits.registersPerBlock.value_or(perBlock))
    return 0;
  // The file is in warpGranule parts, and a warp's registers lie in one of them.
  return rule == RegisterRule::PerWarp ? roundDown(*holds.registers / perWarp, warpGranule) / warps
                                       : *holds.registers / perBlock;
}

Count blocksBySharedMemory(const Model &model, std::uint64_t bytes) {
  const Residency &holds = model.residency;
  if (!holds.sharedBytes)
    return std::nullopt;
  if (bytes > model.limits.sharedBytesPerBlockOnRequest.value_or(*holds.sharedBytes))
    return 0;
  std::uint64_t taken =
      roundUp(bytes + holds.reservedSharedBytes.value_or(0), holds.sharedGranule.value_or(1));
  if (taken == 0)
    return std::nullopt;
  if (holds.sharedSizes) {
    const auto size = std::ranges::lower_bound(*holds.sharedSizes, taken);
    if (size == holds.sharedSizes->end())
      return 0;
    taken = *size;
  }
  return *holds.sharedBytes / taken;
}

/// The largest number up to `most` that is allowed, or 0. All below an allowed one are allowed.
std::uint64_t largest(std::uint64_t most, const auto &isAllowed) {
  std::uint64_t least = 0;
  while (least < most)
    if (const std::uint64_t middle = most - ((most - least) / 2); isAllowed(middle))
      least = middle;
    else
      most = middle - 1;
  return least;
}

} // namespace

std::string_view nameOf(Limiter limiter) {
  constexpr std::array<std::string_view, 4> names{"warps", "blocks", "registers", "shared memory"};
  return names.at(static_cast<std::size_t>(limiter));
}

std::optional<Occupancy> occupancyOf(const Model &model, const BlockNeeds &block) {
  if (!model.residency.warps)
    return std::nullopt;
  const std::uint64_t warps = warpsOf(model, block.threads);
  const bool isLaunchable = block.threads <= model.limits.threadsPerBlock.value_or(block.threads);
  const std::uint64_t byWarps = isLaunchable ? *model.residency.warps / warps : 0;
  Occupancy result{.blocks = byWarps,
                   .maxWarps = *model.residency.warps,
                   .byWarps = byWarps,
                   .byBlocks = model.residency.blocks,
                   .byRegisters = blocksByRegisters(model, warps, block.registersPerThread),
                   .bySharedMemory = blocksBySharedMemory(model, block.sharedBytes)};
  for (const auto &[limiter, blocks] : {std::pair(Limiter::Blocks, result.byBlocks),
                                        {Limiter::Registers, result.byRegisters},
                                        {Limiter::SharedMemory, result.bySharedMemory}})
    if (blocks && *blocks < result.blocks) {
      result.blocks = *blocks;
      result.limiter = limiter;
    }
  result.warps = result.blocks * warps;
  return result;
}

Count sharedBytesForEach(const Model &model, std::uint64_t blocks) {
  if (!model.residency.sharedBytes)
    return std::nullopt;
  return largest(*model.residency.sharedBytes, [&](std::uint64_t bytes) {
    return blocksBySharedMemory(model, bytes).value_or(blocks) >= blocks;
  });
}

Count registersForEach(const Model &model, std::uint64_t threads, std::uint64_t blocks) {
  const std::uint64_t warps = warpsOf(model, threads);
  if (!model.residency.registers || !blocksByRegisters(model, warps, 1))
    return model.limits.registersPerThread;
  return largest(*model.residency.registers, [&](std::uint64_t registers) {
    return blocksByRegisters(model, warps, registers) >= std::max<std::uint64_t>(blocks, 1);
  });
}

} // namespace heddle::models

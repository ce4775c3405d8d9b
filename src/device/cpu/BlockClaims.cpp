#include "device/cpu/BlockClaims.h"

#include <algorithm>
#include <utility>

namespace heddle::device::cpu {
namespace {

/// A claim grows until it takes about this long. Longer would unbalance blocks of uneven cost.
constexpr std::chrono::microseconds claimTime(100);

} // namespace

std::uint64_t BlockClaims::unclaimed() const {
  return blockCount - std::min(blockCount, nextBlock.load(std::memory_order_relaxed));
}

std::size_t BlockClaims::demand(unsigned working) const {
  return std::min<std::uint64_t>(unclaimed(), maxThreads - working);
}

std::optional<BlockRun> BlockClaims::Claimant::next() {
  const std::uint64_t left = claims.unclaimed();
  if (left == 0)
    return std::nullopt;
  const auto now = std::chrono::steady_clock::now();
  const auto elapsed = now - std::exchange(lastStart, now);
  const std::uint64_t wanted = std::max<std::uint64_t>(
      1, elapsed < claimTime / 8 ? lastCount * 8 : lastCount * (claimTime * 16 / elapsed) / 16);
  // Claims shrink towards the end, so that the threads finish together.
  lastCount = std::clamp<std::uint64_t>(left / (4 * claims.maxThreads), 1, wanted);
  const std::uint64_t first = claims.nextBlock.fetch_add(lastCount, std::memory_order_relaxed);
  if (first >= claims.blockCount)
    return std::nullopt;
  return BlockRun{first, std::min(first + lastCount, claims.blockCount)};
}

} // namespace heddle::device::cpu

#include "device/cpu/BlockClaims.h"

namespace heddle::device::cpu {
namespace {

/// A run grows until it takes about this long. Longer would unbalance blocks of uneven cost.
constexpr std::chrono::microseconds runTime(100);
/// A run is at most this part of what is left for each thread, so that they finish together.
constexpr std::uint64_t runsOfRest = 4;
constexpr std::uint64_t growth = 8;
constexpr std::uint64_t fewestInSeatShare = 16;

unsigned seatSharesOf(const LaunchPlan &plan, unsigned threads) {
  const bool isCut =
      threads > 1 && plan.image.polls == 0 && plan.blockCount() >= fewestInSeatShare * threads;
  return isCut ? threads : 0;
}

} // namespace

BlockClaims::BlockClaims(const LaunchPlan &plan, unsigned maxThreads)
    : maxThreads(maxThreads), ofSeats(seatSharesOf(plan, maxThreads)) {
  const std::uint64_t each = plan.blockCount() / shareCount();
  const std::uint64_t longer = plan.blockCount() % shareCount();
  std::uint64_t first = 0;
  for (unsigned index = 0; index < shareCount(); ++index) {
    share(index).next.store(first, std::memory_order_relaxed);
    first += each + (index < longer ? 1 : 0);
    share(index).end = first;
  }
}

std::size_t BlockClaims::demand(unsigned working) const {
  const std::size_t most = maxThreads - working;
  std::uint64_t unclaimed = whole.unclaimed();
  for (auto next = ofSeats.begin(); next != ofSeats.end() && unclaimed < most; ++next)
    unclaimed += next->unclaimed();
  return std::min<std::uint64_t>(unclaimed, most);
}

std::optional<BlockRun> BlockClaims::Claimant::next() {
  const std::uint64_t divisor = runsOfRest * (claims.ofSeats.empty() ? claims.maxThreads : 1);
  for (; sharesLeft != 0; --sharesLeft) {
    Share &share = claims.share(index);
    if (const std::uint64_t left = share.unclaimed()) {
      const std::uint64_t count = lengthUpTo(left / divisor);
      const std::uint64_t first = share.next.fetch_add(count, std::memory_order_relaxed);
      if (first < share.end)
        return BlockRun{first, std::min(first + count, share.end)};
    }
    index = (index + 1) % claims.shareCount();
    // Blocks elsewhere in the grid may cost far more.
    wanted = 1;
    timedBlocks = 0;
  }
  return std::nullopt;
}

std::uint64_t BlockClaims::Claimant::lengthUpTo(std::uint64_t most) {
  // Reading the clock costs as much as several small blocks, so the short runs at the end go
  // untimed.
  if (most <= 1 || (timedBlocks == 0 && most <= wanted))
    return std::max<std::uint64_t>(most, 1);
  const auto now = std::chrono::steady_clock::now();
  if (const auto elapsed = now - timedStart; timedBlocks != 0)
    wanted = elapsed < runTime / growth
                 ? timedBlocks * growth
                 : std::max<std::uint64_t>(1, timedBlocks * (runTime * 16 / elapsed) / 16);
  timedStart = now;
  timedBlocks = wanted < most ? wanted : 0;
  return std::min(wanted, most);
}

} // namespace heddle::device::cpu

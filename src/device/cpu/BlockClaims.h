// Divides the blocks of a launch among the threads that work on it.
//
// A large grid is cut into one share for each seat. So memory streams through each core, and from
// launch to launch a core finds its part of an array in its own cache. A thread claims runs of
// blocks from the front of its share, and then from the others'. A small grid, or one whose blocks
// may wait for earlier ones, is a single share, and so starts in ascending order.

#pragma once

#include "device/cpu/LaunchPlan.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace heddle::device::cpu {

/// The blocks from `first` up to, and without, `last`.
struct BlockRun {
  std::uint64_t first;
  std::uint64_t last;
};

class BlockClaims {
public:
  BlockClaims(const LaunchPlan &plan, unsigned maxThreads);

  /// As Job::demand.
  [[nodiscard]] std::size_t demand(unsigned working) const;

  /// One thread's claims, from when it joins the launch until none is left.
  class Claimant {
  public:
    Claimant(BlockClaims &claims, unsigned seat)
        : claims(claims), index(seat % claims.shareCount()), sharesLeft(claims.shareCount()) {}

    /// Call it when the last run is done: that run's time decides the next one's length.
    [[nodiscard]] std::optional<BlockRun> next();

  private:
    [[nodiscard]] std::uint64_t lengthUpTo(std::uint64_t most);

    BlockClaims &claims;
    unsigned index;
    unsigned sharesLeft;
    std::uint64_t wanted = 1;
    /// The run that is being timed. It has no blocks if there is none.
    std::uint64_t timedBlocks = 0;
    std::chrono::steady_clock::time_point timedStart;
  };

private:
  struct Share {
    std::atomic<std::uint64_t> next = 0;
    std::uint64_t end = 0;

    [[nodiscard]] std::uint64_t unclaimed() const {
      return end - std::min(end, next.load(std::memory_order_relaxed));
    }
  };
  struct alignas(64) SeatShare : Share {};

  [[nodiscard]] unsigned shareCount() const { return ofSeats.empty() ? 1 : maxThreads; }
  [[nodiscard]] Share &share(unsigned index) { return ofSeats.empty() ? whole : ofSeats[index]; }

  const unsigned maxThreads;
  std::vector<SeatShare> ofSeats;
  Share whole; ///< Empty, unless `ofSeats` is.
};

} // namespace heddle::device::cpu

// Divides the blocks of a launch among the threads that work on it, in runs of consecutive blocks,
// so that memory streams through each core.

#pragma once

#include "device/cpu/LaunchPlan.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace heddle::device::cpu {

/// The blocks from `first` up to, and without, `last`.
struct BlockRun {
  std::uint64_t first;
  std::uint64_t last;
};

class BlockClaims {
public:
  BlockClaims(const LaunchPlan &plan, unsigned maxThreads)
      : blockCount(plan.blockCount()), maxThreads(maxThreads) {}

  /// As Job::demand.
  [[nodiscard]] std::size_t demand(unsigned working) const;

  /// One thread's claims, from when it joins the launch until none is left.
  class Claimant {
  public:
    Claimant(BlockClaims &claims, unsigned /*seat*/) : claims(claims) {}

    /// Call it when the last run is done: that run's time decides the next one's length.
    [[nodiscard]] std::optional<BlockRun> next();

  private:
    BlockClaims &claims;
    std::uint64_t lastCount = 0;
    std::chrono::steady_clock::time_point lastStart;
  };

private:
  [[nodiscard]] std::uint64_t unclaimed() const;

  const std::uint64_t blockCount;
  const unsigned maxThreads;
  alignas(64) std::atomic<std::uint64_t> nextBlock = 0;
};

} // namespace heddle::device::cpu

// Calls spinning threads to a job. One comes only once the same job has wanted it for a moment:
// most small jobs are done by then, and sooner than if two cores had shared them.

#pragma once

#include "support/Thread.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

namespace heddle::device::cpu {

class alignas(64) Invitation {
public:
  using Clock = std::chrono::steady_clock;

  /// Replaces what was wanted. Only one thread may call it at a time.
  void set(std::uint32_t job, std::uint32_t threads) {
    const Wanted next{threads != 0 ? job : 0, threads};
    if (wanted.load(std::memory_order_relaxed) != next)
      wanted.store(next, std::memory_order_relaxed);
  }

  /// A thread that answers invitations.
  class Guest {
  public:
    /// Spins until it is invited, which is what it returns, or `isDone`, or no job has wanted
    /// anyone for `spinTime`.
    [[nodiscard]] bool await(Invitation &invitation, Clock::duration spinTime, const auto &isDone) {
      Clock::time_point since = Clock::now();
      // After work that was worth coming for, more of its kind is likely.
      const bool isEager = since - std::exchange(accepted, Clock::time_point::max()) > worthwhile;
      for (std::uint32_t job = 0; !isDone(); relax()) {
        const Clock::time_point now = Clock::now();
        Wanted seen = invitation.wanted.load(std::memory_order_relaxed);
        if (std::exchange(job, seen.job) != seen.job)
          since = now;
        if (seen.threads != 0 && (isEager || now - since >= headStart) &&
            invitation.wanted.compare_exchange_weak(seen, {job, seen.threads - 1},
                                                    std::memory_order_relaxed)) {
          accepted = now;
          return true;
        }
        if (seen.threads == 0 && now - since >= spinTime)
          break;
      }
      return false;
    }

  private:
    /// A host thread that launches and then waits arrives within this time.
    static constexpr std::chrono::microseconds headStart{2};
    static constexpr std::chrono::microseconds worthwhile{8};

    Clock::time_point accepted = Clock::time_point::max();
  };

private:
  struct alignas(8) Wanted {
    std::uint32_t job;
    std::uint32_t threads;

    bool operator==(const Wanted &) const = default;
  };

  std::atomic<Wanted> wanted{Wanted{0, 0}};
};

} // namespace heddle::device::cpu

// Bounds the time that a device spends on compiling what its program could run without.

#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

namespace heddle::device::cpu {

using Duration = std::chrono::nanoseconds;

/// What some launches have taken.
struct Usage {
  Duration work{};    ///< Summed over the threads that ran them.
  Duration elapsed{}; ///< As their program saw it.

  Usage &operator+=(const Usage &more) {
    work += more.work;
    elapsed += more.elapsed;
    return *this;
  }
};

/// Tuning a kernel on its second launch is a bet that it will be launched many more times. Bets are
/// paid from a credit, which comes back as their code runs, and slowly by itself. So a program that
/// launches each kernel a few times loses only the credit, and a small share of its time.
class Budget {
public:
  using Clock = Duration (*)();

  struct Bet {
    Duration cost{};
    Duration toRun{}; ///< Until it has come true.
  };

  static constexpr Duration fullCredit = std::chrono::seconds(3);

  explicit Budget(Clock clock = steadyTime) : clock(clock) {}

  [[nodiscard]] Duration now() const { return clock(); }

  [[nodiscard]] bool allowsBet(Duration cost, const Usage &soFar) const {
    if (cost > patience * soFar.work)
      return false;
    const std::scoped_lock held(mutex);
    return cost + (std::max(fullAt - now(), Duration{}) / recovery) <= fullCredit;
  }

  [[nodiscard]] Bet pay(Duration cost) {
    const std::scoped_lock held(mutex);
    fullAt = std::max(fullAt, now()) + (recovery * cost);
    return {cost, timeToComeTrue};
  }

  /// For a launch of the code that was the bet.
  void payBack(Bet &bet, const Usage &launch) {
    const Duration run = std::min(bet.toRun, launch.elapsed);
    if (run == Duration{})
      return;
    bet.toRun -= run;
    const std::scoped_lock held(mutex);
    fullAt -= recovery * bet.cost / timeToComeTrue * run;
  }

  /// For the process's exit: nothing more is worth compiling.
  void close() { closed = true; }
  [[nodiscard]] bool isClosed() const { return closed; }

private:
  /// A kernel that has kept two threads busy for 0.2 ms may cost 0.4 s.
  static constexpr unsigned patience = 1000;
  /// Left alone, the credit takes this many seconds to grow by one.
  static constexpr unsigned recovery = 10;
  /// Code that runs for this long is no test's few launches.
  static constexpr Duration timeToComeTrue = std::chrono::milliseconds(10);

  static Duration steadyTime() { return std::chrono::steady_clock::now().time_since_epoch(); }

  const Clock clock;
  mutable std::mutex mutex;
  Duration fullAt{}; ///< When the credit will be full again.
  std::atomic<bool> closed = false;
};

} // namespace heddle::device::cpu

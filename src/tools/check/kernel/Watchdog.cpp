#include "tools/check/kernel/Watchdog.h"

#include <utility>

namespace heddle::check {

bool Watchdog::hasRunOut() {
  using namespace std::chrono_literals;
  // A host that polls, or another kernel that is stuck too, always might release it.
  constexpr unsigned patienceWithOthers = 12;

  const std::unique_lock held(mutex, std::try_to_lock);
  if (!held || hasBarked)
    return false;
  const auto now = std::chrono::steady_clock::now();
  // Time in a debugger, or while the process is stopped, does not count.
  const Seconds step = std::min<Seconds>(now - std::exchange(lastLook, now), 100ms);
  if (hasProgressed.exchange(false, std::memory_order_relaxed)) {
    sinceProgress = sinceHope = sinceAsking = {};
    return false;
  }
  sinceProgress += step;
  sinceHope += step;
  sinceAsking += step;
  if (sinceAsking < 20ms)
    return false;
  sinceAsking = {};
  if (mayBeReleased())
    sinceHope = {};
  return hasBarked = sinceHope > patience || sinceProgress > patienceWithOthers * patience;
}

} // namespace heddle::check

#include "device/cpu/PoolMutex.h"

#include "support/Thread.h"

#include <utility>

namespace heddle::device::cpu {

using Clock = std::chrono::steady_clock;

void PoolMutex::lockContended() {
  constexpr std::chrono::microseconds spinTime(30);
  for (const auto end = Clock::now() + spinTime; Clock::now() < end; relax())
    if (mutex.try_lock())
      return;
  mutex.lock();
}

void PoolMutex::unlock() {
  std::size_t count = std::exchange(pendingWakeUps, 0);
  mutex.unlock();
  for (; count != 0; --count)
    sem_post(&wakeUps);
}

void PoolMutex::sleep() {
  while (sem_wait(&wakeUps) != 0) // A signal has interrupted it.
    continue;
}

bool PoolMutex::sleepFor(std::chrono::nanoseconds time) {
  const auto end = Clock::now().time_since_epoch() + time;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(end);
  const timespec limit{.tv_sec = seconds.count(), .tv_nsec = (end - seconds).count()};
  return sem_clockwait(&wakeUps, CLOCK_MONOTONIC, &limit) == 0;
}

} // namespace heddle::device::cpu

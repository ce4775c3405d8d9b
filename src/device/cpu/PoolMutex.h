// The mutex of a worker pool and its owner, and the place where the workers sleep.
//
// In a virtual machine, waking a thread takes the waker 10 µs, and the thread up to 100. Were that
// done with the mutex held, the others would give up and sleep on it, and need waking in their
// turn. So wake-ups are put off until it is released, and whoever finds it held spins for a while.

#pragma once

#include <chrono>
#include <mutex>
#include <semaphore.h>

namespace heddle::device::cpu {

class PoolMutex {
public:
  PoolMutex() { sem_init(&wakeUps, 0, 0); }
  PoolMutex(const PoolMutex &) = delete;
  PoolMutex &operator=(const PoolMutex &) = delete;
  ~PoolMutex() { sem_destroy(&wakeUps); }

  void lock() {
    if (!mutex.try_lock())
      lockContended();
  }
  void unlock();

  /// Call it with the mutex held. A wake-up that finds no sleeper is kept for the next.
  void wakeOnUnlock(std::size_t sleepers) { pendingWakeUps += sleepers; }
  /// Call these with the mutex released.
  void sleep();
  /// Returns whether it was woken.
  [[nodiscard]] bool sleepFor(std::chrono::nanoseconds time);

private:
  void lockContended();

  std::mutex mutex;
  std::size_t pendingWakeUps = 0;
  sem_t wakeUps{}; ///< libstdc++'s semaphore spins and yields before it sleeps.
};

using Lock = std::unique_lock<PoolMutex>;

} // namespace heddle::device::cpu

// Tells when a launch has done nothing but spin for so long that it will never end.

#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

namespace heddle::check {

/// Safe to call from many threads at once.
class Watchdog {
public:
  Watchdog(double seconds, std::function<bool()> mayBeReleased)
      : patience(seconds), mayBeReleased(std::move(mayBeReleased)) {}

  void noteProgress() {
    if (!hasProgressed.load(std::memory_order_relaxed))
      hasProgressed.store(true, std::memory_order_relaxed);
  }
  /// For a thread that spins. True at most once.
  [[nodiscard]] bool hasRunOut();

private:
  using Seconds = std::chrono::duration<double>;

  const Seconds patience;
  const std::function<bool()> mayBeReleased;
  std::atomic<bool> hasProgressed = true;

  std::mutex mutex;
  std::chrono::steady_clock::time_point lastLook;
  Seconds sinceProgress{};
  Seconds sinceHope{};
  Seconds sinceAsking{};
  bool hasBarked = false;
};

} // namespace heddle::check

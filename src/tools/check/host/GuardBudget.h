// Guarding memory from the host costs a wait and some system calls at each command. Every line of
// the program gets that for its first calls, and beyond those it takes a share of the time.

#pragma once

#include "tools/check/Finding.h"

#include <chrono>
#include <unordered_map>

namespace heddle::check {

class GuardBudget {
public:
  using Clock = std::chrono::steady_clock;

  struct Site {
    unsigned calls = 0;
    bool outlastsPatience = false; ///< The host has once given up waiting for its commands.
  };

  /// Null if this call has to go unguarded.
  [[nodiscard]] Site *admit(const HostStack &stack);
  void spend(Clock::duration time) { balance -= time; }

private:
  std::unordered_map<std::size_t, Site> sites; ///< By a hash of their stacks.
  Site otherSites;
  Clock::duration balance{};
  Clock::time_point lastPaid = Clock::now();
};

} // namespace heddle::check

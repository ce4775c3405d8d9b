// The additions that a workspace's blocks have made to counters, and that memory has yet to get.

#pragma once

#include "module/KernelAbi.h"

#include <array>
#include <vector>

namespace heddle::device::cpu {

class Tallies {
public:
  Tallies() { taken.reserve(slots.size()); }

  [[nodiscard]] abi::Tally *data() { return slots.data(); }
  /// abi::Services::tally. It makes this first addition at once, so that a bad address faults in
  /// the block that used it.
  void begin(std::uint64_t key, std::uint64_t amount);
  /// Makes all the additions, and forgets the counters.
  void settle();

private:
  std::array<abi::Tally, abi::Tally::slots> slots{};
  std::vector<abi::Tally *> taken;
};

} // namespace heddle::device::cpu

// A stream's memory operations: writing one word, and waiting until one has a value.

#pragma once

#include "device/Device.h"

#include <functional>

namespace heddle::cuda {

struct MemoryOperation {
  enum class Kind : std::uint8_t {
    Write,
    WaitAtLeast, ///< In the order that wraps round.
    WaitEqual,
    WaitAnd,
    WaitNor,
    Barrier,
  };

  Kind kind = Kind::Barrier;
  std::uint8_t bytes = 0; ///< 4 or 8.
  void *address = nullptr;
  std::uint64_t value = 0;

  /// Fails unless the word is aligned, and in memory that some device knows.
  void validate() const;
  void enqueue(device::Device &device, device::Queue &queue) const;
};

/// Returns once `holds` is true or the device has a fault. Nothing signals a change, so it polls.
void pollUntil(const device::Device &device, const std::function<bool()> &holds);

} // namespace heddle::cuda

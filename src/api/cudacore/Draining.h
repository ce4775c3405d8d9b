// Waiting for work whose fault is not the caller's error: a fault has ended the work too.

#pragma once

#include "device/Device.h"

namespace heddle::cuda {

void despiteFault(const auto &call) {
  try {
    call();
  } catch (const device::Failure &failure) {
    if (!device::isFault(failure.status()))
      throw;
  }
}

inline void drain(device::Device &device) {
  despiteFault([&] { device.finish(); });
}

/// As Event::peekReached.
[[nodiscard]] inline bool hasEnded(const device::Event &event) {
  bool isReached = true;
  despiteFault([&] { isReached = event.peekReached(); });
  return isReached;
}

} // namespace heddle::cuda

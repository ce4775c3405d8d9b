// What the CPU's device says of itself: as `host`, with one multiprocessor a worker, or as a GPU.

#pragma once

#include "device/Device.h"

namespace heddle::device::cpu {

/// The model's where it has a figure, and else the host's. Memory is never more than the
/// device's share of what can be had.
[[nodiscard]] Properties propertiesOf(const models::Model &model, unsigned workerCount,
                                      unsigned deviceCount = 1);
[[nodiscard]] Properties hostProperties(unsigned workerCount);

/// The last level that so many workers reach.
[[nodiscard]] std::size_t hostCacheBytes(unsigned workerCount);

} // namespace heddle::device::cpu

// The environment variables that CUDA documents and Heddle obeys.

#pragma once

#include "device/Device.h"

#include <span>
#include <vector>

namespace heddle::cuda {

/// The places of those that CUDA_VISIBLE_DEVICES lists, in its order.
[[nodiscard]] std::vector<unsigned> visibleAmong(std::span<device::Device *const> devices);

/// Whether CUDA_LAUNCH_BLOCKING asks each launch to wait for its kernel.
[[nodiscard]] bool launchesBlock();

} // namespace heddle::cuda

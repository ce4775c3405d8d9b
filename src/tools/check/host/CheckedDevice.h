// The device as a checked program sees it.

#pragma once

#include "device/Device.h"

namespace heddle::check {

[[nodiscard]] device::Device &checkDevice(device::Device &inner);

} // namespace heddle::check

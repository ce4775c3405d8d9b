#include "tools/check/host/CheckedDevice.h"

namespace heddle::check {

device::Device &checkDevice(device::Device &inner) { return inner; }

} // namespace heddle::check

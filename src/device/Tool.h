// A tool is a library that stands between the APIs and a device, and so sees every call.

#pragma once

#include "device/Device.h"
#include "device/ErrorListener.h"

/// A tool's entry. It returns the device that the APIs are to use, which is never destroyed.
extern "C" heddle::device::Device *heddleWrapDevice(heddle::device::Device &device);

/// Its other entry. It returns null if the tool does not care for errors.
extern "C" heddle::device::ErrorListener *heddleErrorListener();

namespace heddle::device {

/// Puts the tool that the user has asked for, if any, around `device`.
[[nodiscard]] Device *withTool(Device &device);

} // namespace heddle::device

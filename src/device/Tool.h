// A tool is a library that stands between the APIs and a device, and so sees every call.

#pragma once

#include "device/Device.h"

/// A tool's entry. It returns the device that the APIs are to use, which is never destroyed.
extern "C" heddle::device::Device *heddleWrapDevice(heddle::device::Device &device);

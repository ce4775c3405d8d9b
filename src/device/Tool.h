// A tool is a library that stands between the APIs and a device, and so sees every call.

#pragma once

#include "device/ActivityListener.h"
#include "device/Device.h"
#include "device/ErrorListener.h"

namespace heddle::device {

/// Whom a device serves.
enum class Api : std::uint8_t { Cuda, OpenCl, Vulkan };

/// Puts the tool that the user has asked for, if any, around each of `peers`.
void addTool(std::span<Device *> peers, Api api);

/// Is given the address and the ucontext_t of a segmentation fault outside kernels, in the signal
/// handler. Returns whether the instruction is to run again; if not, the program gets the signal.
using FaultFilter = bool (*)(void *address, void *context);
/// A process has one filter, which stays: another thread's fault may be on its way at any time.
/// Each call puts it back in front of a handler that the program has installed since.
void filterFaults(FaultFilter filter);

} // namespace heddle::device

/// A tool's entry. It replaces each device with the one that the APIs are to use, which is never
/// destroyed.
extern "C" void heddleWrapDevices(std::span<heddle::device::Device *> peers,
                                  heddle::device::Api api);

// It may lack these, or they may return null. Each is called once.
extern "C" heddle::device::ErrorListener *heddleErrorListener();
extern "C" heddle::device::ActivityListener *heddleActivityListener();

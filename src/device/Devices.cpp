// The process's devices: the one piece of global state in the device layer.

#include "device/Tool.h"
#include "device/cpu/CpuDevice.h"
#include "device/cpu/HostProperties.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"

#include <fmt/core.h>

#include <cstdlib>
#include <dlfcn.h>

namespace heddle::device {
namespace {

template <unsigned instance>
cpu::CpuDevice &cpuDevice() {
  static cpu::CpuDevice *const device = [] {
    const Settings settings = Settings::fromEnvironment();
    auto *made = new cpu::CpuDevice(settings, cpu::hostProperties(settings.threads),
                                    cpu::makeCachingLoader(settings));
    std::atexit([] { cpuDevice<instance>().settle(); });
    return made;
  }();
  return *device;
}

/// Puts the tool that the user has asked for, if any, around `device`.
Device *withTool(Device &device) {
  if (environmentVariable("HEDDLE_CHECK").empty())
    return &device;
  const std::filesystem::path path = installation::libraryDirectory() / "libheddle-check.so";
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = library != nullptr ? dlsym(library, "heddleWrapDevice") : nullptr;
  if (entry == nullptr)
    userError(fmt::format("cannot load Heddle's checker: {}; install Heddle again", dlerror()));
  return reinterpret_cast<decltype(&heddleWrapDevice)>(entry)(device);
}

} // namespace

std::span<Device *const> devices() {
  static const std::array<Device *, 1> all{withTool(cpuDevice<0>())};
  return all;
}

Device &separateDevice() {
  static Device *const device = withTool(cpuDevice<1>());
  return *device;
}

} // namespace heddle::device

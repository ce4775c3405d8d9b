// The registered programs as one device sees them. Each is loaded when it is first needed.

#pragma once

#include "api/cudacore/HandleTable.h"
#include "api/cudacore/Registry.h"
#include "device/Device.h"

namespace heddle::cuda {

/// A kernel on a device, and the attributes that the program has given it there.
struct Function {
  /// What the driver API's older calls have set for the next launch.
  struct Preset {
    std::mutex mutex;
    dim3 block{0, 0, 0};
    std::size_t sharedBytes = 0;
    std::vector<std::byte> arguments;
  };

  /// Makes one, and gives it a handle, which is the caller's to remove.
  [[nodiscard]] static std::shared_ptr<Function>
  create(device::Device &device, std::shared_ptr<device::LoadedModule> module,
         device::Kernel &kernel);

  /// Its CUfunction and its CUkernel. No host stub has such an address.
  const std::uintptr_t id = newId() | std::uintptr_t{1} << 62;
  device::Device *device = nullptr;
  std::shared_ptr<device::LoadedModule> module;
  device::Kernel *kernel = nullptr;
  /// Null for a kernel of a module that the program loaded itself.
  const void *stub = nullptr;
  std::uintptr_t library = 0; ///< The id of that module.
  Preset preset;
  std::atomic<std::size_t> maxDynamicSharedBytes = 0;
  std::atomic<int> preferredSharedCarveout = -1;

  [[nodiscard]] const KernelDescription &description() const { return kernel->description(); }
  [[nodiscard]] cudaFunction_t handle() const { return reinterpret_cast<cudaFunction_t>(id); }
};

using FunctionTable = HandleTable<cudaFunction_t, Function>;

class Modules {
public:
  Modules(int ordinal, device::Device &device) : ordinal(ordinal), device(device) {}

  /// Takes a host stub or a function's handle, which may be that of the same kernel on another
  /// device. Fails with cudaErrorInvalidDeviceFunction.
  [[nodiscard]] std::shared_ptr<Function> function(const void *stub);
  /// Fails with cudaErrorInvalidSymbol.
  [[nodiscard]] device::Allocation variable(const void *shadow);
  /// The module and the name of a texture<> or surface<> variable. Fails with `error`.
  [[nodiscard]] std::pair<std::shared_ptr<device::LoadedModule>, std::string_view>
  homeOf(const void *shadow, cudaError_t error);

  void load(Program &program, Module module);
  /// Returns what it dropped; null if the program was not loaded here.
  std::shared_ptr<device::LoadedModule> unload(const Program &program);
  void resetAttributes();

private:
  // The caller of these holds the lock.
  const std::shared_ptr<device::LoadedModule> &moduleOf(Program &program);
  const std::shared_ptr<device::LoadedModule> &add(Program &program, Module module);

  int ordinal;
  device::Device &device;
  std::mutex mutex;
  std::unordered_map<const Program *, std::shared_ptr<device::LoadedModule>> modules;
  std::unordered_map<const void *, std::shared_ptr<Function>> functions;
};

[[nodiscard]] bool hasManagedVariables(const Module &module);

} // namespace heddle::cuda

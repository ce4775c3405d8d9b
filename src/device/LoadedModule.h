// A module on a device: its variables have addresses, and its kernels can be launched.

#pragma once

#include "device/Memory.h"
#include "module/Module.h"

#include <memory>
#include <optional>
#include <string_view>

namespace heddle::image {
struct Descriptor;
}

namespace heddle::device {

/// Lives as long as its module. Its machine code is made, or found in the cache, at a launch.
class Kernel {
public:
  [[nodiscard]] virtual const KernelDescription &description() const = 0;

protected:
  ~Kernel() = default;
};

/// Storage from outside that serves as a managed variable. Loading writes the first value there.
struct HostVariable {
  std::string_view name;
  void *address = nullptr;
  /// It is the same module's on a peer, which gives it its value and makes it known.
  bool isBorrowed = false;
};

/// Launches in flight keep their module alive, so its owner may drop it at any time.
class LoadedModule {
public:
  virtual ~LoadedModule() = default;

  [[nodiscard]] virtual const Module &description() const = 0;
  /// Null if the module has no such kernel.
  [[nodiscard]] virtual Kernel *findKernel(std::string_view name) = 0;
  [[nodiscard]] virtual std::optional<Allocation> findVariable(std::string_view name) const = 0;
  /// Later launches see `descriptor` in that texture or surface variable; those in flight keep what
  /// they had. Null unbinds it, and it reads as zeros. Fails with InvalidValue for any other name.
  virtual void bind(std::string_view name, std::shared_ptr<const image::Descriptor> descriptor) = 0;
};

} // namespace heddle::device

// Where kernels' machine code comes from.

#pragma once

#include "module/KernelAbi.h"
#include "module/KernelVariant.h"
#include "module/Module.h"
#include "support/Digest.h"
#include "support/Settings.h"

#include <memory>

namespace heddle::device::cpu {

/// Safe to call from many threads at once.
class KernelLoader {
public:
  virtual ~KernelLoader() = default;

  /// The image lives as long as the loader. `digest` is digestOf(module). Throws Error.
  [[nodiscard]] virtual const abi::KernelImage &load(const Module &module, const Digest &digest,
                                                     std::string_view kernel,
                                                     const KernelVariant &variant) = 0;
};

/// Covers everything in a module that its kernels' code depends on.
[[nodiscard]] Digest digestOf(const Module &module);

/// Loads kernels from the disk cache, and compiles those that it lacks.
[[nodiscard]] std::unique_ptr<KernelLoader> makeCachingLoader(const Settings &settings);

} // namespace heddle::device::cpu

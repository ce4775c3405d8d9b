// Where kernels' machine code comes from.

#pragma once

#include "module/KernelAbi.h"
#include "module/KernelVariant.h"
#include "module/Module.h"
#include "support/Digest.h"
#include "support/Settings.h"

#include <memory>

namespace heddle::device::cpu {

struct KernelSource {
  const Module &module;
  const Digest &digest; ///< digestOf(module).
  const KernelDescription &description;
};

/// The KernelVariant::quickFrom of a small first launch.
inline constexpr std::uint32_t largeKernelInstructions = 1500;

/// Safe to call from many threads at once.
class KernelLoader {
public:
  virtual ~KernelLoader() = default;

  /// The images of the module with that digest last while the result is held.
  [[nodiscard]] virtual std::shared_ptr<const void> hold(const Digest & /*module*/) {
    return nullptr;
  }

  /// Throws Error.
  [[nodiscard]] virtual const abi::KernelImage &load(const KernelSource &kernel,
                                                     const KernelVariant &variant) = 0;
  /// The same for code that a program can do without. It says nothing, and may give null.
  [[nodiscard]] virtual const abi::KernelImage *tryLoad(const KernelSource &kernel,
                                                        const KernelVariant &variant) noexcept = 0;

  /// A note on a variant, for later processes. It may get lost, and is then empty.
  virtual void remember(const KernelSource &kernel, const KernelVariant &variant,
                        std::string_view note) = 0;
  [[nodiscard]] virtual std::string recall(const KernelSource &kernel,
                                           const KernelVariant &variant) = 0;
};

/// Covers everything in a module that its kernels' code depends on.
[[nodiscard]] Digest digestOf(const Module &module);

/// Loads kernels from the disk cache, and compiles those that it lacks.
[[nodiscard]] std::unique_ptr<KernelLoader> makeCachingLoader(const Settings &settings);

} // namespace heddle::device::cpu

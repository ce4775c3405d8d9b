// A module on the CPU: its variables' storage, and the variants of its kernels that have been
// loaded.

#pragma once

#include "device/LoadedModule.h"
#include "device/Queue.h"
#include "device/cpu/CpuMemory.h"
#include "device/cpu/GridBarrier.h"
#include "device/cpu/tuning/Tuner.h"
#include "models/Model.h"

#include <deque>
#include <mutex>
#include <unordered_map>

namespace heddle::device::cpu {

class CpuModule;

class CpuKernel final : public Kernel {
public:
  CpuKernel(CpuModule &module, const KernelDescription &description)
      : owner(module), ownDescription(description) {}

  const KernelDescription &description() const override { return ownDescription; }
  [[nodiscard]] CpuModule &module() const { return owner; }

  struct Code {
    const abi::KernelImage &image;
    Tuner *tuner; ///< Null if no other image will serve the launch.
  };

  /// Code for that launch's shape. Fails with CompileFailed.
  [[nodiscard]] Code codeFor(const Launch &launch, probe::Selection probes, KernelLoader &loader,
                             const Settings &settings, Budget &budget);
  /// Fails with CompileFailed if the kernel uses what the model lacks.
  void requireFeatures(const models::Model &model, const Settings &settings);

private:
  struct Loaded {
    KernelVariant variant;
    std::unique_ptr<Tuner> tuner; ///< Null if it does not compile.
  };

  CpuModule &owner;
  const KernelDescription &ownDescription;
  std::mutex mutex;
  std::shared_ptr<const void> code; ///< Keeps the variants' images loaded.
  std::vector<Loaded> variants;
  std::optional<bool> hasFeatures;
};

/// The addresses of a module's variables at one time, and the images that are among them.
struct Bindings {
  std::vector<void *> variables;
  std::unordered_map<std::size_t, std::shared_ptr<const image::Descriptor>> images;
};

class CpuModule final : public LoadedModule, public std::enable_shared_from_this<CpuModule> {
public:
  CpuModule(Module module, std::span<const HostVariable> hostVariables, CpuMemory &memory);
  ~CpuModule() override;

  const Module &description() const override { return module; }
  Kernel *findKernel(std::string_view name) override;
  std::optional<Allocation> findVariable(std::string_view name) const override;
  void bind(std::string_view name, std::shared_ptr<const image::Descriptor> descriptor) override;

  /// Gives every variable its first value.
  void initialise();

  /// They never change; a new binding replaces them.
  [[nodiscard]] std::shared_ptr<const Bindings> bindings() const;
  [[nodiscard]] std::unique_ptr<GridBarrier> makeGridBarrier(const Bindings &bound) const;
  [[nodiscard]] std::span<const std::byte> constants() const { return constantRange; }
  [[nodiscard]] const Digest &digest();

private:
  /// Lays out, in one piece of storage, the variables that have no address yet and are constants,
  /// or those that are not.
  std::span<std::byte> place(bool constant);
  [[nodiscard]] Allocation allocationOf(std::size_t index) const;

  const Module module;
  CpuMemory &memory;

  std::deque<CpuKernel> kernels;
  std::unordered_map<std::string_view, CpuKernel *> kernelsByName;

  std::unordered_map<std::string_view, std::size_t> variablesByName;
  std::vector<void *> addresses;
  std::vector<bool> isBorrowed;
  std::vector<CpuMemory::Storage> storage;
  std::span<std::byte> constantRange;
  std::span<std::byte> globalRange;

  mutable std::mutex bindingsMutex;
  std::shared_ptr<const Bindings> currentBindings;

  std::once_flag digestOnce;
  Digest ownDigest;
};

} // namespace heddle::device::cpu

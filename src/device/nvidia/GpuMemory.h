// The GPU's memory. The driver's addresses are unified, so a pointer is the same on both sides.

#pragma once

#include "device/cpu/SharedFile.h"
#include "device/nvidia/GpuVirtualMemory.h"

#include <map>

namespace heddle::device::nvidia {

class GpuMemory final : public Memory {
public:
  explicit GpuMemory(Gpu &gpu) : virtualMemory(gpu, *this), gpu(gpu) {}

  void *allocate(std::size_t bytes, MemoryKind kind, std::uint32_t flags) override;
  void release(void *base) override;
  void resize(void *base, std::size_t bytes) override;
  void registerHost(void *base, std::size_t bytes, std::uint32_t flags) override;
  void unregisterHost(void *base) override;
  std::optional<Allocation> find(const void *address) const override;
  bool reserves(const void *address) const override;
  MemoryUsage usage() const override;

  /// Memory that goes with its last owner. `find` does not know it until it is published.
  [[nodiscard]] std::shared_ptr<std::byte> take(std::size_t bytes, MemoryKind kind);
  /// Lets kernels reach the host's range for as long.
  [[nodiscard]] std::shared_ptr<std::byte> pin(void *base, std::size_t bytes);
  /// Makes `allocation` known for as long as the result is held, which holds `storage`.
  [[nodiscard]] std::shared_ptr<std::byte> publish(const Allocation &allocation,
                                                   std::shared_ptr<std::byte> storage);
  /// As Device::share.
  [[nodiscard]] SharedName share(const void *address);
  /// Follows the end of the context.
  void forget();

  GpuVirtualMemory virtualMemory;

private:
  struct Entry : Allocation {
    std::size_t takenBytes = 0;
    std::shared_ptr<std::byte> storage{};          ///< Null if it is only published.
    std::shared_ptr<cpu::SharedFile> handleFile{}; ///< Null until it is shared.
  };

  [[nodiscard]] std::unique_lock<std::mutex> lock() const;
  [[nodiscard]] const Entry *entryBefore(const void *address) const;
  void remove(void *base, bool isRegistered, Status otherwise);

  Gpu &gpu;
  mutable std::mutex mutex;
  std::map<const void *, Entry> directory;
};

} // namespace heddle::device::nvidia

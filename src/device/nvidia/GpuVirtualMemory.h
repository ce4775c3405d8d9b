// Virtual memory, as the driver's. It checks the requests; the table here answers questions.

#pragma once

#include "device/VirtualMemory.h"
#include "device/nvidia/Gpu.h"

#include <map>

namespace heddle::device::nvidia {

class GpuMemory;

class GpuVirtualMemory final : public VirtualMemory {
public:
  GpuVirtualMemory(Gpu &gpu, GpuMemory &memory) : gpu(gpu), memory(memory) {}

  std::span<std::byte> reserve(std::size_t bytes, std::size_t alignment, void *wanted) override;
  void unreserve(std::span<std::byte> range) override;
  std::shared_ptr<Pages> createPages(std::size_t bytes, MemoryKind kind,
                                     bool isExportable) override;
  std::shared_ptr<Pages> importPages(int descriptor) override;
  void map(std::span<std::byte> range, std::shared_ptr<Pages> pages, std::size_t offset) override;
  void unmap(std::span<std::byte> range) override;
  void protect(std::span<std::byte> range, Access access) override;
  View viewAt(const void *address) const override;
  std::unique_ptr<LazyBuffer> createLazyBuffer(std::size_t bytes) override;
  SharedBlock createShared(std::size_t bytes) override;
  std::shared_ptr<std::byte> openShared(const SharedName &name) override;

  /// The accessible mappings that lie without a gap around `address`, as one.
  [[nodiscard]] std::optional<Allocation> find(const void *address) const;
  [[nodiscard]] bool reserves(const void *address) const;

private:
  struct Mapped : View {
    std::byte *end = nullptr;
  };
  using Mappings = std::map<std::byte *, Mapped, std::less<>>;

  [[nodiscard]] Mappings::const_iterator mappingAt(const void *address) const;

  Gpu &gpu;
  GpuMemory &memory;
  mutable std::mutex mutex;
  std::map<const void *, const void *> reservations; ///< Their ends by their starts.
  Mappings mappings;
};

} // namespace heddle::device::nvidia

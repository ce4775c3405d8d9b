// Keeps the objects in step with mappings, which the table learns of when it is asked for them.

#pragma once

#include "tools/check/host/CheckedMemory.h"

namespace heddle::check {

class CheckedVirtualMemory final : public device::VirtualMemory {
public:
  CheckedVirtualMemory(device::VirtualMemory &inner, CheckedMemory &memory, ObjectTable &objects)
      : inner(inner), memory(memory), objects(objects) {}

  std::span<std::byte> reserve(std::size_t bytes, std::size_t alignment, void *wanted) override {
    return inner.reserve(bytes, alignment, wanted);
  }
  void unreserve(std::span<std::byte> range) override;
  std::shared_ptr<device::Pages> createPages(std::size_t bytes, device::MemoryKind kind,
                                             bool isExportable) override;
  std::shared_ptr<device::Pages> importPages(int descriptor) override {
    return inner.importPages(descriptor);
  }
  void map(std::span<std::byte> range, std::shared_ptr<device::Pages> pages,
           std::size_t offset) override;
  void unmap(std::span<std::byte> range) override;
  void protect(std::span<std::byte> range, device::Access access) override;
  View viewAt(const void *address) const override { return inner.viewAt(address); }
  std::unique_ptr<device::LazyBuffer> createLazyBuffer(std::size_t bytes) override {
    return memory.createLazyBuffer(bytes);
  }
  device::SharedBlock createShared(std::size_t bytes) override { return inner.createShared(bytes); }
  std::shared_ptr<std::byte> openShared(const device::SharedName &name) override;

  /// The pages that the program has created, and still holds or maps.
  [[nodiscard]] std::vector<Leak> held() const;

private:
  /// Forgets the live objects in and beside `range`, which may now be joined or cut otherwise.
  void forgetAround(std::span<std::byte> range);

  device::VirtualMemory &inner;
  CheckedMemory &memory;
  ObjectTable &objects;

  mutable std::mutex mutex;
  std::vector<std::pair<std::weak_ptr<device::Pages>, Leak>> created;
};

} // namespace heddle::check

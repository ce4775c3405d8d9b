// A checked device's memory. It allocates from regions of its own, where objects lie far apart and
// addresses are not soon used again, and remembers what has been freed.

#pragma once

#include "device/Device.h"
#include "device/cpu/SharedFile.h"
#include "tools/check/host/Commands.h"
#include "tools/check/host/Lifetimes.h"

namespace heddle::check {

class CheckedMemory final : public device::Memory {
public:
  CheckedMemory(device::Device &inner, unsigned index, ObjectTable &objects, Commands &commands)
      : inner(inner), index(index), objects(objects), commands(commands) {}

  void *allocate(std::size_t bytes, device::MemoryKind kind, std::uint32_t flags) override;
  void release(void *base) override;
  void resize(void *base, std::size_t bytes) override;
  void registerHost(void *base, std::size_t bytes, std::uint32_t flags) override;
  void unregisterHost(void *base) override;
  std::optional<device::Allocation> find(const void *address) const override;
  bool reserves(const void *address) const override;
  device::MemoryUsage usage() const override;

  [[nodiscard]] std::unique_ptr<device::LazyBuffer> createLazyBuffer(std::size_t bytes);
  /// As Device::share.
  [[nodiscard]] device::SharedName share(const void *address);
  /// Follows the inner device's reset.
  void reset();

  // Whether the program holds an allocation, in the order of its calls. The objects follow the
  // order in which the commands run.
  void hold(std::span<std::byte> bytes, Location allocated);
  /// Returns it as a leak, if the program held it.
  std::optional<Leak> giveUp(const void *address, Location freed);
  /// Where the program gave it up, if it has.
  [[nodiscard]] std::optional<Location> givenUpAt(const void *base) const;
  [[nodiscard]] std::vector<Leak> held() const;
  /// Puts a live object at `bytes`, unless there is one, and returns it.
  std::shared_ptr<Tracked> revive(std::span<std::byte> bytes, const Location &allocated);

  [[nodiscard]] bool isForked() const { return inner.fault() == device::Status::Forked; }

  /// It is called first, with no lock of the checker's held.
  static inline std::atomic<void (*)()> onAllocation = nullptr;

private:
  class Buffer;

  struct Owned {
    device::Allocation allocation;
    std::span<std::byte> room; ///< All that was allocated.
    std::shared_ptr<Tracked> object;
    std::optional<Leak> holding{};
    Location givenUp{};
    bool isCharged = false;
    std::optional<device::cpu::SharedFile> file{};

    /// Whole granules, as a file is mapped over them.
    [[nodiscard]] std::span<std::byte> pages() const {
      std::byte *const start = object->storage.get();
      return {start, roundUp(room.data() + room.size() - start, device::cpu::granule)};
    }
  };

  /// Fails in a forked child.
  [[nodiscard]] std::unique_lock<std::mutex> lock() const;
  [[nodiscard]] Region &regionOf(device::MemoryKind kind) const;

  // The caller of these holds the lock.
  [[nodiscard]] Owned *ownedAt(const void *address) const;
  /// Fails with InvalidValue.
  [[nodiscard]] Owned &allocatedAt(const void *base) const;
  /// Fails with OutOfMemory, as does the next.
  Owned &create(std::size_t bytes, device::MemoryKind kind);
  void setCharged(Owned &owned, bool isCharged);
  void destroy(Owned &owned, const Location &freed);
  void forgetOldest();

  device::Device &inner;
  const unsigned index; ///< Among its peers.
  ObjectTable &objects;
  Commands &commands;

  mutable std::mutex mutex;
  mutable std::map<const void *, Owned> allocations;
  std::map<const void *, std::span<std::byte>> registered;
  std::size_t chargedBytes = 0;
  unsigned largeCount = 0;
  std::deque<std::shared_ptr<Tracked>> remembered; ///< Freed, the oldest first.
  std::size_t rememberedBytes = 0;
};

} // namespace heddle::check

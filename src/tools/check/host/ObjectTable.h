// The objects of a device and its peers, by address.

#pragma once

#include "device/Device.h"
#include "tools/check/host/Region.h"
#include "tools/check/host/Territories.h"
#include "tools/check/host/Tracked.h"

#include <map>
#include <shared_mutex>

namespace heddle::check {

/// Safe to call from many threads at once.
class ObjectTable final : public Objects {
public:
  /// From `inner` it learns, when it is asked, of mappings and of the kernels' heap.
  explicit ObjectTable(std::span<device::Device *const> inner);

  std::shared_ptr<Object> find(const void *address) const override { return lookUp(address); }
  std::shared_ptr<Object> nearest(const void *address) const override;
  std::optional<Trespass> trespassOf(Visitor visitor, const Object &object,
                                     std::span<std::byte> bytes) const override {
    return inner.size() > 1 ? territories.trespassOf(visitor, object, bytes) : std::nullopt;
  }
  std::shared_ptr<Object> addPart(void *base, std::size_t size, Location allocated) override;
  void freePart(Object &part, Location freed) override;

  /// As `find`.
  [[nodiscard]] std::shared_ptr<Tracked> lookUp(const void *address) const;
  /// The outermost object that holds `address`, or else `hostMemory`.
  [[nodiscard]] std::shared_ptr<Tracked> wholeAt(const void *address) const;
  /// Whether the address is the device's, even if no object lies there.
  [[nodiscard]] bool reserves(const void *address) const;

  /// An object that is not yet in the table. Fails with OutOfMemory.
  [[nodiscard]] std::shared_ptr<Tracked> make(std::span<std::byte> bytes, Object::Kind kind,
                                              bool isDefined) const;
  /// It takes the place of those that it overlaps.
  void add(std::shared_ptr<Tracked> object);
  std::shared_ptr<Tracked> addPart(std::span<std::byte> bytes, Location allocated,
                                   std::string name);
  /// It passes over those that the module has borrowed.
  void addVariables(unsigned device, const std::shared_ptr<device::LoadedModule> &module,
                    std::span<const device::HostVariable> hostVariables);
  /// Frees its parts too, and gives back the pages of its shadow.
  void markFreed(Tracked &object, const Location &freed);
  void makeAlwaysDefined(Tracked &object);
  /// Forgets the objects that `bytes` overlaps.
  void remove(std::span<std::byte> bytes);
  /// Follows a reset of a device: it forgets its heap, and its variables have their first values.
  void reset(unsigned device);

  /// What kernels have allocated and not freed.
  [[nodiscard]] std::vector<std::shared_ptr<Tracked>> heapBlocks(unsigned device) const;

  /// Stands for all the memory that belongs to no other object. It has no shadow.
  const std::shared_ptr<Tracked> hostMemory = std::make_shared<Tracked>();
  Region deviceRegion;
  Region sharedRegion; ///< For what the host may use too.
  Territories territories;

private:
  using Parts = std::map<Address, std::shared_ptr<Tracked>>;
  struct Entry {
    std::shared_ptr<Tracked> object;
    Parts parts{};
    /// Of a variable. Launches keep the module alive, so only its end tells that it is unloaded.
    std::optional<std::weak_ptr<const void>> module{};
    bool isHeap = false;

    [[nodiscard]] bool isStale() const { return module && module->expired(); }
  };

  /// The caller holds the lock. It may give one that only ends at `address`.
  [[nodiscard]] Entry *entryAt(Address address) const;
  /// Returns whether there is now an object at `address`.
  bool discover(const void *address) const;
  bool discover(unsigned device, const void *address) const;
  void insert(Entry entry) const;

  const std::vector<device::Device *> inner;
  mutable Region shadowRegion;
  mutable std::shared_mutex mutex;
  mutable std::map<Address, Entry> entries;
};

/// What one launch sees: the table's objects, and those of its buffers that are the host's own
/// memory.
class LaunchObjects final : public Objects {
public:
  LaunchObjects(ObjectTable &table, std::span<const std::span<std::byte>> buffers)
      : table(table), buffers(buffers.begin(), buffers.end()) {}

  std::shared_ptr<Object> find(const void *address) const override;
  std::shared_ptr<Object> nearest(const void *address) const override {
    return table.nearest(address);
  }
  std::optional<Trespass> trespassOf(Visitor visitor, const Object &object,
                                     std::span<std::byte> bytes) const override {
    return table.trespassOf(visitor, object, bytes);
  }
  std::shared_ptr<Object> addPart(void *base, std::size_t size, Location allocated) override {
    return table.addPart(base, size, std::move(allocated));
  }
  void freePart(Object &part, Location freed) override { table.freePart(part, std::move(freed)); }

private:
  /// Not before the launch runs, so that a long queue holds no shadows.
  void makeViews() const;

  ObjectTable &table;
  const std::vector<std::span<std::byte>> buffers;
  mutable std::once_flag viewsOnce;
  mutable std::vector<std::shared_ptr<Tracked>> views;
};

} // namespace heddle::check

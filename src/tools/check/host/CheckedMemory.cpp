#include "tools/check/host/CheckedMemory.h"

#include "tools/check/Reporter.h"

#include <utility>

namespace heddle::check {
namespace {

using device::Failure;
using device::MemoryKind;
using device::Status;
using device::cpu::kibibyte;
using device::cpu::mebibyte;

constexpr std::size_t maxRemembered = 16384;
/// What the device counts allocations in, and aligns them to.
constexpr std::size_t unitBytes = 512;

Object::Kind kindOf(MemoryKind kind) {
  return kind == MemoryKind::Device   ? Object::Kind::Device
         : kind == MemoryKind::Pinned ? Object::Kind::Pinned
                                      : Object::Kind::Managed;
}

bool startsDefined() { return reporter().checks().hostWritesDeviceMemory; }

} // namespace

class CheckedMemory::Buffer final : public device::LazyBuffer {
public:
  Buffer(CheckedMemory &memory, Owned &owned) : memory(memory), owned(owned) {}
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() override {
    if (memory.isForked())
      return;
    const std::scoped_lock held(memory.mutex);
    memory.destroy(owned, {});
  }

  std::span<std::byte> bytes() const override { return owned.room; }

  void commit() override {
    const auto held = memory.lock();
    memory.setCharged(owned, true);
  }

  void discard() override {
    const auto held = memory.lock();
    memory.setCharged(owned, false);
    memory.objects.deviceRegion.discard(owned.pages(), /*isShared=*/false);
  }

private:
  CheckedMemory &memory;
  Owned &owned;
};

std::unique_lock<std::mutex> CheckedMemory::lock() const {
  if (isForked())
    throw Failure(Status::Forked);
  return std::unique_lock(mutex);
}

Region &CheckedMemory::regionOf(MemoryKind kind) const {
  return kind == MemoryKind::Device ? objects.deviceRegion : objects.sharedRegion;
}

CheckedMemory::Owned *CheckedMemory::ownedAt(const void *address) const {
  const auto after = allocations.upper_bound(address);
  Owned *const owned = after == allocations.begin() ? nullptr : &std::prev(after)->second;
  return owned != nullptr && device::cpu::contains(owned->room, address) ? owned : nullptr;
}

CheckedMemory::Owned &CheckedMemory::allocatedAt(const void *base) const {
  const auto found = allocations.find(base);
  if (found == allocations.end() || found->second.allocation.isMapped)
    throw Failure(Status::InvalidValue);
  return found->second;
}

void CheckedMemory::setCharged(Owned &owned, bool isCharged) {
  if (owned.isCharged == isCharged)
    return;
  const std::size_t bytes = roundUp(owned.room.size(), unitBytes);
  if (isCharged && chargedBytes + bytes > inner.memory().usage().free)
    throw Failure(Status::OutOfMemory);
  chargedBytes = isCharged ? chargedBytes + bytes : chargedBytes - bytes;
  owned.isCharged = isCharged;
}

CheckedMemory::Owned &CheckedMemory::create(std::size_t bytes, MemoryKind kind) {
  // From here on, the device belongs to this process.
  std::ignore = inner.createQueue();
  if (bytes == 0 || kind == MemoryKind::Registered)
    throw Failure(Status::InvalidValue);
  if (bytes > inner.properties().memoryBytes)
    throw Failure(Status::OutOfMemory);
  // Large arrays that began at like addresses would compete for the same sets of the caches.
  const std::size_t skew = bytes < mebibyte ? 0 : largeCount++ * 43 * unitBytes % (128 * kibibyte);
  while (true) {
    try {
      std::shared_ptr<std::byte> storage = regionOf(kind).take(skew + bytes);
      const std::span room(storage.get() + skew, bytes);
      std::shared_ptr<Tracked> object = objects.make(room, kindOf(kind), startsDefined());
      object->device = index;
      object->storage = std::move(storage);
      return allocations.emplace(room.data(), Owned{{room.data(), bytes, kind}, room, object})
          .first->second;
    } catch (const Failure &) {
      if (remembered.empty())
        throw;
      forgetOldest();
    }
  }
}

void *CheckedMemory::allocate(std::size_t bytes, MemoryKind kind, std::uint32_t flags) {
  if (void (*const listener)() = onAllocation)
    listener();
  Location allocated = hostLocation("allocated", countOf(bytes));
  auto held = lock();
  Owned &owned = create(bytes, kind);
  std::byte *const base = owned.room.data();
  try {
    setCharged(owned, true);
  } catch (const Failure &) {
    allocations.erase(base);
    throw;
  }
  owned.allocation.flags = flags;
  owned.holding = {allocated, bytes};
  // Mesa carves buffers out of large allocations, whose sizes and callers would mislead.
  if (commands.servesOpenGl())
    owned.object->inApisWords = "OpenGL's memory";
  else
    owned.object->allocated = std::move(allocated);
  if (commands.servesVulkan() && !commands.servesOpenGl() && kind != MemoryKind::Device)
    owned.object->inApisWords = "a mappable allocation of " + countOf(bytes);
  objects.add(owned.object);
  held.unlock();
  commands.guardMemory();
  return base;
}

std::unique_ptr<device::LazyBuffer> CheckedMemory::createLazyBuffer(std::size_t bytes) {
  const auto held = lock();
  Owned &owned = create(bytes, MemoryKind::Device);
  owned.allocation.isMapped = true;
  owned.object->allocated = hostLocation("allocated", countOf(bytes));
  owned.object->markFreed({}); // Until its graph runs.
  objects.add(owned.object);
  return std::make_unique<Buffer>(*this, owned);
}

void CheckedMemory::destroy(Owned &owned, const Location &freed) {
  objects.markFreed(*owned.object, owned.givenUp.role.empty() ? freed : owned.givenUp);
  regionOf(owned.allocation.kind).discard(owned.pages(), owned.file.has_value());
  objects.territories.govern(owned.room, nullptr);
  setCharged(owned, false);
  remembered.push_back(owned.object);
  rememberedBytes += owned.object->size;
  allocations.erase(owned.room.data());
  while (remembered.size() > maxRemembered || rememberedBytes > inner.properties().memoryBytes)
    forgetOldest();
}

void CheckedMemory::forgetOldest() {
  const Tracked &oldest = *remembered.front();
  objects.remove({oldest.base, oldest.size});
  rememberedBytes -= oldest.size;
  remembered.pop_front();
}

void CheckedMemory::release(void *base) {
  const Location freed = hostLocation("freed");
  auto held = lock();
  Owned &owned = allocatedAt(base);
  std::shared_ptr<Tracked> object = owned.object;
  destroy(owned, freed);
  held.unlock();
  if (object->isHostVisible)
    commands.guardFreed(std::move(object));
}

void CheckedMemory::resize(void *base, std::size_t bytes) {
  const auto held = lock();
  Owned &owned = allocatedAt(base);
  if (bytes > owned.room.size())
    throw Failure(Status::InvalidValue);
  owned.allocation.size = bytes;
}

void CheckedMemory::registerHost(void *base, std::size_t bytes, std::uint32_t flags) {
  const auto held = lock();
  if (ownedAt(base) != nullptr)
    throw Failure(Status::AlreadyRegistered);
  const std::span range(static_cast<std::byte *>(base), bytes);
  inner.memory().registerHost(base, bytes, flags);
  try {
    const std::shared_ptr<Tracked> object = objects.make(range, Object::Kind::Registered, true);
    object->allocated = hostLocation("allocated", countOf(bytes));
    objects.add(object);
    registered.emplace(base, range);
  } catch (const Failure &) {
    inner.memory().unregisterHost(base);
    throw;
  }
}

void CheckedMemory::unregisterHost(void *base) {
  const auto held = lock();
  inner.memory().unregisterHost(base);
  objects.remove(registered.extract(base).mapped());
}

std::optional<device::Allocation> CheckedMemory::find(const void *address) const {
  auto held = lock();
  if (const Owned *owned = ownedAt(address)) {
    const device::Allocation &allocation = owned->allocation;
    if (device::cpu::contains({allocation.base, allocation.size}, address))
      return allocation;
  }
  held.unlock();
  return inner.memory().find(address);
}

bool CheckedMemory::reserves(const void *address) const {
  const auto held = lock();
  return objects.reserves(address);
}

device::MemoryUsage CheckedMemory::usage() const {
  const auto held = lock();
  device::MemoryUsage usage = inner.memory().usage();
  usage.free -= std::min(usage.free, chargedBytes);
  return usage;
}

device::SharedName CheckedMemory::share(const void *address) {
  while (true) {
    {
      const auto held = lock();
      Owned *const owned = ownedAt(address);
      if (owned == nullptr || owned->allocation.isMapped || owned->allocation.size == 0 ||
          owned->allocation.kind != MemoryKind::Device)
        throw Failure(Status::InvalidValue);
      const std::span pages = owned->pages();
      const auto move = [&] {
        auto file = device::cpu::SharedFile::create(pages.size());
        file.adopt(pages);
        owned->file = std::move(file);
        objects.makeAlwaysDefined(*owned->object);
      };
      if (owned->file || commands.ifQuiet(move))
        return owned->file->name(owned->room.data() - pages.data(), owned->allocation.size);
    }
    commands.block(nullptr, [&] { inner.finish(); });
  }
}

void CheckedMemory::reset() {
  const Location freed = hostLocation("freed", "by the reset of the device");
  const auto held = lock();
  for (auto next = allocations.begin(); next != allocations.end();) {
    Owned &owned = (next++)->second;
    owned.holding.reset();
    if (owned.allocation.isMapped)
      objects.markFreed(*owned.object, freed);
    else
      destroy(owned, freed);
  }
  for (const auto &[base, range] : std::exchange(registered, {}))
    objects.remove(range);
  objects.reset(index);
}

void CheckedMemory::hold(std::span<std::byte> bytes, Location allocated) {
  const auto held = lock();
  if (Owned *owned = ownedAt(bytes.data())) {
    owned->holding = {std::move(allocated), bytes.size()};
    owned->givenUp = {};
  }
}

std::optional<Leak> CheckedMemory::giveUp(const void *address, Location freed) {
  const auto held = lock();
  Owned *const owned = ownedAt(address);
  if (owned == nullptr || !owned->holding)
    return std::nullopt;
  owned->givenUp = std::move(freed);
  return std::exchange(owned->holding, std::nullopt);
}

std::optional<Location> CheckedMemory::givenUpAt(const void *base) const {
  const auto held = lock();
  const Owned *const owned = ownedAt(base);
  if (owned == nullptr || owned->givenUp.role.empty())
    return std::nullopt;
  return owned->givenUp;
}

std::vector<Leak> CheckedMemory::held() const {
  std::vector<Leak> leaks;
  const auto held = lock();
  for (const auto &[base, owned] : allocations)
    if (owned.holding)
      leaks.push_back(*owned.holding);
  return leaks;
}

std::shared_ptr<Tracked> CheckedMemory::revive(std::span<std::byte> bytes,
                                               const Location &allocated) {
  const auto held = lock();
  Owned *const owned = ownedAt(bytes.data());
  if (owned == nullptr)
    return nullptr;
  if (owned->object->isFreed) {
    std::shared_ptr<Tracked> object =
        objects.make(bytes, kindOf(owned->allocation.kind), startsDefined());
    object->device = index;
    object->storage = owned->object->storage;
    object->allocated = allocated;
    if (owned->file)
      objects.makeAlwaysDefined(*object);
    owned->object = object;
    objects.add(std::move(object));
  }
  return owned->object;
}

} // namespace heddle::check

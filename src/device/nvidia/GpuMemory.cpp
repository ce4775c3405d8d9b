#include "device/nvidia/GpuMemory.h"

#include "device/nvidia/GpuProperties.h"
#include "support/Error.h"

namespace heddle::device::nvidia {

std::unique_lock<std::mutex> GpuMemory::lock() const {
  gpu.health.checkProcess();
  return std::unique_lock(mutex);
}

std::shared_ptr<std::byte> GpuMemory::take(std::size_t bytes, MemoryKind kind) {
  if (bytes == 0 || kind == MemoryKind::Registered)
    throw Failure(Status::InvalidValue);
  if (kind == MemoryKind::Pinned) {
    void *base = nullptr;
    gpu.call(&Driver::cuMemHostAlloc, &base, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    return std::static_pointer_cast<std::byte>(gpu.own(base, &Driver::cuMemFreeHost));
  }
  CUdeviceptr base = 0;
  if (kind == MemoryKind::Managed)
    gpu.call(&Driver::cuMemAllocManaged, &base, bytes, CU_MEM_ATTACH_GLOBAL);
  else
    gpu.call(&Driver::cuMemAlloc, &base, bytes);
  return gpu.own(base, &Driver::cuMemFree);
}

std::shared_ptr<std::byte> GpuMemory::pin(void *base, std::size_t bytes) {
  if (attributeOf(gpu, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) == 0)
    unsupported("registered memory and __managed__ variables on a GPU that gives them addresses "
                "of its own",
                "use cudaMallocHost or cudaMallocManaged");
  gpu.call(&Driver::cuMemHostRegister, base, bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
  return std::static_pointer_cast<std::byte>(gpu.own(base, &Driver::cuMemHostUnregister));
}

std::shared_ptr<std::byte> GpuMemory::publish(const Allocation &allocation,
                                              std::shared_ptr<std::byte> storage) {
  {
    const auto held = lock();
    directory.insert_or_assign(allocation.base, Entry{allocation});
  }
  return {allocation.base,
          [this, made = gpu.epoch(), storage = std::move(storage)](std::byte *base) {
            if (!gpu.lasts(made))
              return;
            const std::scoped_lock held(mutex);
            directory.erase(base);
          }};
}

void *GpuMemory::allocate(std::size_t bytes, MemoryKind kind, std::uint32_t flags) {
  const std::shared_ptr<std::byte> storage = take(bytes, kind);
  const auto held = lock();
  directory.emplace(storage.get(), Entry{{storage.get(), bytes, kind, flags}, bytes, storage});
  return storage.get();
}

void GpuMemory::remove(void *base, bool isRegistered, Status otherwise) {
  std::shared_ptr<std::byte> storage; // The driver may wait for the GPU, so it goes after the lock.
  const auto held = lock();
  const auto found = directory.find(base);
  if (found == directory.end() || !found->second.storage ||
      (found->second.kind == MemoryKind::Registered) != isRegistered)
    throw Failure(otherwise);
  storage = std::move(found->second.storage);
  directory.erase(found);
}

void GpuMemory::release(void *base) { remove(base, false, Status::InvalidValue); }
void GpuMemory::unregisterHost(void *base) { remove(base, true, Status::NotRegistered); }

void GpuMemory::resize(void *base, std::size_t bytes) {
  const auto held = lock();
  const auto found = directory.find(base);
  if (found == directory.end() || found->second.takenBytes < std::max<std::size_t>(bytes, 1))
    throw Failure(Status::InvalidValue);
  found->second.size = bytes;
}

void GpuMemory::registerHost(void *base, std::size_t bytes, std::uint32_t flags) {
  if (base == nullptr || bytes == 0 || bytes > ~numberOf(base))
    throw Failure(Status::InvalidValue);
  const Allocation range{static_cast<std::byte *>(base), bytes, MemoryKind::Registered, flags};
  {
    const auto held = lock();
    const Entry *last = entryBefore(range.base + (bytes - 1));
    if (last != nullptr && last->base + last->size > range.base)
      throw Failure(Status::AlreadyRegistered);
  }
  const std::shared_ptr<std::byte> pinned = pin(base, bytes);
  const auto held = lock();
  directory.emplace(base, Entry{range, 0, pinned});
}

const GpuMemory::Entry *GpuMemory::entryBefore(const void *address) const {
  const auto after = directory.upper_bound(address);
  return after != directory.begin() ? &std::prev(after)->second : nullptr;
}

std::optional<Allocation> GpuMemory::find(const void *address) const {
  const auto held = lock();
  const Allocation *entry = entryBefore(address);
  if (entry == nullptr || address >= entry->base + entry->size)
    return virtualMemory.find(address);
  return *entry;
}

bool GpuMemory::reserves(const void *address) const {
  const auto held = lock();
  const Entry *entry = entryBefore(address);
  return (entry != nullptr && address < entry->base + entry->takenBytes) ||
         virtualMemory.reserves(address);
}

MemoryUsage GpuMemory::usage() const {
  MemoryUsage usage;
  gpu.call(&Driver::cuMemGetInfo, &usage.free, &usage.total);
  return usage;
}

void GpuMemory::forget() {
  const auto held = lock();
  directory.clear();
}

} // namespace heddle::device::nvidia

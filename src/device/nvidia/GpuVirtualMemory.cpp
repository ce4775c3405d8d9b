#include "device/nvidia/GpuVirtualMemory.h"

#include "device/cpu/Mapping.h"
#include "device/nvidia/GpuMemory.h"
#include "support/Error.h"

namespace heddle::device::nvidia {
namespace {

class GpuPages final : public Pages {
public:
  GpuPages(Gpu &gpu, CUmemGenericAllocationHandle handle, std::size_t bytes, MemoryKind kind)
      : handle(handle), gpu(gpu), bytes(bytes), ownKind(kind) {}
  // Pages belong to no context.
  ~GpuPages() override {
    if (!gpu.health.isForked())
      gpu.driver.cuMemRelease(handle);
  }

  std::size_t size() const override { return bytes; }
  MemoryKind kind() const override { return ownKind; }
  int exportDescriptor() const override {
    int descriptor = -1;
    gpu.call(&Driver::cuMemExportToShareableHandle, &descriptor, handle,
             CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
    return descriptor;
  }

  const CUmemGenericAllocationHandle handle;

private:
  Gpu &gpu;
  std::size_t bytes;
  MemoryKind ownKind;
};

class GpuLazyBuffer final : public LazyBuffer {
public:
  GpuLazyBuffer(GpuVirtualMemory &owner, GpuMemory &memory, std::size_t size)
      : owner(owner), size(size),
        range(owner.reserve(roundUp(size, VirtualMemory::granularity), 0, nullptr)),
        publication(memory.publish({.base = range.data(), .size = size, .isMapped = true}, {})) {}

  ~GpuLazyBuffer() override {
    publication = nullptr;
    try {
      discard();
      owner.unreserve(range);
    } catch (const std::exception &) {
      return; // The process has been forked, or is ending.
    }
  }

  std::span<std::byte> bytes() const override { return range.first(size); }

  void commit() override {
    const std::scoped_lock held(mutex);
    if (!isCommitted)
      owner.map(range, owner.createPages(range.size(), MemoryKind::Device, false), 0);
    isCommitted = true;
    owner.protect(range, Access::ReadWrite);
  }

  void discard() override {
    const std::scoped_lock held(mutex);
    if (isCommitted)
      owner.unmap(range);
    isCommitted = false;
  }

private:
  GpuVirtualMemory &owner;
  std::size_t size;
  std::span<std::byte> range;
  std::shared_ptr<std::byte> publication;
  std::mutex mutex;
  bool isCommitted = false;
};

} // namespace

std::span<std::byte> GpuVirtualMemory::reserve(std::size_t bytes, std::size_t alignment,
                                               void *wanted) {
  CUdeviceptr address = 0;
  gpu.call(&Driver::cuMemAddressReserve, &address, bytes, alignment, numberOf(wanted), 0);
  const std::span range(reinterpret_cast<std::byte *>(address), bytes);
  const std::scoped_lock held(mutex);
  reservations[range.data()] = range.data() + bytes;
  return range;
}

void GpuVirtualMemory::unreserve(std::span<std::byte> range) {
  gpu.health.checkProcess();
  // One step, because another thread may be given the addresses as soon as they are free.
  const std::scoped_lock held(mutex);
  gpu.call(&Driver::cuMemAddressFree, numberOf(range.data()), range.size());
  reservations.erase(range.data());
}

std::shared_ptr<Pages> GpuVirtualMemory::createPages(std::size_t bytes, MemoryKind kind,
                                                     bool isExportable) {
  if (kind != MemoryKind::Device)
    unsupported("cuMemCreate of the host's memory on an NVIDIA GPU", "use cuMemAllocHost");
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, gpu.device};
  if (isExportable)
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  CUmemGenericAllocationHandle handle = 0;
  gpu.call(&Driver::cuMemCreate, &handle, bytes, &properties, 0);
  return std::make_shared<GpuPages>(gpu, handle, bytes, kind);
}

std::shared_ptr<Pages> GpuVirtualMemory::importPages(int descriptor) {
  CUmemGenericAllocationHandle handle = 0;
  gpu.call(&Driver::cuMemImportFromShareableHandle, &handle,
           reinterpret_cast<void *>(std::intptr_t{descriptor}),
           CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  // The driver does not tell their size.
  return std::make_shared<GpuPages>(gpu, handle, PTRDIFF_MAX, MemoryKind::Device);
}

void GpuVirtualMemory::map(std::span<std::byte> range, std::shared_ptr<Pages> pages,
                           std::size_t offset) {
  gpu.call(&Driver::cuMemMap, numberOf(range.data()), range.size(), offset,
           static_cast<const GpuPages &>(*pages).handle, 0);
  const std::scoped_lock held(mutex);
  mappings[range.data()] = {{std::move(pages), Access::None}, range.data() + range.size()};
}

void GpuVirtualMemory::unmap(std::span<std::byte> range) {
  gpu.call(&Driver::cuMemUnmap, numberOf(range.data()), range.size());
  const std::scoped_lock held(mutex);
  mappings.erase(mappings.lower_bound(range.data()),
                 mappings.lower_bound(range.data() + range.size()));
}

void GpuVirtualMemory::protect(std::span<std::byte> range, Access access) {
  constexpr std::array flags{CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_ACCESS_FLAGS_PROT_READ,
                             CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUmemAccessDesc grant{{CU_MEM_LOCATION_TYPE_DEVICE, gpu.device},
                              flags.at(static_cast<std::size_t>(access))};
  gpu.call(&Driver::cuMemSetAccess, numberOf(range.data()), range.size(), &grant, 1);
  const std::scoped_lock held(mutex);
  for (auto next = mappings.lower_bound(range.data());
       next != mappings.end() && cpu::contains(range, next->first); ++next)
    next->second.access = access;
}

GpuVirtualMemory::Mappings::const_iterator GpuVirtualMemory::mappingAt(const void *address) const {
  const auto after = mappings.upper_bound(address);
  const bool isMapped = after != mappings.begin() && address < std::prev(after)->second.end;
  return isMapped ? std::prev(after) : mappings.end();
}

VirtualMemory::View GpuVirtualMemory::viewAt(const void *address) const {
  const std::scoped_lock held(mutex);
  const auto found = mappingAt(address);
  if (found == mappings.end())
    throw Failure(Status::InvalidValue);
  return {found->second.pages, found->second.access};
}

std::optional<Allocation> GpuVirtualMemory::find(const void *address) const {
  const std::scoped_lock held(mutex);
  const auto found = mappingAt(address);
  if (found == mappings.end() || found->second.access == Access::None)
    return std::nullopt;
  const auto isAlike = [&](Mappings::const_iterator other) {
    return other != mappings.end() && other->second.access == found->second.access;
  };
  std::byte *start = found->first;
  for (auto low = found; isAlike(low); low = mappingAt(start - 1))
    start = low->first;
  std::byte *end = found->second.end;
  for (auto high = found; isAlike(high); high = mappings.find(end))
    end = high->second.end;
  return Allocation{.base = start,
                    .size = static_cast<std::size_t>(end - start),
                    .isMapped = true,
                    .isReadOnly = found->second.access == Access::Read};
}

bool GpuVirtualMemory::reserves(const void *address) const {
  const std::scoped_lock held(mutex);
  const auto after = reservations.upper_bound(address);
  return after != reservations.begin() && address < std::prev(after)->second;
}

std::unique_ptr<LazyBuffer> GpuVirtualMemory::createLazyBuffer(std::size_t bytes) {
  if (bytes > memory.usage().total)
    throw Failure(Status::OutOfMemory);
  return std::make_unique<GpuLazyBuffer>(*this, memory, bytes);
}

} // namespace heddle::device::nvidia

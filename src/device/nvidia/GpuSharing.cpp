// Sharing with other processes. The driver's handle of an allocation is too large for a SharedName,
// so it lies in a file in memory, and the name is that file's. What `createShared` makes is for the
// host alone, and is such a file itself.

#include "device/cpu/Mapping.h"
#include "device/nvidia/GpuMemory.h"

#include <cstring>

namespace heddle::device::nvidia {
namespace {

using cpu::SharedFile;

/// The offset in the name of a handle. No file reaches it, so the CPU's device refuses that name.
constexpr std::uint64_t handleMark = UINT64_MAX;

/// The bytes stay mapped for as long as the result is held.
std::shared_ptr<std::byte> view(const SharedFile &file, std::size_t offset = 0) {
  const auto mapping = std::make_shared<cpu::Mapping>(file.size());
  file.mapOver(mapping->bytes(), 0);
  return {mapping, mapping->bytes().data() + offset};
}

} // namespace

SharedName GpuMemory::share(const void *address) {
  const auto held = lock();
  auto *entry = const_cast<Entry *>(entryBefore(address));
  if (entry == nullptr || address >= entry->base + entry->size || !entry->storage ||
      entry->kind != MemoryKind::Device)
    throw Failure(Status::InvalidValue);
  if (!entry->handleFile) {
    CUipcMemHandle handle{};
    gpu.call(&Driver::cuIpcGetMemHandle, &handle, numberOf(entry->base));
    auto file = std::make_shared<SharedFile>(SharedFile::create(cpu::granule));
    std::memcpy(view(*file).get(), &handle, sizeof handle);
    entry->handleFile = std::move(file);
  }
  return entry->handleFile->name(handleMark, entry->size);
}

SharedBlock GpuVirtualMemory::createShared(std::size_t bytes) {
  gpu.health.claim();
  SharedFile file = SharedFile::create(roundUp(bytes, cpu::granule));
  const SharedName name = file.name(0, bytes);
  const auto owner = std::make_shared<std::pair<std::shared_ptr<std::byte>, SharedFile>>(
      view(file), std::move(file));
  return {{owner, owner->first.get()}, name};
}

std::shared_ptr<std::byte> GpuVirtualMemory::openShared(const SharedName &name) {
  gpu.health.claim();
  if (name.offset != handleMark)
    return view(SharedFile::open(name), name.offset);

  CUipcMemHandle handle{};
  const SharedName ofHandle{name.process, name.descriptor, name.inode, 0, sizeof handle};
  std::memcpy(&handle, view(SharedFile::open(ofHandle)).get(), sizeof handle);
  CUdeviceptr base = 0;
  gpu.call(&Driver::cuIpcOpenMemHandle, &base, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  const std::shared_ptr<std::byte> opened = gpu.own(base, &Driver::cuIpcCloseMemHandle);
  return memory.publish({.base = opened.get(), .size = name.size, .isMapped = true}, opened);
}

} // namespace heddle::device::nvidia

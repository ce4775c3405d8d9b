#include "tools/check/host/CheckedVirtualMemory.h"

namespace heddle::check {

void CheckedVirtualMemory::forgetAround(std::span<std::byte> range) {
  for (std::byte *const beside : {range.data() - 1, range.data() + range.size()}) {
    const std::shared_ptr<Tracked> object = objects.wholeAt(beside);
    if (!object->isFreed && memory.find(beside).value_or(device::Allocation()).isMapped)
      objects.remove({beside, 1});
  }
  objects.remove(range);
}

void CheckedVirtualMemory::unreserve(std::span<std::byte> range) {
  inner.unreserve(range);
  objects.remove(range);
}

std::shared_ptr<device::Pages>
CheckedVirtualMemory::createPages(std::size_t bytes, device::MemoryKind kind, bool isExportable) {
  if (bytes % granularity == 0 && bytes > memory.usage().free)
    throw device::Failure(device::Status::OutOfMemory);
  std::shared_ptr<device::Pages> pages = inner.createPages(bytes, kind, isExportable);
  const std::scoped_lock held(mutex);
  if (created.size() == created.capacity())
    std::erase_if(created, [](const auto &entry) { return entry.first.expired(); });
  created.emplace_back(pages, Leak{hostLocation("allocated", countOf(bytes)), bytes});
  return pages;
}

void CheckedVirtualMemory::map(std::span<std::byte> range, std::shared_ptr<device::Pages> pages,
                               std::size_t offset) {
  inner.map(range, std::move(pages), offset);
  objects.remove(range);
}

void CheckedVirtualMemory::unmap(std::span<std::byte> range) {
  inner.unmap(range);
  forgetAround(range);
  const std::shared_ptr<Tracked> gap = objects.make(range, Object::Kind::Device, true);
  gap->markFreed(hostLocation("freed", "by unmapping"));
  objects.add(gap);
}

void CheckedVirtualMemory::protect(std::span<std::byte> range, device::Access access) {
  inner.protect(range, access);
  forgetAround(range);
}

std::shared_ptr<std::byte> CheckedVirtualMemory::openShared(const device::SharedName &name) {
  std::shared_ptr<std::byte> data = inner.openShared(name);
  std::byte *const base = data.get();
  return {base, [this, data = std::move(data), bytes = name.size](std::byte *start) mutable {
            if (!memory.isForked()) {
              objects.remove({start, bytes});
              objects.territories.govern({start, bytes}, nullptr);
            }
            data.reset();
          }};
}

std::vector<Leak> CheckedVirtualMemory::held() const {
  std::vector<Leak> leaks;
  const std::scoped_lock held(mutex);
  for (const auto &[pages, leak] : created)
    if (!pages.expired())
      leaks.push_back(leak);
  return leaks;
}

} // namespace heddle::check

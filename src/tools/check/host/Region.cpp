#include "tools/check/host/Region.h"

#include "device/Status.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

namespace heddle::check {
namespace {

using namespace device::cpu;

constexpr std::size_t largeBytes = 2 * mebibyte;
constexpr std::size_t maxMargin = 256 * mebibyte;
/// For margins, freed objects that are remembered, and the gaps that those leave.
constexpr std::size_t reservedPerByte = 8;
constexpr std::size_t minZoneBytes = std::size_t{64} << 30;
constexpr std::size_t maxZoneBytes = std::size_t{4} << 40;

} // namespace

std::size_t pageBytes() {
  static const std::size_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

std::span<std::byte> pagesAround(std::span<std::byte> bytes) {
  const std::size_t head = reinterpret_cast<std::uintptr_t>(bytes.data()) % pageBytes();
  return {bytes.data() - head, roundUp(head + bytes.size(), pageBytes())};
}

Region::Region(std::size_t capacity)
    : zoneBytes(
          roundUp(std::clamp(reservedPerByte * capacity, minZoneBytes, maxZoneBytes), hugePage)) {}

int Region::protection() const { return isAccessible ? PROT_READ | PROT_WRITE : PROT_NONE; }

std::shared_ptr<std::byte> Region::take(std::size_t bytes) {
  const bool isLarge = bytes >= largeBytes;
  const std::size_t step = isLarge ? hugePage : granule;
  const std::size_t margin = roundUp(std::clamp<std::size_t>(bytes / 2, 1, maxMargin), step);
  const std::size_t reach = roundUp(bytes, step) + (2 * margin);

  const std::scoped_lock held(mutex);
  Zone &zone = zones[isLarge ? 1 : 0];
  if (zone.mapping.bytes().empty()) {
    zone.mapping = Mapping::aligned(zoneBytes, hugePage, nullptr);
    zone.unused.add(zone.mapping.bytes());
    madvise(zone.mapping.bytes().data(), zoneBytes, MADV_DONTDUMP);
    if (isLarge)
      Mapping::preferHugePages(zone.mapping.bytes());
  }
  std::byte *const start = zone.unused.take(reach);
  if (start == nullptr)
    throw device::Failure(device::Status::OutOfMemory);

  std::byte *const first = zone.mapping.bytes().data();
  if (const std::size_t end = start + reach - first; end > zone.usedBytes) {
    if (mprotect(first + zone.usedBytes, end - zone.usedBytes, protection()) != 0) {
      zone.unused.add({start, reach});
      throw device::Failure(device::Status::OutOfMemory);
    }
    zone.usedBytes = end;
  }
  return {start + margin, [this, &zone, start, reach](std::byte *) {
            madvise(start, reach, MADV_DONTNEED);
            const std::scoped_lock held(mutex);
            zone.unused.add({start, reach});
          }};
}

void Region::discard(std::span<std::byte> bytes, bool isShared) {
  const std::span pages = pagesAround(bytes);
  if (!isShared) {
    // A large piece's last huge page reaches beyond it.
    const bool isLarge = bytes.size() >= largeBytes + granule;
    madvise(pages.data(), isLarge ? roundUp(pages.size(), hugePage) : pages.size(), MADV_DONTNEED);
    return;
  }
  const std::scoped_lock held(mutex);
  Mapping::detach(pages);
  mprotect(pages.data(), pages.size(), protection());
}

bool Region::holds(const void *address) const {
  const std::scoped_lock held(mutex);
  return std::ranges::any_of(zones, [&](const Zone &zone) {
    return contains(zone.mapping.bytes().first(zone.usedBytes), address);
  });
}

bool Region::wasUsed() const {
  const std::scoped_lock held(mutex);
  return std::ranges::any_of(zones, [](const Zone &zone) { return zone.usedBytes != 0; });
}

void Region::setAccessible(bool isNowAccessible) {
  const std::scoped_lock held(mutex);
  isAccessible = isNowAccessible;
  for (const Zone &zone : zones)
    if (zone.usedBytes != 0)
      mprotect(zone.mapping.bytes().data(), zone.usedBytes, protection());
}

} // namespace heddle::check

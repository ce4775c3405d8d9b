#include "device/cpu/tuning/LaunchInputs.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace heddle::device::cpu {
namespace {

constexpr std::size_t pointerBytes = sizeof(void *);
/// Arguments beyond these are tables, and their pointers do not count towards a launch's data.
constexpr std::size_t maxSearchedBytes = 512;

} // namespace

const std::byte *LaunchInputs::pointerAt(std::size_t offset) const {
  const std::byte *pointer = nullptr;
  std::memcpy(static_cast<void *>(&pointer), &arguments[offset], pointerBytes);
  return pointer;
}

std::optional<Allocation> LaunchInputs::allocationAt(std::size_t offset) const {
  const std::byte *pointer = pointerAt(offset);
  return memory != nullptr && pointer != nullptr ? memory->find(pointer) : std::nullopt;
}

/// `known` is the offset of one such pointer.
std::size_t LaunchInputs::firstPointerInto(const Allocation &allocation, std::size_t known) const {
  for (std::size_t offset = 0; offset < known; offset += pointerBytes)
    if (std::bit_cast<std::uintptr_t>(pointerAt(offset)) -
            std::bit_cast<std::uintptr_t>(allocation.base) <
        allocation.size)
      return offset;
  return known;
}

std::uint64_t LaunchInputs::numberBuffer(std::size_t offset) const {
  const std::optional<Allocation> allocation = allocationAt(offset);
  // Memory that is mapped or is the host's own may also lie at another address.
  if (!allocation || allocation->isMapped || allocation->kind == MemoryKind::Registered ||
      offset % pointerBytes != 0)
    return 0;
  // The pointer may be another allocation's, less a bias, or the end of the one before.
  if (pointerAt(offset) != allocation->base || memory->find(allocation->base - 1))
    return 0;
  return 1 + (firstPointerInto(*allocation, offset) / pointerBytes);
}

bool LaunchInputs::outgrowsCache() const {
  std::size_t bytes = 0;
  for (std::size_t offset = 0;
       offset + pointerBytes <= std::min(arguments.size(), maxSearchedBytes);
       offset += pointerBytes)
    if (const auto allocation = allocationAt(offset);
        allocation && firstPointerInto(*allocation, offset) == offset)
      bytes += allocation->size;
  // The rest of the cache holds other data, and other processes'.
  return bytes > cacheBytes / 4 * 3;
}

std::uint64_t LaunchInputs::bitsOf(LaunchValue which) const {
  switch (which.source) {
  case LaunchValue::Source::GridSize:
    return gridSize[which.place];
  case LaunchValue::Source::DynamicSharedBytes:
    return dynamicSharedBytes;
  case LaunchValue::Source::Buffer:
    return numberBuffer(which.place);
  case LaunchValue::Source::OutgrowsCache:
    return outgrowsCache() ? 1 : 0;
  case LaunchValue::Source::Argument:
    break;
  }
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &arguments[which.place], which.bytes);
  return bits;
}

LaunchValues LaunchInputs::read(std::span<const LaunchValue> decisive) const {
  LaunchValues values{{}, blockCount()};
  values.decisive.reserve(decisive.size());
  for (const LaunchValue which : decisive)
    values.decisive.push_back({which, bitsOf(which)});
  return values;
}

bool LaunchValues::has(const FixedValue &value) const {
  return std::ranges::find(decisive, value) != decisive.end();
}

std::vector<FixedValue> LaunchValues::among(std::vector<FixedValue> values) const {
  std::erase_if(values, [&](const FixedValue &value) { return !has(value); });
  return values;
}

bool LaunchValues::hasAll(std::span<const FixedValue> values) const {
  return std::ranges::all_of(values, [&](const FixedValue &value) { return has(value); });
}

} // namespace heddle::device::cpu

// A range of the address space with an owner. It is inaccessible until parts of it are opened.

#pragma once

#include "support/Rounding.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace heddle::device::cpu {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;
/// A multiple of the page size of every host.
inline constexpr std::size_t granule = 64 * kibibyte;
inline constexpr std::size_t hugePage = 2 * mebibyte;

inline std::byte *alignUp(std::byte *address, std::size_t alignment) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  return address + (roundUp(number, alignment) - number);
}

inline bool contains(std::span<const std::byte> range, const void *address) {
  return reinterpret_cast<std::uintptr_t>(address) -
             reinterpret_cast<std::uintptr_t>(range.data()) <
         range.size();
}

/// Parts are whole granules. What cannot be done is thrown as Failure(OutOfMemory).
class Mapping {
public:
  Mapping() = default;
  explicit Mapping(std::size_t bytes);
  /// It starts at `wanted` if that is aligned and free.
  [[nodiscard]] static Mapping aligned(std::size_t bytes, std::size_t alignment, void *wanted);
  Mapping(Mapping &&other) noexcept : range(std::exchange(other.range, {})) {}
  Mapping &operator=(Mapping &&other) noexcept {
    std::swap(range, other.range);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] std::span<std::byte> bytes() const { return range; }

  /// Makes `part` readable and writable. Its pages are committed when they are first touched.
  static void open(std::span<std::byte> part);
  /// Gives an open part's pages back, and makes it inaccessible again.
  static void close(std::span<std::byte> part);
  /// As `close`, for a part over which shared pages have been mapped.
  static void detach(std::span<std::byte> part);
  /// Makes a piece of an open part inaccessible for good.
  static void guard(std::span<std::byte> part);
  static void preferHugePages(std::span<std::byte> part);
  /// Zeroes any range of an open part, without committing its pages.
  static void zero(std::span<std::byte> bytes);

private:
  std::span<std::byte> range;
};

} // namespace heddle::device::cpu

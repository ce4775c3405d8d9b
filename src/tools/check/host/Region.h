// Address space of the checker's own. Each piece has pages to itself and wide margins, and all the
// pieces can be made inaccessible at once. The margins are mapped, so a stray access harms nothing.

#pragma once

#include "device/cpu/FreeRanges.h"
#include "device/cpu/Mapping.h"

#include <array>
#include <memory>
#include <mutex>

namespace heddle::check {

[[nodiscard]] std::size_t pageBytes();
/// The pages that `bytes` touches.
[[nodiscard]] std::span<std::byte> pagesAround(std::span<std::byte> bytes);

/// Safe to call from many threads at once. It has to outlive its pieces.
class Region {
public:
  /// `capacity` is the most that its pieces will hold.
  explicit Region(std::size_t capacity);

  /// Zeros from the start of a page. Their addresses are not used again while the result lives.
  /// Fails with OutOfMemory.
  [[nodiscard]] std::shared_ptr<std::byte> take(std::size_t bytes);
  /// Gives the pages of a part of a piece back to the system, even those of a shared file.
  void discard(std::span<std::byte> bytes, bool isShared);

  [[nodiscard]] bool holds(const void *address) const;
  [[nodiscard]] bool wasUsed() const;
  /// It overrides what mprotect has done to parts of the region.
  void setAccessible(bool isAccessible);

private:
  struct Zone {
    device::cpu::Mapping mapping;
    device::cpu::FreeRanges unused;
    std::size_t usedBytes = 0; ///< No piece has ever lain beyond these.
  };

  [[nodiscard]] int protection() const;

  const std::size_t zoneBytes;
  mutable std::mutex mutex;
  /// Small pieces and large ones. Only the latter get huge pages.
  std::array<Zone, 2> zones;
  bool isAccessible = true;
};

} // namespace heddle::check

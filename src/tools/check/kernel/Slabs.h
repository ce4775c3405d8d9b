// Memory that lasts for one launch. The next launch gets the same pages, so it takes no page
// faults, and the checker's memory does not grow with the number of launches.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace heddle::check {

/// For one thread at a time. What it has given may be used by any.
class Slabs {
public:
  Slabs() = default;
  Slabs(const Slabs &) = delete;
  Slabs &operator=(const Slabs &) = delete;
  ~Slabs();

  /// All zeros, which must be a valid Item. At most 512 KiB.
  template <typename Item>
  [[nodiscard]] Item *take(std::size_t count) {
    return static_cast<Item *>(takeBytes(count * sizeof(Item)));
  }

private:
  void *takeBytes(std::size_t bytes);

  std::span<std::byte> rest;
  std::vector<std::byte *> taken;
};

} // namespace heddle::check

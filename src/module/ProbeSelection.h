#pragma once

#include <compare>

namespace heddle::probe {

/// Which probes a kernel has: see Probes.h.
struct Selection {
  bool memory = false;
  bool definedness = false; ///< It needs `memory`.
  bool races = false;       ///< So does this.
  bool synchronization = false;

  [[nodiscard]] bool any() const { return memory || synchronization; }
  auto operator<=>(const Selection &) const = default;
};

} // namespace heddle::probe

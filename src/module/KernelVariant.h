// Everything, besides its module, that decides a kernel's machine code.

#pragma once

#include "support/Target.h"

#include <array>
#include <cstdint>

namespace heddle {

struct KernelVariant {
  Engine engine = Engine::Auto;
  Isa isa = Isa::Native;
  /// The block's shape. An extent of 0 makes code that serves any extent in that dimension.
  std::array<std::uint32_t, 3> blockSize{};
  /// Set if the grid has 2^31 threads or more along x, so that a thread's index may overflow an
  /// int.
  bool hugeGrid = false;
  /// Set if the grid is not the whole of its range, or that has an offset.
  bool partOfRange = false;
  /// Makes each warp a fiber, so that the runtime chooses their order.
  bool scheduleWarps = false;

  auto operator<=>(const KernelVariant &) const = default;
};

} // namespace heddle

// Everything, besides its module, that decides a kernel's machine code.

#pragma once

#include "module/ProbeSelection.h"
#include "support/Target.h"

#include <array>
#include <cstdint>
#include <vector>

namespace heddle {

/// An integer that a launch gives to all of its threads, or a fact about its pointers.
struct LaunchValue {
  enum class Source : std::uint8_t {
    Argument,
    GridSize,
    DynamicSharedBytes,
    /// For a pointer among the arguments, a number that it shares with those to the start of the
    /// same allocation, and with no others. 0 for any other pointer.
    Buffer,
    OutgrowsCache, ///< 1 if the allocations that the arguments point to do.
  };

  Source source = Source::Argument;
  std::uint8_t bytes = 4;
  std::uint16_t place = 0; ///< An offset into the arguments, or an axis of the grid.

  auto operator<=>(const LaunchValue &) const = default;
};

struct FixedValue {
  LaunchValue which;
  std::uint64_t bits = 0;

  auto operator<=>(const FixedValue &) const = default;
};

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
  /// Asks for unoptimised code that a debugger can show. Only for the reference engine.
  bool debug = false;
  probe::Selection probes{};

  Strategy strategy{};
  /// The code serves only launches that have these values.
  std::vector<FixedValue> fixed{};
  /// Asks for code that is cheap to compile if the kernel has at least this many instructions. The
  /// image then says that it is provisional. 0 never does.
  std::uint32_t quickFrom = 0;

  /// 0 if the code serves blocks of any size.
  [[nodiscard]] unsigned blockThreads() const { return blockSize[0] * blockSize[1] * blockSize[2]; }
  auto operator<=>(const KernelVariant &) const = default;
};

} // namespace heddle

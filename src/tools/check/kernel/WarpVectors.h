// The work on a whole warp's lanes that pays in vector code, for each CPU.

#pragma once

#include "tools/check/kernel/BlockOrder.h"

namespace heddle::check {

/// The least and the greatest offset of the active lanes.
[[nodiscard]] std::pair<std::uint64_t, std::uint64_t>
boundsOf(const probe::Operands::Column &offsets, LaneMask lanes);
/// A bit for each lane whose offset is `bytes` past the lane before.
[[nodiscard]] LaneMask findNeighbours(const probe::Operands::Column &offsets, std::uint64_t bytes);

/// For each of a Ledger's planes, where lane 0's cell would be. The other lanes' follow it.
using Rows = std::array<Record *, 3>;

struct RowOfAccesses {
  Record first;
  unsigned packShift; ///< Each of the row's lanes stands for 2^packShift threads.
};

enum class Entry : std::uint8_t {
  Made,
  NeedsSecond, ///< Nothing has changed, and it will do once there is that plane.
  Doubtful,    ///< Nothing has changed, and the lanes have to be judged one by one.
};

// These enter the lanes' accesses where the horizon shows that they race with nothing.
/// There must be a plane for writes.
[[nodiscard]] Entry enterWrites(const Rows &rows, LaneMask lanes, RowOfAccesses own,
                                const Horizon &horizon);
/// For a class that does not conflict with itself. There must be a first plane.
[[nodiscard]] Entry enterOthers(const Rows &rows, LaneMask lanes, RowOfAccesses own,
                                const Horizon &horizon);

} // namespace heddle::check

// A region as bytes in memory, and its rows as the pieces of a routine.

#pragma once

#include "graphics/Transfers.h"

namespace heddle::graphics {

/// Its slices are planes, and its rows are rows of blocks if it is compressed.
struct Box {
  std::byte *start = nullptr;
  device::Extent extent;
  device::Pitch pitch;

  [[nodiscard]] static Box of(const Region &region);

  [[nodiscard]] std::byte *row(std::size_t slice, std::size_t index) const {
    return start + (slice * pitch.slice) + (index * pitch.row);
  }
  [[nodiscard]] device::Operand as(device::Operand::Use use) const {
    return {.use = use, .start = start, .extent = extent, .pitch = pitch};
  }
};

/// Rows from `first` up to `end`, of one slice of the destination.
using Band = std::function<void(std::size_t slice, std::size_t first, std::size_t end)>;

/// Writes all of `destination`, and may read `source`.
[[nodiscard]] device::Routine inBands(const char *name, const Box &destination,
                                      const std::optional<Box> &source, Band band);

} // namespace heddle::graphics

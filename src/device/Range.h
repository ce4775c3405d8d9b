// A range of threads of any size, and the grids that run it.

#pragma once

#include "device/Device.h"

#include <vector>

namespace heddle::device {

using RangeShape = std::array<std::uint64_t, 3>;

struct Range {
  unsigned dimensions = 1;
  RangeShape offset{};
  RangeShape threads{1, 1, 1};
};

/// A block of at most `maxThreads` that fills the lanes and leaves work for every worker. Unless it
/// `mustDivide` the range, there may be smaller blocks at the range's ends.
[[nodiscard]] Shape chooseBlock(const RangeShape &threads, unsigned maxThreads, bool mustDivide,
                                const Properties &properties);

/// Copies of `model`, whose block is the range's, that together run the range: none if it is empty.
/// Fails with InvalidShape if it needs more than 65,536.
[[nodiscard]] std::vector<Launch> cutIntoGrids(const Launch &model, const Range &range,
                                               const Properties &properties);

} // namespace heddle::device

#include "tools/check/kernel/WarpVectors.h"

#include "support/WidestVectors.h"

#include <cstring>

namespace heddle::check {
namespace {

using Cells = Ledger::Cells;
using Vector [[clang::ext_vector_type(probe::lanes)]] = std::uint64_t;
using Mask [[clang::ext_vector_type(probe::lanes)]] = bool;

// Vectors go by reference: how they would be passed depends on the CPU.
#define INLINE [[gnu::always_inline]] inline
#define MASK(lanes) __builtin_bit_cast(Mask, static_cast<LaneMask>(lanes))
#define LANES(test) __builtin_bit_cast(LaneMask, __builtin_convertvector(test, Mask))

constexpr auto threadSteps = [] {
  std::array<Record, probe::lanes> steps{};
  for (unsigned lane = 0; lane < steps.size(); ++lane)
    steps[lane] = lane * record::oneThread;
  return steps;
}();

INLINE void spread(Vector &records, RowOfAccesses own) {
  std::memcpy(&records, threadSteps.data(), sizeof records);
  records = (records << own.packShift) + own.first;
}

INLINE void load(Vector &records, const Record *row, LaneMask lanes) {
  records = __builtin_masked_load(MASK(lanes), row, Vector{});
}

/// The lanes that Horizon::orders is false for.
INLINE LaneMask unordered(const Vector &earlier, const Vector &own, const Horizon &horizon) {
  const Vector apart = (earlier ^ own) & horizon.threadBits;
  LaneMask lanes = LANES(earlier - horizon.recent < horizon.recentSpan) & LANES(earlier != 0) &
                   LANES(apart != 0);
  if (horizon.warpSpan != 0)
    lanes &= LANES(apart >= probe::lanes * record::oneThread) |
             LANES(earlier - horizon.recent >= horizon.warpSpan);
  return lanes;
}

/// The lanes that Horizon::isAlike is false for.
INLINE LaneMask unlike(const Vector &earlier, Record own, const Horizon &horizon) {
  return LANES(((earlier ^ own) & record::classBits) != 0) & LANES(earlier != 0) &
         (horizon.isShared ? LANES(earlier - horizon.recent < horizon.recentSpan) : ~0U);
}

} // namespace

HEDDLE_FOR_EACH_CPU std::pair<std::uint64_t, std::uint64_t>
boundsOf(const probe::Operands::Column &offsets, LaneMask lanes) {
  const Vector active = __builtin_masked_load(MASK(lanes), offsets.data(),
                                              Vector{} + offsets[std::countr_zero(lanes)]);
  return {__builtin_reduce_min(active), __builtin_reduce_max(active)};
}

HEDDLE_FOR_EACH_CPU LaneMask findNeighbours(const probe::Operands::Column &offsets,
                                            std::uint64_t bytes) {
  Vector own;
  std::memcpy(&own, offsets.data(), sizeof own);
  const Vector before =
      __builtin_shufflevector(own, own, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
                              17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  return LANES(own - before == bytes);
}

HEDDLE_FOR_EACH_CPU Entry enterWrites(const Rows &rows, LaneMask lanes, RowOfAccesses own,
                                      const Horizon &horizon) {
  Vector records;
  Vector earlier;
  spread(records, own);
  for (const Record *row : rows) {
    if (row == nullptr)
      continue;
    load(earlier, row, lanes);
    if (unordered(earlier, records, horizon) != 0)
      return Entry::Doubtful;
  }
  __builtin_masked_store(MASK(lanes), records, rows[Cells::Written]);
  return Entry::Made;
}

HEDDLE_FOR_EACH_CPU Entry enterOthers(const Rows &rows, LaneMask lanes, RowOfAccesses own,
                                      const Horizon &horizon) {
  Vector records;
  Vector one;
  Vector other{};
  spread(records, own);
  if (rows[Cells::Written] != nullptr) {
    load(one, rows[Cells::Written], lanes);
    if (unordered(one, records, horizon) != 0)
      return Entry::Doubtful;
  }
  if (rows[Cells::Second] != nullptr) {
    load(other, rows[Cells::Second], lanes);
    if (unlike(other, own.first, horizon) != 0)
      return Entry::Doubtful;
  }
  load(one, rows[Cells::First], lanes);
  if (unlike(one, own.first, horizon) != 0)
    return Entry::Doubtful;

  const LaneMask taken = unordered(one, records, horizon);
  if (taken != 0) {
    if (horizon.seesFurther)
      return Entry::Doubtful;
    if (rows[Cells::Second] == nullptr)
      return Entry::NeedsSecond;
    const Vector fromOwn = (one ^ records) & horizon.threadBits;
    const Vector fromOther = (one ^ other) & horizon.threadBits;
    LaneMask replaced = ~unordered(other, records, horizon);
    for (const Record step : {probe::lanes * record::oneThread, horizon.span})
      replaced |= LANES(fromOwn >= step) & LANES(fromOther < step);
    __builtin_masked_store(MASK(taken & replaced), records, rows[Cells::Second]);
  }
  __builtin_masked_store(MASK(lanes & ~taken), records, rows[Cells::First]);
  return Entry::Made;
}

} // namespace heddle::check

#include "tools/profile/kernel/Quotes.h"

#include "support/WidestVectors.h"

#include <utility>

namespace heddle::profile {
namespace {

constexpr auto weights = [] {
  std::array<std::uint32_t, probe::lanes> all{};
  std::uint32_t state = 1;
  for (std::uint32_t &weight : all)
    weight = (state = state * 0x2c9277b5 + 0xac564b05) | 1;
  return all;
}();

/// The hash is in the low half. The high one is not zero if a distance does not fit.
HEDDLE_FOR_EACH_CPU std::uint64_t takeDistances(const std::uint64_t *__restrict addresses,
                                                LaneMask mask, std::uint64_t first,
                                                std::int32_t *__restrict distances) {
  constexpr std::uint64_t bias = std::uint64_t{1} << 31;
  std::uint64_t overflows = 0;
  std::uint32_t hash = 0;
#pragma clang loop vectorize_width(16) interleave_count(2)
  for (unsigned lane = 0; lane < probe::lanes; ++lane) {
    const std::uint64_t distance = (addresses[lane] - first) & -std::uint64_t{mask >> lane & 1};
    overflows |= distance + bias;
    distances[lane] = static_cast<std::int32_t>(distance);
    hash += static_cast<std::uint32_t>(distance) * weights[lane];
  }
  return overflows >> 32 << 32 | hash;
}

/// memcmp is a call, and stops to look at each register's worth.
bool areEqual(const auto &first, const auto &second) {
  std::int32_t differences = 0;
  for (unsigned lane = 0; lane < probe::lanes; ++lane)
    differences |= first[lane] ^ second[lane];
  return differences == 0;
}

} // namespace

bool Pattern::take(const Lanes &lanes, RequestKind itsKind) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  kind = itsKind;
  mask = lanes.threads.mask;
  stride = lanes.call.stride;
  const std::uint64_t shape =
      stride == probe::Call::scattered
          ? takeDistances(lanes.operands.offsets.data(), mask,
                          lanes.offsetOf(std::countr_zero(mask)), distances.data())
          : static_cast<std::uint32_t>(stride);
  hash = ((std::uint64_t{mask} << 32 | shape) * golden + kind.bits());
  hash = (hash ^ hash >> 32) * golden;
  return shape >> 32 == 0;
}

Addresses Pattern::addressesFrom(std::uint64_t first) const {
  const std::int64_t firstLane = std::countr_zero(mask);
  Addresses addresses;
  for (unsigned lane = 0; lane < probe::lanes; ++lane)
    addresses[lane] =
        first + (stride == probe::Call::scattered ? distances[lane] : stride * (lane - firstLane));
  return addresses;
}

bool Pattern::operator==(const Pattern &other) const {
  return kind.bits() == other.kind.bits() && mask == other.mask && stride == other.stride &&
         (stride != probe::Call::scattered || areEqual(distances, other.distances));
}

const std::shared_ptr<Tariff> &Tariffs::of(const Pattern &pattern, bool insists) {
  static constinit std::shared_ptr<Tariff> none;
  // Arrays that are gathered by the same indices give a pattern twice or thrice.
  constexpr unsigned comingsToKeep = 4;
  Slot &slot = slots[pattern.hash >> 48 & (slots.size() - 1)];
  slot.comings = std::exchange(slot.hash, pattern.hash) == pattern.hash ? slot.comings + 1 : 1;
  if (slot.comings < comingsToKeep && !insists)
    return none;
  if (slot.tariff && slot.tariff->pattern == pattern)
    return slot.tariff;
  if (slot.tariff.use_count() != 1)
    slot.tariff = std::make_shared<Tariff>();
  slot.tariff->pattern = pattern;
  slot.tariff->quotes.clear();
  slot.tariff->places.clear();
  return slot.tariff;
}

} // namespace heddle::profile

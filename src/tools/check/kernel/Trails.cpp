#include "tools/check/kernel/Trails.h"

#include "tools/check/kernel/WarpVectors.h"

namespace heddle::check {

void Trails::leave(Trail &trail) {
  if (trail.run.begin < trail.run.end)
    trail.ledger->mark(trail.access, trail.run.begin, trail.run.end, slabs);
  widen(trail.hull, std::exchange(trail.run, nothing));
}

void Trails::end(std::uint32_t site) {
  Trail &trail = trails[site];
  if (trail.ledger == nullptr)
    return;
  leave(trail);
  widen(traces.try_emplace({trail.ledger, site, trail.access}, nothing).first->second, trail.hull);
}

const Traces &Trails::settle() {
  for (std::uint32_t site = 0; site < trails.size(); ++site)
    end(site);
  return traces;
}

void Trails::scatter(const Lanes &lanes, const CheckedView &view, Access access,
                     std::size_t bytes) {
  constexpr std::size_t wordBits = Ledger::wordBits;
  Ledger &ledger = *view.ledger;
  // Lanes that fall into one word of bits mark it together.
  std::size_t word = 0;
  std::uint64_t bits = 0;
  const std::uint64_t own = ~std::uint64_t{0} >> (wordBits - std::min(bytes, wordBits));
  forEachLane(lanes.threads.mask, [&](unsigned lane) {
    const std::size_t begin = view.origin + lanes.offsetOf(lane);
    if (begin % wordBits + bytes > wordBits)
      return ledger.mark(access, begin, begin + bytes, slabs);
    if (begin / wordBits != word && bits != 0)
      ledger.markWord(access, word, std::exchange(bits, 0), slabs);
    word = begin / wordBits;
    bits |= own << begin % wordBits;
  });
  if (bits != 0)
    ledger.markWord(access, word, bits, slabs);
}

void Trails::follow(const Lanes &lanes, const CheckedView &view, Access access, std::size_t bytes) {
  const LaneMask mask = lanes.threads.mask;
  const bool isScattered = lanes.call.stride == probe::Call::scattered;
  const unsigned first = std::countr_zero(mask);
  const auto [least, greatest] =
      isScattered ? boundsOf(lanes.operands.offsets, mask)
                  : std::pair<std::uint64_t, std::uint64_t>(std::minmax(
                        {lanes.offsetOf(first), lanes.offsetOf(std::bit_width(mask) - 1)}));
  const ByteSet::Run bounds{view.origin + least, view.origin + greatest + bytes};
  const bool isUnbroken = std::has_single_bit((std::uint64_t{mask} >> first) + 1);
  if (least == greatest || (isUnbroken && !isScattered &&
                            static_cast<std::size_t>(std::abs(lanes.call.stride)) <= bytes))
    return follow(lanes.site(), *view.ledger, access, bounds);

  Trail &trail = trailOf(lanes.site(), *view.ledger, access);
  widen(trail.hull, bounds);
  if (view.ledger->isMarkedWhole(access, bounds.begin, bounds.end))
    return;
  const LaneMask neighbours =
      isScattered ? findNeighbours(lanes.operands.offsets, bytes) & mask << 1 & mask : 0;
  constexpr int maxRuns = 4;
  if (std::popcount(mask & ~neighbours) > maxRuns)
    return scatter(lanes, view, access, bytes);
  forEachLane(mask & ~neighbours, [&](unsigned lane) {
    const std::size_t begin = view.origin + lanes.offsetOf(lane);
    const unsigned count = 1 + std::countr_one(std::uint64_t{neighbours} >> (lane + 1));
    view.ledger->mark(access, begin, begin + count * bytes, slabs);
  });
}

} // namespace heddle::check

#include "device/cpu/tuning/Race.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace heddle::device::cpu {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortestSlice = 15us;
constexpr Duration longestSlice = 1ms;
constexpr std::size_t fewestHeats = 3;
/// Slices are cut to spread this many heats over a grid, whose parts may differ in kind.
constexpr std::size_t heatsPerGrid = 24;
/// A round ends inside a launch once it has had this many, or this long.
constexpr std::size_t mostHeats = 4 * heatsPerGrid;
constexpr Duration longestRound = 500ms;

} // namespace

Race::Race(std::vector<const abi::KernelImage *> images, unsigned seats, const Budget &clock)
    : entrants(std::move(images)), clock(clock), lanes(seats),
      remaining((1U << entrants.size()) - 1) {
  for (unsigned seat = 0; seat < seats; ++seat)
    lanes[seat].random.seed(seat + 1);
}

void Race::run(unsigned seat, BlockRun blocks, std::uint64_t gridBlocks,
               const RunBlocks &runBlocks) {
  Lane &lane = lanes[seat];
  if (const unsigned current = round; std::exchange(lane.round, current) != current) {
    lane.waiting = 0;
    lane.blockTime = {};
  }
  while (blocks.first < blocks.last && isTiming) {
    if (lane.waiting == 0)
      beginHeat(lane, gridBlocks);
    const std::size_t entrant = lane.order[lane.waiting - 1];
    const std::uint64_t count = std::min(lane.blocksLeft, blocks.last - blocks.first);
    const Duration start = clock.now();
    runBlocks(*entrants[entrant], {blocks.first, blocks.first + count});
    lane.heat[entrant] += std::max(clock.now() - start, 1ns);
    blocks.first += count;
    lane.blocksLeft -= count;
    if (lane.blocksLeft != 0)
      continue;
    lane.blocksLeft = lane.sliceBlocks;
    if (--lane.waiting == 0)
      endHeat(lane);
  }
  if (blocks.first < blocks.last)
    runBlocks(*entrants[leader], blocks);
}

void Race::beginHeat(Lane &lane, std::uint64_t gridBlocks) const {
  const unsigned running = remaining;
  for (std::size_t entrant = 0; entrant < entrants.size(); ++entrant)
    if ((running >> entrant & 1) != 0)
      lane.order[lane.waiting++] = entrant;
  std::shuffle(lane.order.begin(), lane.order.begin() + lane.waiting, lane.random);

  std::uint64_t blocks = 0;
  if (lane.blockTime != 0ns) {
    const std::uint64_t share = gridBlocks / lane.waiting;
    blocks = std::clamp<std::uint64_t>(share / heatsPerGrid, shortestSlice / lane.blockTime,
                                       longestSlice / lane.blockTime);
    // The last heat may have had cheap blocks, and the next must not take the rest of the grid.
    blocks = std::min(blocks, share / (2 * fewestHeats));
  }
  lane.blocksLeft = lane.sliceBlocks = std::max<std::uint64_t>(blocks, 1);
  lane.heat = {};
}

void Race::endHeat(Lane &lane) {
  Duration shortest = Duration::max();
  for (const Duration time : lane.heat)
    if (time != 0ns)
      shortest = std::min(shortest, time);
  const bool wasCold = lane.blockTime == 0ns && shortest < longestSlice;
  lane.blockTime = std::max<Duration>(shortest / lane.sliceBlocks, 1ns);
  if (wasCold)
    return;

  const std::scoped_lock held(mutex);
  heats.push_back(lane.heat);
  roundTime += std::reduce(lane.heat.begin(), lane.heat.end());
  // Ranking often would cost as much as a short heat.
  if (++roundHeats % fewestHeats != 0 || !std::has_single_bit(roundHeats / fewestHeats))
    return;
  rank();
  if (roundHeats >= mostHeats || roundTime >= longestRound || std::has_single_bit(remaining.load()))
    isTiming = false;
}

/// A heat weighs as much as the shorter of the two times, which noise has not lengthened.
double Race::ratio(std::size_t entrant, std::size_t other) const {
  std::vector<std::pair<double, Duration>> ratios;
  Duration total{};
  for (const Heat &heat : heats)
    if (const Duration weight = std::min(heat[entrant], heat[other]); weight != 0ns) {
      ratios.emplace_back(std::chrono::duration<double>(heat[entrant]) / heat[other], weight);
      total += weight;
    }
  std::ranges::sort(ratios);
  Duration below{};
  for (const auto &[value, weight] : ratios) {
    below += weight;
    if (2 * below > total)
      return value;
  }
  return 1;
}

void Race::rank() {
  // Both margins narrow as the evidence grows.
  const auto evidence = static_cast<double>(heats.size());
  const double toWin = 0.98 - (0.15 / evidence);
  const double toLose = 1.1 + (2.5 / evidence);

  unsigned running = remaining;
  std::size_t best = std::countr_zero(running);
  for (std::size_t entrant = best + 1; entrant < entrants.size(); ++entrant)
    if ((running >> entrant & 1) != 0 && ratio(entrant, best) < toWin)
      best = entrant;
  for (std::size_t entrant = 0; entrant < entrants.size(); ++entrant)
    if (ratio(entrant, best) > toLose)
      running &= ~(1U << entrant);
  leader = best;
  remaining = running;
}

std::vector<Race::Standing> Race::endRound() {
  const std::scoped_lock held(mutex);
  if (roundHeats < fewestHeats)
    return {};
  rank();
  isTiming = false;
  roundHeats = 0;
  std::vector<Standing> standings{{leader, 1, false}};
  for (std::size_t entrant = 0; entrant < entrants.size(); ++entrant)
    if (entrant != leader)
      standings.push_back({entrant, ratio(entrant, leader), (remaining >> entrant & 1) == 0});
  return standings;
}

void Race::beginRound() {
  const std::scoped_lock held(mutex);
  roundHeats = 0;
  roundTime = {};
  ++round;
  isTiming = true;
}

} // namespace heddle::device::cpu

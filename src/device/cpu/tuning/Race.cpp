#include "device/cpu/tuning/Race.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace heddle::device::cpu {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortestSlice = 4us;
constexpr Duration longestSlice = 1ms;
/// Slices are cut to spread this many heats over a grid, so that those of one heat are neighbours
/// and cost much the same.
constexpr std::size_t heatsPerGrid = 512;
/// The first round may end with its launch after this many. A rematch is in no hurry.
constexpr std::size_t fewestHeats = 3;
constexpr std::size_t fewestHeatsOfRematch = 32;
/// Until a round has taken this long, slow entrants cost little, and stay to see the whole grid.
constexpr Duration gracePeriod = 30ms;
/// A round ends inside a launch once it has had this many heats, or this long.
constexpr std::size_t mostHeats = 2 * heatsPerGrid;
constexpr Duration longestRound = 500ms;

} // namespace

Race::Race(std::vector<const abi::KernelImage *> images, unsigned seats, const Budget &clock)
    : entrants(std::move(images)), clock(clock), remaining((1U << entrants.size()) - 1) {
  for (unsigned seat = 0; seat < seats; ++seat)
    lanes.emplace_back(seat);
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
    if (lane.round == 1 && lane.blockTime == 0ns)
      noteFirstBlock(entrant, lane.heat[entrant]);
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

void Race::noteFirstBlock(std::size_t entrant, Duration time) {
  const std::scoped_lock held(mutex);
  if (firstBlocks[entrant] == 0ns || time < firstBlocks[entrant])
    firstBlocks[entrant] = time;
  hasNews |= ++firstBlockCount == entrants.size();
}

void Race::endHeat(Lane &lane) {
  const auto isShort = [](Duration time) { return time != 0ns && time < longestSlice; };
  const bool wasCold = lane.blockTime == 0ns && std::ranges::any_of(lane.heat, isShort);
  // Slices grow slowly over cheap blocks, as more of the costly ones may follow.
  lane.blockTime = std::max<Duration>({std::ranges::max(lane.heat) / lane.sliceBlocks,
                                       std::min(lane.blockTime, shortestSlice) * 7 / 8, 1ns});
  if (wasCold)
    return;

  const std::scoped_lock held(mutex);
  heats.push_back(lane.heat);
  hasNews = true;
  roundTime += std::reduce(lane.heat.begin(), lane.heat.end());
  if (++roundHeats < fewestHeats)
    return;
  const bool isOver = roundHeats >= mostHeats || roundTime >= longestRound;
  // Ranking often would cost as much as a short heat.
  if (!isTiming || (!isOver && (roundTime < gracePeriod || !std::has_single_bit(roundHeats))))
    return;
  rank();
  if (isOver || std::has_single_bit(remaining.load()))
    isTiming = false;
}

/// The ratios of one entrant's times over another's. A heat weighs as much as the shorter of the
/// two, which noise has not lengthened.
class Race::Ratios {
public:
  Ratios(std::span<const Heat> heats, std::size_t entrant, std::size_t other) {
    double squares = 0;
    for (const Heat &heat : heats) {
      const auto ours = static_cast<double>(heat[entrant].count());
      const auto theirs = static_cast<double>(heat[other].count());
      if (const double weight = std::min(ours, theirs); weight != 0) {
        ratios.emplace_back(ours / theirs, weight);
        total += weight;
        squares += weight * weight;
      }
    }
    std::ranges::sort(ratios);
    count = ratios.empty() ? 1 : total * total / squares;
  }

  /// The median, moved by that many of its standard errors.
  [[nodiscard]] double median(double errors = 0) const {
    double below = total * (0.5 + (0.5 * errors / std::sqrt(count)));
    for (const auto &[ratio, weight] : ratios) {
      below -= weight;
      if (below < 0)
        return ratio;
    }
    return ratios.empty() ? 1 : ratios.back().first;
  }

  // A few heats may agree by chance, so both margins are wider then.
  [[nodiscard]] bool wins() const { return median(1) < 0.985 - (0.05 / count); }
  [[nodiscard]] bool isHopeless() const { return median(-3) > 1.06 + (1.5 / count); }

private:
  std::vector<std::pair<double, double>> ratios;
  double total = 0;
  double count = 0; ///< Of heats of equal weight that would tell as much.
};

std::size_t Race::bestIn(std::span<const Heat> sample) const {
  std::size_t best = leader;
  for (std::size_t entrant = 0; entrant < entrants.size(); ++entrant)
    if ((remaining >> entrant & 1) != 0 && Ratios(sample, entrant, best).wins())
      best = entrant;
  return best;
}

std::vector<Race::Standing> Race::standingsIn(std::span<const Heat> sample,
                                              std::size_t best) const {
  std::vector<Standing> standings{{best, 1, false}};
  for (std::size_t entrant = 0; entrant < entrants.size(); ++entrant)
    if (entrant != best)
      standings.push_back(
          {entrant, Ratios(sample, entrant, best).median(), (remaining >> entrant & 1) == 0});
  return standings;
}

void Race::rank() {
  const std::size_t best = bestIn(heats);
  unsigned running = remaining;
  for (std::size_t entrant = 0; entrant < entrants.size(); ++entrant)
    if (Ratios(heats, entrant, best).isHopeless())
      running &= ~(1U << entrant);
  leader = best;
  remaining = running;
}

std::optional<Race::Report> Race::report() {
  const std::scoped_lock held(mutex);
  if (!std::exchange(hasNews, false))
    return std::nullopt;
  if (heats.size() < fewestHeats) {
    // A later round's leader has won an earlier one, which is more than these can tell.
    const std::span<const Heat> sample =
        heats.empty() ? std::span(&firstBlocks, 1) : std::span(heats);
    return Report{standingsIn(sample, round == 1 ? bestIn(sample) : leader.load()),
                  Progress::Guess};
  }
  rank();
  if (roundHeats >= (round == 1 ? fewestHeats : fewestHeatsOfRematch))
    isTiming = false;
  return Report{standingsIn(heats, leader), isTiming ? Progress::MidRound : Progress::RoundOver};
}

void Race::beginRound() {
  const std::scoped_lock held(mutex);
  roundHeats = 0;
  roundTime = {};
  ++round;
  isTiming = true;
}

} // namespace heddle::device::cpu

// Times variants of a kernel on the blocks of real launches. Any variant may run any block, so a
// race repeats no work.
//
// In a *heat*, one thread gives each variant a slice of the same number of blocks, in a shuffled
// order. A heat goes on in the next launch if the grid is too small for it. Two variants compare by
// the median of their ratios in the heats, which an interruption or a costly block does not move.

#pragma once

#include "device/cpu/BlockClaims.h"
#include "device/cpu/tuning/Budget.h"
#include "module/KernelAbi.h"

#include <functional>
#include <mutex>
#include <random>
#include <vector>

namespace heddle::device::cpu {

using RunBlocks = std::function<void(const abi::KernelImage &, BlockRun)>;

class Race {
public:
  static constexpr std::size_t maxEntrants = 8;

  struct Standing {
    std::size_t entrant;
    double time; ///< Relative to the leader's.
    bool isOut;  ///< Too slow to be timed again.
  };

  /// The first entrant leads until another beats it. The first round is open.
  Race(std::vector<const abi::KernelImage *> entrants, unsigned seats, const Budget &clock);

  /// Runs blocks of a grid of `gridBlocks`, and times them while the round lasts.
  void run(unsigned seat, BlockRun blocks, std::uint64_t gridBlocks, const RunBlocks &runBlocks);

  /// Ends the round if it has had enough heats. Returns the leader and then the others, or nothing.
  [[nodiscard]] std::vector<Standing> endRound();
  void beginRound();

private:
  /// Zero for an entrant that took no part.
  using Heat = std::array<Duration, maxEntrants>;

  class Ratios;

  /// One seat's place in its heat.
  struct alignas(64) Lane {
    explicit Lane(unsigned seat) : random(seat + 1) {}

    std::minstd_rand random;
    unsigned round = 0;
    std::array<std::uint8_t, maxEntrants> order{};
    unsigned waiting = 0; ///< The entrants of `order` that have not finished; the last one runs.
    std::uint64_t sliceBlocks = 0;
    std::uint64_t blocksLeft = 0;
    Duration blockTime{}; ///< In the last heat. Zero before the round's first.
    Heat heat{};
  };

  void beginHeat(Lane &lane, std::uint64_t gridBlocks) const;
  void endHeat(Lane &lane);
  /// Needs the mutex.
  void rank();

  const std::vector<const abi::KernelImage *> entrants;
  const Budget &clock;
  std::vector<Lane> lanes;

  std::atomic<unsigned> round = 1;
  std::atomic<unsigned> remaining; ///< A bit for each entrant that is not out.
  std::atomic<std::size_t> leader = 0;
  std::atomic<bool> isTiming = true;

  std::mutex mutex;
  std::vector<Heat> heats;
  std::size_t roundHeats = 0;
  Duration roundTime{};
};

} // namespace heddle::device::cpu

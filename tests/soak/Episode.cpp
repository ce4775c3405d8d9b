#include "Episode.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace soak {
namespace {

Word inputAt(Word index) { return (index * 2654435761U) ^ (index >> 3); }

} // namespace

Plan::Plan(Dice &dice) : variant(dice.below(variantCount)), laps(1 + dice.below(3)) {
  const bool isHeavy = dice.oneIn(16);
  blocks = isHeavy ? 1024 : std::array{1, 3, 16, 64}.at(dice.below(4));
  steps.resize(1 + dice.below(isHeavy ? 4 : 24));
  const Word turns = isHeavy ? 24 << dice.below(2) : 1 + dice.below(3);
  for (Step &step : steps)
    step = {turns, dice.below(UINT32_MAX)};
}

void Plan::writeInput(Word *data) const {
  for (Word index = 0; index < words(); ++index)
    data[index] = inputAt(index);
}

void Plan::check(const Word *data, const char *way) const {
  Word factor = 1;
  Word sum = 0;
  for (Word lap = 0; lap < laps; ++lap)
    for (const Step &step : steps)
      for (Word turn = 0; turn < step.turns; ++turn) {
        factor *= 2 * variant + 3;
        sum = sum * (2 * variant + 3) + step.addend;
      }
  const Word reversal = variant % 2 == 1 && launches() % 2 == 1 ? blockSize - 1 : 0;
  for (Word index = 0; index < words(); ++index)
    if (const Word expected = factor * inputAt(index ^ reversal) + sum; data[index] != expected)
      fail(fmt::format("wrong result of {}: word {} of {} is {} and not {}, after {} launches of "
                       "variant {}",
                       way, index, words(), data[index], expected, launches(), variant));
}

void fail(const std::string &message) {
  std::fflush(stdout);
  fmt::print(stderr, "soak: error: {}\n", message);
  std::_Exit(1);
}

} // namespace soak

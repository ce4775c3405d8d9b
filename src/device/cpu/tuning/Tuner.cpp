#include "device/cpu/tuning/Tuner.h"

#include "device/cpu/Explain.h"
#include "device/cpu/Mapping.h"
#include "support/Error.h"
#include "support/Thread.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::device::cpu {
namespace {

using namespace std::chrono_literals;

/// A launch of more threads than this is likely to pay for optimised code.
constexpr std::uint64_t mostThreadsForQuickCode = 32768;

// For each general variant.
constexpr unsigned maxTunings = 16;
constexpr unsigned maxBets = 4;
constexpr std::size_t maxRecent = 32;
constexpr std::size_t maxRemembered = 32;
/// A program that goes round among this few sets of values is likely to come back to each.
constexpr std::size_t shortCycle = 3;
/// Tuning saves perhaps a quarter of the time, so it is no bet once that would have paid for it.
constexpr unsigned runningPerCost = 4;

constexpr Duration longestInterruption = 20ms;

/// The first round follows a compilation, which has emptied the caches.
constexpr unsigned maxRounds = 4;
constexpr unsigned launchesBetweenRounds = 4;

Tuning modeOf(const Settings &settings) {
  // Timings would change the order of work under a seed, and the code that a dump shows.
  const bool mustRepeat = settings.seed || !settings.dumpStages.empty();
  return settings.tuning == Tuning::On && mustRepeat ? Tuning::Off : settings.tuning;
}

} // namespace

bool canStandIn(const abi::KernelImage *image, const abi::KernelImage &other) {
  return image != nullptr && image->polls == other.polls && image->enqueues == other.enqueues;
}

Tuner::Tuner(const KernelSource &kernel, KernelVariant generalVariant, std::uint64_t threads,
             KernelLoader &loader, const Settings &settings, Budget &budget)
    : kernel(kernel), variant(std::move(generalVariant)), loader(loader), settings(settings),
      budget(budget), mode(modeOf(settings)) {
  KernelVariant first = variant;
  if (mode == Tuning::Quick)
    first.quickFrom = 1;
  else if (mode == Tuning::On && threads <= mostThreadsForQuickCode)
    first.quickFrom = largeKernelInstructions;
  const Duration start = now();
  const abi::KernelImage &image = loader.load(kernel, first);
  adopt(image, now() - start);
}

void Tuner::adopt(const abi::KernelImage &image, Duration loadTime) {
  // Code from the cache has to be judged by its size.
  compileTime = std::max<Duration>(loadTime, 20ms + image.instructions * 40us);
  mayPromote = mode == Tuning::On && image.provisional != 0;
  // The time of a block that waits for others says nothing of its code.
  mayTune = mode != Tuning::Off && mode != Tuning::Quick && image.provisional == 0 &&
            image.polls == 0 && image.enqueues == 0 &&
            image.decisive.count + image.alternatives.count != 0;

  const auto isDecisive = [&](const FixedValue &value) {
    return std::ranges::count(image.decisive.items(), value.which) != 0;
  };
  if (mayTune && mode == Tuning::On)
    for (Verdict &verdict : decodeVerdicts(loader.recall(kernel, variant)))
      if (std::ranges::all_of(verdict.fixed, isDecisive))
        choices.push_back({std::move(verdict)});

  generalCode = &image;
  hasHistory = mayPromote || mode != Tuning::On || !choices.empty() || unserved;
  active = mayPromote || mayTune;
}

const abi::KernelImage &Tuner::generalImage(std::uint64_t threads) {
  if (general().provisional != 0 && mode == Tuning::On && threads > mostThreadsForQuickCode) {
    const std::scoped_lock held(mutex);
    if (general().provisional != 0) {
      const Duration start = now();
      const abi::KernelImage &image = loader.load(kernel, variant);
      adopt(image, now() - start);
    }
  }
  return general();
}

void Tuner::promote(Duration ahead) {
  // Optimised code takes about this much longer to compile, and saves most of the running time.
  const Duration cost = 3 * compileTime;
  const bool isBet = provisionalUsage.elapsed + ahead < cost;
  if (budget.isClosed() || (isBet && !budget.allowsBet(2 * cost, provisionalUsage)))
    return;
  const Duration start = now();
  const abi::KernelImage *image = loader.tryLoad(kernel, variant);
  const Duration taken = now() - start;
  if (isBet)
    promotion = budget.pay(taken);
  mayPromote = false;
  if (image == nullptr)
    return;
  adopt(*image, taken);
  if (settings.explain)
    explainVariant(kernel, variant, *image);
}

Tuner::Assignment Tuner::assign(const LaunchInputs &launch, Duration ahead) noexcept {
  if (!hasHistory && ahead == 0ns)
    return {&general()};
  const std::scoped_lock held(mutex);
  try {
    if (mayPromote)
      promote(ahead);
    if (!mayTune)
      return {&general()};
    Choice *choice = choiceFor(launch);
    if (Choice *better = consider(launch, choice, ahead))
      choice = better;
    if (choice != nullptr)
      return serve(*choice, launch);
  } catch (const std::bad_alloc &) {
    mayPromote = mayTune = false;
  }
  return {&general()};
}

/// One long launch after a short one of as many blocks has probably been interrupted.
bool Tuner::isLongEnough(const LaunchInputs &launch, const Usage &usage) {
  const std::uint64_t blocks = launch.blockCount();
  const std::uint64_t before = shortGrid.load(std::memory_order_relaxed);
  const bool isShort = usage.work < leastWork;
  if (const std::uint64_t next = isShort ? blocks : 0; next != before)
    shortGrid.store(next, std::memory_order_relaxed);
  return !isShort && (blocks > before || usage.work > longestInterruption);
}

void Tuner::record(const LaunchInputs &launch, const Assignment &assignment, Usage usage) noexcept {
  if (isFresh())
    hasRun = true;
  const bool counts = isLongEnough(launch, usage);
  if (!counts && assignment.race == nullptr && assignment.image->provisional == 0)
    return;
  const std::scoped_lock held(mutex);
  if (assignment.image->provisional != 0)
    provisionalUsage += usage;
  else
    budget.payBack(promotion, usage);
  try {
    for (Choice &choice : choices)
      if (choice.isRacing && choice.race.get() == assignment.race)
        endRound(choice);
    if (Choice *choice = choiceFor(launch))
      budget.payBack(choice->bet, usage);
    if (counts)
      noteDemand(launch, usage);
  } catch (const std::bad_alloc &) {
    mayTune = false;
  }
}

std::vector<FixedValue> Tuner::valuesOf(const LaunchInputs &launch) const {
  std::vector<FixedValue> values;
  for (const LaunchValue which : general().decisive.items())
    values.push_back({which, launch.read(which)});
  return values;
}

/// The one that fixes the most.
Tuner::Choice *Tuner::choiceFor(const LaunchInputs &launch) {
  Choice *best = nullptr;
  for (Choice &choice : choices)
    if ((best == nullptr || choice.verdict.fixed.size() > best->verdict.fixed.size()) &&
        launch.hasAll(choice.verdict.fixed))
      best = &choice;
  return best;
}

void Tuner::noteDemand(const LaunchInputs &launch, const Usage &usage) {
  hasHistory = true;
  const auto add = [&](Demand &demand) {
    demand.usage += usage;
    demand.blockWork = usage.work / launch.blockCount();
  };
  if (choiceFor(launch) == nullptr) {
    if (!unserved)
      unserved = Demand{valuesOf(launch), {}};
    std::erase_if(unserved->values, [&](const FixedValue &value) { return !launch.has(value); });
    add(*unserved);
  }

  const auto same = std::ranges::find_if(
      recent, [&](const Demand &demand) { return launch.hasAll(demand.values); });
  if (same != recent.end())
    recent.splice(recent.begin(), recent, same);
  else
    recent.push_front({valuesOf(launch), {}});
  add(recent.front());
  if (recent.size() > maxRecent)
    recent.pop_back();
}

Tuner::Choice *Tuner::consider(const LaunchInputs &launch, const Choice *current, Duration ahead) {
  const bool isExact =
      current != nullptr && current->verdict.fixed.size() == general().decisive.count;
  if (isExact || tunings == maxTunings || budget.isClosed())
    return nullptr;
  if (mode != Tuning::On)
    return &tune(valuesOf(launch));

  // Launches just like this one, or else all that have had no code of their own.
  const auto same = std::ranges::find_if(
      recent, [&](const Demand &demand) { return launch.hasAll(demand.values); });
  const bool isLikelyAgain =
      same != recent.end() && (same == recent.begin() || recent.size() <= shortCycle);
  const Demand *demand = same != recent.end() ? &*same : nullptr;
  if (current == nullptr && unserved && (!isLikelyAgain || bets >= maxBets))
    demand = &*unserved;
  if (ahead == 0ns && (demand == nullptr || demand->blockWork * launch.blockCount() < leastWork))
    return nullptr;

  std::vector<FixedValue> fixed = demand != nullptr ? demand->values : valuesOf(launch);
  std::erase_if(fixed, [&](const FixedValue &value) { return !launch.has(value); });
  const Usage usage = demand != nullptr ? demand->usage : Usage{};
  const Duration cost = costOf(fixed);
  const bool isBet = usage.elapsed + ahead < runningPerCost * cost;
  if (isBet && (ahead != 0ns || bets >= maxBets || (current != nullptr && !isLikelyAgain) ||
                !budget.allowsBet(cost, usage)))
    return nullptr;

  if (current == nullptr)
    unserved.reset();
  const Duration start = now();
  Choice &choice = tune(std::move(fixed));
  if (isBet) {
    ++bets;
    choice.bet = budget.pay(now() - start);
  }
  return &choice;
}

Duration Tuner::costOf(std::span<const FixedValue> fixed) const {
  const std::size_t waves =
      (general().alternatives.count + settings.threads - 1) / settings.threads;
  return compileTime * (waves + (fixed.empty() ? 0 : 1));
}

Tuner::Choice &Tuner::tune(std::vector<FixedValue> fixed) {
  ++tunings;
  hasHistory = true;
  const Contender plain{false, variant.strategy};
  const Contender preferred{!fixed.empty(), variant.strategy};
  Choice choice{{std::move(fixed), {}}};

  // The values may change which strategies are worth a try.
  enter(choice, {&preferred, 1});
  std::vector<Contender> rivals;
  if (!choice.images.empty() && mode != Tuning::Fix && variant.strategy == Strategy{})
    for (const Strategy strategy : choice.images.front()->alternatives.items())
      if (rivals.size() + 2 < Race::maxEntrants)
        rivals.push_back({preferred.isSpecialised, strategy});
  if (preferred != plain && (mode != Tuning::Fix || choice.images.empty()))
    rivals.push_back(plain);
  enter(choice, rivals);

  choice.verdict.contenders = choice.entrants;
  choice.leader = choice.images.front();
  choice.isRacing = choice.images.size() > 1;
  if (choice.isRacing)
    choice.race = std::make_unique<Race>(choice.images, settings.threads, budget);
  // A grid of few blocks may not finish a round before the program ends.
  if (choice.entrants.front() != plain || choice.isRacing)
    remember(choice.verdict);
  if (choice.entrants.front() != plain && !choice.isRacing)
    explain(choice, {});
  return choices.emplace_back(std::move(choice));
}

KernelVariant Tuner::variantOf(const Choice &choice, Contender contender) const {
  KernelVariant result = variant;
  result.strategy = contender.strategy;
  if (contender.isSpecialised)
    result.fixed = choice.verdict.fixed;
  return result;
}

void Tuner::enter(Choice &choice, std::span<const Contender> contenders) {
  std::vector<KernelVariant> variants;
  for (const Contender contender : contenders)
    variants.push_back(variantOf(choice, contender));
  std::vector<const abi::KernelImage *> images(variants.size());
  std::atomic<std::size_t> next = 0;
  const auto loadSome = [&] {
    for (std::size_t index = next++; index < variants.size(); index = next++)
      images[index] =
          variants[index] == variant ? &general() : loader.tryLoad(kernel, variants[index]);
  };
  {
    std::list<Thread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(variants.size(), settings.threads))
      helpers.emplace_back("heddle-tuner", 8 * mebibyte, loadSome);
    loadSome();
  }
  for (std::size_t index = 0; index < images.size(); ++index)
    if (canStandIn(images[index], general()) && choice.images.size() < Race::maxEntrants) {
      choice.entrants.push_back(contenders[index]);
      choice.images.push_back(images[index]);
    }
}

Tuner::Assignment Tuner::serve(Choice &choice, const LaunchInputs &launch) {
  const std::span contenders(choice.verdict.contenders);
  if (choice.leader == nullptr) { // It is an earlier process's.
    enter(choice, contenders.first(1));
    choice.leader = choice.images.empty() ? &general() : choice.images.front();
    choice.launchesToRematch = choice.images.empty() ? 0 : launchesBetweenRounds;
    if (choice.leader != &general())
      explain(choice, {});
  }
  if (choice.blockCount == 0)
    choice.blockCount = launch.blockCount();

  // A much smaller launch may have another winner, and matters less.
  const bool isSettled = contenders.size() == 1 || choice.verdict.rounds >= maxRounds;
  if (isSettled || 4 * launch.blockCount() < choice.blockCount)
    return {choice.leader};
  const bool isDue = choice.launchesToRematch == 1;
  if (choice.launchesToRematch != 0)
    --choice.launchesToRematch;
  if (isDue) {
    if (!choice.race) {
      enter(choice, contenders.subspan(1));
      choice.race = std::make_unique<Race>(choice.images, settings.threads, budget);
    }
    choice.race->beginRound();
    choice.isRacing = true;
  }
  return {choice.leader, choice.isRacing ? choice.race.get() : nullptr};
}

void Tuner::endRound(Choice &choice) {
  const std::vector<Race::Standing> standings = choice.race->endRound();
  if (standings.empty())
    return;
  choice.isRacing = false;
  choice.launchesToRematch = launchesBetweenRounds;
  const abi::KernelImage *former =
      std::exchange(choice.leader, choice.images[standings.front().entrant]);
  Verdict &verdict = choice.verdict;
  verdict.contenders.clear();
  for (const Race::Standing &standing : standings)
    if (!standing.isOut)
      verdict.contenders.push_back(choice.entrants[standing.entrant]);
  if (verdict.rounds++ == 0 || former != choice.leader)
    explain(choice, standings);
  remember(verdict);
}

void Tuner::remember(const Verdict &verdict) const {
  if (mode != Tuning::On)
    return;
  // Other processes may have added theirs.
  std::vector<Verdict> verdicts = decodeVerdicts(loader.recall(kernel, variant));
  std::erase_if(verdicts, [&](const Verdict &other) { return other.fixed == verdict.fixed; });
  verdicts.insert(verdicts.begin(), verdict);
  verdicts.resize(std::min(verdicts.size(), maxRemembered));
  loader.remember(kernel, variant, encode(verdicts));
}

void Tuner::explain(const Choice &choice, std::span<const Race::Standing> standings) const {
  if (!settings.explain)
    return;
  std::vector<std::string> others;
  for (const Race::Standing &standing : standings.subspan(standings.empty() ? 0 : 1)) {
    const auto [isSpecialised, strategy] = choice.entrants[standing.entrant];
    std::string name = isSpecialised ? "specialised" : "general";
    if (strategy.lanes != 0)
      name += fmt::format(" with {} lanes", strategy.lanes);
    if (strategy.order != 0)
      name += fmt::format(" in order {}", strategy.order);
    others.push_back(fmt::format("{} {:.2f}", name, standing.time));
  }
  explainVariant(kernel, variantOf(choice, choice.verdict.contenders.front()), *choice.leader,
                 others.empty() ? ""
                                : fmt::format("won its race; the others' times over its own: {}",
                                              fmt::join(others, ", ")));
}

} // namespace heddle::device::cpu

#include "tools/check/host/Order.h"

#include <algorithm>
#include <list>
#include <ranges>
#include <utility>

namespace heddle::check {
namespace {

// Past these limits, the oldest commands count as ended sooner than the host knew. That can hide a
// race, and cannot invent one.
constexpr std::size_t maxSteps = 16;
constexpr std::size_t maxStrands = 256;
constexpr std::size_t maxLinks = 256;

auto placeOf(auto &moments, const Moment &moment) {
  return std::ranges::lower_bound(moments, moment.strand, {}, &Moment::strand);
}

void include(Clock &clock, const Moment &moment) {
  const auto place = placeOf(clock.moments, moment);
  if (place == clock.moments.end() || place->strand != moment.strand)
    clock.moments.insert(place, moment);
  else if (place->count < moment.count)
    *place = moment;
}

void unite(Clock &clock, const Clock &other) {
  clock.time = std::max(clock.time, other.time);
  for (const Moment &moment : other.moments)
    include(clock, moment);
}

bool teach(const Clock &clock, HostTime since) {
  bool isNews = false;
  for (const Moment &moment : clock.moments)
    isNews |= moment.strand->known.add(moment.count, since);
  return isNews;
}

} // namespace

std::uint64_t Knowledge::at(HostTime time) const {
  for (const Step &step : std::views::reverse(steps))
    if (step.since <= time)
      return step.count;
  return 0;
}

bool Knowledge::add(std::uint64_t count, HostTime since) {
  if (at(since) >= count)
    return false;
  std::erase_if(steps,
                [&](const Step &step) { return step.since >= since && step.count <= count; });
  steps.insert(std::ranges::lower_bound(steps, since, {}, &Step::since), {since, count});
  if (steps.size() > maxSteps) {
    steps[1].since = steps[0].since;
    steps.erase(steps.begin());
  }
  return true;
}

Clock Clock::before(const Moment &moment) const {
  Clock earlier = *this;
  --placeOf(earlier.moments, moment)->count;
  return earlier;
}

void Order::prune(Clock &queue) {
  if (queue.moments.size() > maxStrands) {
    Clock oldest = queue;
    std::ranges::sort(oldest.moments, {}, &Moment::queued);
    oldest.moments.resize(queue.moments.size() - maxStrands);
    learn(oldest);
  }
  queue.time = time;
  std::erase_if(queue.moments, [&](const Moment &moment) { return isKnown(moment, time); });
}

Moment Order::advance(Clock &queue) {
  ++time;
  prune(queue);
  // The oldest end is the least likely to be another queue's.
  const Moment *end = nullptr;
  for (const Moment &moment : queue.moments)
    if (moment.count == moment.strand->length && (end == nullptr || moment.queued < end->queued))
      end = &moment;
  const std::shared_ptr<Strand> strand = end != nullptr ? end->strand : std::make_shared<Strand>();
  Moment moment{strand, ++strand->length, time};
  include(queue, moment);
  return moment;
}

void Order::merge(Clock &queue, const Clock &other) {
  if (other.moments.empty() || &queue == &other)
    return;
  unite(queue, other);
  prune(queue);
}

void Order::link(Clock from, const Moment &to) {
  if (isKnown(to, time)) {
    learn(from, to.queued);
    return;
  }
  links.push_back({std::move(from), to});
  if (links.size() > maxLinks) {
    const Link oldest = std::move(links.front());
    links.pop_front();
    learn(oldest.from, oldest.to.queued);
  }
}

bool Order::learn(const Clock &clock, HostTime since) {
  const bool isNews = teach(clock, since);
  for (bool mayLeadOn = isNews; std::exchange(mayLeadOn, false);) {
    for (Link &link : links) {
      if (link.isLearnt || !isKnown(link.to, time))
        continue;
      link.isLearnt = true;
      mayLeadOn |= teach(link.from, since);
    }
  }
  return isNews;
}

bool Order::learnEverything() {
  ++time;
  return everything.add(time - 1, time);
}

bool Order::isKnown(const Moment &moment, HostTime when) const {
  return moment.strand->known.at(when) >= moment.count || everything.at(when) >= moment.queued;
}

bool Order::plainlyFollows(const Clock &clock, const Moment &moment) const {
  const auto place = placeOf(clock.moments, moment);
  return (place != clock.moments.end() && place->strand == moment.strand &&
          place->count >= moment.count) ||
         isKnown(moment, clock.time);
}

bool Order::follows(const Clock &start, const Moment &moment) const {
  if (plainlyFollows(start, moment))
    return true;
  Clock clock = start;
  std::list<const Link *> unused;
  for (const Link &link : std::views::reverse(links))
    unused.push_back(&link);
  const auto take = [&](const Link *link) {
    const bool isReached = plainlyFollows(clock, link->to);
    if (isReached)
      unite(clock, link->from);
    return isReached;
  };
  while (!plainlyFollows(clock, moment))
    if (unused.remove_if(take) == 0)
      return false;
  return true;
}

} // namespace heddle::check

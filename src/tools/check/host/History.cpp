#include "tools/check/host/History.h"

#include "tools/check/Reporter.h"

#include <algorithm>

namespace heddle::check {
namespace {

using enum Access;

constexpr std::size_t maxRecordsPerObject = 256;
constexpr std::size_t maxRecords = 16384;
constexpr std::size_t maxSuspects = 64;

std::size_t weightOf(const Record &record) {
  std::size_t weight = 0;
  for (const AddressSet &bytes : record.touch.bytes)
    weight += bytes.weight();
  return weight;
}

bool changes(const Touch &touch, Access access) {
  return access == Write || (access == Atomic && touch.changesAtomically);
}

/// Whatever would race with `older`, and does not follow `newer`, races with `newer` too.
bool supersedes(const Touch &newer, const Touch &older) {
  return newer.of(Write).covers(older.of(Write)) &&
         (newer.of(Read).covers(older.of(Read)) || newer.of(Write).covers(older.of(Read))) &&
         (older.of(Atomic).isEmpty() || (newer.changesAtomically >= older.changesAtomically &&
                                         newer.of(Atomic).covers(older.of(Atomic))));
}

} // namespace

bool History::arePlainlyOrdered(const Command &one, const Command &other) const {
  return order.plainlyFollows(one.clock, other.moment) ||
         order.plainlyFollows(other.clock, one.moment);
}

bool History::areOrdered(const Command &one, const Command &other) const {
  return order.follows(one.clock, other.moment) || order.follows(other.clock, one.moment);
}

void History::add(const std::shared_ptr<const Command> &command, std::vector<Touch> touches,
                  HostTime horizon) {
  for (Touch &touch : touches) {
    Past &past = pasts[touch.object->outermost().shared_from_this()];
    auto record = std::make_shared<const Record>(command, std::move(touch));
    if (past.lastForgotten && !order.follows(command->clock, *past.lastForgotten))
      reporter().noteLimit("many commands used one object with no wait, so the oldest were not "
                           "compared with those of other queues");
    std::erase_if(past.records, [&](const std::shared_ptr<const Record> &other) {
      const Command &earlier = *other->command;
      if (order.isKnown(earlier.moment, horizon))
        return true;
      if (order.plainlyFollows(command->clock, earlier.moment))
        return &earlier != command.get() && supersedes(record->touch, other->touch);
      if (!arePlainlyOrdered(*command, earlier)) {
        linkByFlag(*record, *other);
        linkByFlag(*other, *record);
        compare(record, other);
      }
      return false;
    });
    remember(past, std::move(record));
  }
  addedSinceSweep += touches.size();
  if (addedSinceSweep > leftBySweep + 16)
    sweep(horizon);
}

void History::linkByFlag(const Record &setter, const Record &waiter) {
  const Command &command = *setter.command;
  if (!waiter.command->waitsForFlags)
    return;
  // A kernel's plain store to a flag is a race, but the host has no other way to set one.
  const Access access = command.kind == Command::Kind::Transfer ? Write : Atomic;
  if (!changes(setter.touch, access) ||
      !setter.touch.of(access).firstCommon(waiter.touch.of(Atomic)))
    return;
  // What came before a kernel is visible even if the kernel itself has no fence.
  const bool publishes = command.publishes || command.kind != Command::Kind::Launch;
  order.link(publishes ? command.clock : command.clock.before(command.moment),
             waiter.command->moment);
}

void History::compare(const std::shared_ptr<const Record> &one,
                      const std::shared_ptr<const Record> &other) {
  for (const Access own : {Write, Atomic, Read}) {
    for (const Access others : {Write, Atomic, Read}) {
      if ((own == Atomic && others == Atomic) ||
          (!changes(one->touch, own) && !changes(other->touch, others)))
        continue;
      if (const auto address = one->touch.of(own).firstCommon(other->touch.of(others))) {
        suspects.push_back({{one, own}, {other, others}, *address, order.now()});
        return;
      }
    }
  }
}

void History::judge(HostTime horizon) {
  for (; !suspects.empty() && (suspects.front().metAt < horizon || suspects.size() > maxSuspects);
       suspects.pop_front()) {
    const Suspect &suspect = suspects.front();
    if (!areOrdered(*suspect.one.record->command, *suspect.other.record->command))
      reportRace(suspect.one, suspect.other, suspect.address, api);
  }
}

void History::remember(Past &past, std::shared_ptr<const Record> record) {
  past.records.push_back(std::move(record));
  // A footprint weighs a fraction of the memory that it describes, so this bound does too.
  std::size_t total = 0;
  std::size_t heaviest = 0;
  for (const std::shared_ptr<const Record> &each : past.records) {
    total += weightOf(*each);
    heaviest = std::max(heaviest, weightOf(*each));
  }
  constexpr std::size_t freeWeight = std::size_t{256} << 10;
  while (past.records.size() > maxRecordsPerObject || total > freeWeight + (4 * heaviest)) {
    total -= weightOf(*past.records.front());
    past.lastForgotten = past.records.front()->command->moment;
    past.records.erase(past.records.begin());
  }
}

void History::sweep(HostTime horizon) {
  const auto isKnown = [&](const Moment &moment) { return order.isKnown(moment, horizon); };
  std::vector<HostTime> times;
  for (auto &[object, past] : pasts) {
    std::erase_if(past.records,
                  [&](const auto &record) { return isKnown(record->command->moment); });
    for (const std::shared_ptr<const Record> &record : past.records)
      times.push_back(record->command->moment.queued);
  }
  if (times.size() > maxRecords) {
    const auto oldestKept = times.end() - maxRecords;
    std::ranges::nth_element(times, oldestKept);
    for (auto &[object, past] : pasts)
      std::erase_if(past.records, [&](const auto &record) {
        return record->command->moment.queued < *oldestKept;
      });
  }
  std::erase_if(pasts, [](const auto &item) { return item.second.records.empty(); });
  leftBySweep = std::min(times.size(), maxRecords);
  addedSinceSweep = 0;
}

void History::addWriters(const std::shared_ptr<Tracked> &whole, Address address,
                         Clock &clock) const {
  const auto past = pasts.find(whole);
  if (past == pasts.end())
    return;
  for (const std::shared_ptr<const Record> &record : past->second.records)
    for (const Access access : {Write, Atomic})
      if (changes(record->touch, access) && record->touch.of(access).contains(address))
        order.merge(clock, record->command->clock);
}

std::vector<Side> History::unawaited(const std::function<bool(const Tracked &)> &isWatched) const {
  std::vector<Side> sides;
  for (const auto &[object, past] : pasts) {
    if (object->isFreed || !isWatched(*object))
      continue;
    for (const std::shared_ptr<const Record> &record : past.records) {
      const Command &command = *record->command;
      const Touch &touch = record->touch;
      if (!command.isWork() || command.sharesFlagWithHost ||
          order.isKnown(command.moment, order.now()))
        continue;
      for (const Access access : {Write, Atomic, Read})
        if (!touch.of(access).isEmpty() && (access != Atomic || touch.changesAtomically))
          sides.push_back({record, access});
    }
  }
  return sides;
}

} // namespace heddle::check

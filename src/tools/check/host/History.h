// Finds races between commands. Each object has the footprints of recent commands that a later one
// might not follow. The owner does the locking.

#pragma once

#include "tools/check/host/RaceFindings.h"

#include <map>

namespace heddle::check {

class History {
public:
  History(Order &order, device::Api api) : order(order), api(api) {}

  /// For a command that has ended. No command that is yet to end was queued before `horizon`.
  void add(const std::shared_ptr<const Command> &command, std::vector<Touch> touches,
           HostTime horizon);
  /// Reports the races that were met before `horizon`. A kernel that is still running may yet turn
  /// out to have ordered the others, with a flag.
  void judge(HostTime horizon);
  [[nodiscard]] bool hasSuspects() const { return !suspects.empty(); }

  /// Adds the commands that have written `address` to `clock`.
  void addWriters(const std::shared_ptr<Tracked> &whole, Address address, Clock &clock) const;
  /// The accesses, to objects that `isWatched` accepts, which the host has not waited for.
  [[nodiscard]] std::vector<Side>
  unawaited(const std::function<bool(const Tracked &)> &isWatched) const;

private:
  using Records = std::vector<std::shared_ptr<const Record>>;
  struct Past {
    Records records; ///< The oldest first.
    std::optional<Moment> lastForgotten;
  };
  struct Suspect {
    Side one, other;
    Address address = 0;
    HostTime metAt = 0;
  };

  [[nodiscard]] bool arePlainlyOrdered(const Command &one, const Command &other) const;
  [[nodiscard]] bool areOrdered(const Command &one, const Command &other) const;
  void linkByFlag(const Record &setter, const Record &waiter);
  void compare(const std::shared_ptr<const Record> &one,
               const std::shared_ptr<const Record> &other);
  void remember(Past &past, std::shared_ptr<const Record> record);
  void sweep(HostTime horizon);

  Order &order;
  const device::Api api;
  std::map<std::shared_ptr<Tracked>, Past> pasts; ///< By outermost object.
  std::size_t addedSinceSweep = 0;
  std::size_t leftBySweep = 0;
  std::deque<Suspect> suspects;
};

} // namespace heddle::check

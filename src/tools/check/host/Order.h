// Which commands follow which by the programming model, whatever order this run took.
//
// Commands lie on strands, in each of which one follows another, and a clock says how much of each
// strand something follows. All that the host knows to have ended comes before what it does next,
// so a clock leaves that out and holds a time instead. The owner does the locking.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

namespace heddle::check {

/// Counts what the host does. Its threads are taken as one.
using HostTime = std::uint64_t;

/// How much of a sequence the host has known to have ended, and since when.
class Knowledge {
public:
  [[nodiscard]] std::uint64_t at(HostTime time) const;
  /// Returns whether that is news.
  bool add(std::uint64_t count, HostTime since);

private:
  struct Step {
    HostTime since;
    std::uint64_t count;
  };
  std::vector<Step> steps; ///< Both members ascend.
};

struct Strand {
  std::uint64_t length = 0;
  Knowledge known;
};

/// A command's place.
struct Moment {
  std::shared_ptr<Strand> strand;
  std::uint64_t count = 0;
  HostTime queued = 0;
};

struct Clock {
  HostTime time = 0;             ///< It follows all that the host knew by then.
  std::vector<Moment> moments{}; ///< Ordered by their strands' addresses.

  /// Without the command at `moment`, which is its last.
  [[nodiscard]] Clock before(const Moment &moment) const;
};

class Order {
public:
  [[nodiscard]] HostTime now() const { return time; }

  /// Adds a command to the queue whose clock this is.
  [[nodiscard]] Moment advance(Clock &queue);
  /// The queue's later commands follow `other`.
  void merge(Clock &queue, const Clock &other);
  /// The command at `to` has waited for `from` in a way that showed only as it ran.
  void link(Clock from, const Moment &to);

  /// The host has seen the end of all that `clock` follows: just now, or at some time after
  /// `since`. These return whether that is news.
  bool learn(const Clock &clock) { return learn(clock, ++time); }
  bool learn(const Clock &clock, HostTime since);
  bool learnEverything();

  [[nodiscard]] bool isKnown(const Moment &moment, HostTime when) const;
  /// It is quick, and leaves the links out.
  [[nodiscard]] bool plainlyFollows(const Clock &clock, const Moment &moment) const;
  [[nodiscard]] bool follows(const Clock &clock, const Moment &moment) const;

private:
  struct Link {
    Clock from;
    Moment to;
    bool isLearnt = false;
  };

  void prune(Clock &queue);

  HostTime time = 0;
  Knowledge everything; ///< Its sequence is the host's time.
  std::deque<Link> links;
};

} // namespace heddle::check

// Runs each queue's commands in order: jobs on the worker pool, host functions on threads of their
// own, and the rest on whichever thread comes by. One mutex guards it all, the pool included.
// Devices that are peers share one scheduler.

#pragma once

#include "device/cpu/Health.h"
#include "device/cpu/PrintBuffer.h"
#include "device/cpu/WorkerPool.h"

#include <chrono>
#include <condition_variable>
#include <map>
#include <optional>
#include <span>
#include <variant>

namespace heddle::device::cpu {

struct Timeline;

/// The moment when a timeline has completed its first `count` commands.
struct Point {
  std::shared_ptr<Timeline> timeline;
  std::uint64_t count = 0;

  [[nodiscard]] bool isReached() const;
};

using HostFunction = std::function<void(Status)>;
using Timestamp = std::shared_ptr<std::chrono::steady_clock::time_point>;
/// A host function that is called again once the point that it returns is reached.
struct Loop {
  std::function<std::optional<Point>()> step;
  std::optional<Point> awaited{};
};
/// The state of a batch.
struct Scope {
  Health health;
  std::vector<std::shared_ptr<const Scope>> needed; ///< Empty once it has started.
  std::chrono::steady_clock::time_point start, end;
  std::chrono::steady_clock::time_point workEnd; ///< Set only by a range that may enqueue tasks.
};
/// The commands between a scope's two boundaries answer to its health, and not to the device's.
struct Boundary {
  std::shared_ptr<Scope> scope;
};
/// Run a job, call a function once or in a loop, note the time, wait for a point, or enter or leave
/// a scope.
using Command = std::variant<std::unique_ptr<Job>, HostFunction, Loop, Timestamp, Point, Boundary>;

/// What a scheduler knows of a device.
struct Tenant {
  Health &health;
  PrintBuffer &output;
};

/// The state of a queue. It outlives the queue while it has commands.
struct Timeline : Task {
  explicit Timeline(const Tenant *tenant) : tenant(tenant) {}

  const Tenant *const tenant; ///< Null for a gate's, which has no commands.
  std::atomic<std::uint64_t> submitted = 0;
  std::atomic<std::uint64_t> completed = 0;

  struct Entry {
    Command command;
    std::size_t heldBytes;
  };
  std::deque<Entry> entries; ///< The first is under way.
  std::size_t heldBytes = 0;
  std::size_t busyIndex = 0;
  Scope *scope = nullptr; ///< That of the first entry, if it has one.
  /// The earliest count that a sleeping host thread waits for.
  std::uint64_t wakeAt = UINT64_MAX;
  /// The timelines whose first command waits for a point of this one, by its count.
  std::multimap<std::uint64_t, Timeline *> waiters;
};

inline bool Point::isReached() const {
  return timeline->completed.load(std::memory_order_acquire) >= count;
}

class Scheduler {
public:
  Scheduler(unsigned workerCount, bool hostHelps);
  /// No command may be left.
  ~Scheduler();

  /// While one lives, its host function only waits, perhaps for one that is yet to be called. So it
  /// does not count among those that may run at once.
  class Waiting {
  public:
    explicit Waiting(Scheduler &scheduler);
    Waiting(const Waiting &) = delete;
    Waiting &operator=(const Waiting &) = delete;
    ~Waiting();

  private:
    Scheduler &scheduler;
  };

  struct Receipt {
    Point end;              ///< Just after the commands.
    std::uint64_t pace = 0; ///< If the timeline is far behind, the count for the host to wait for.
  };
  [[nodiscard]] Receipt submit(const std::shared_ptr<Timeline> &timeline,
                               std::span<Command> commands);

  /// A point that is reached when it is given to openGate, which must happen once.
  [[nodiscard]] Point closeGate();
  void openGate(const Point &gate);

  /// As Point::isReached, for an answer that the program will get.
  [[nodiscard]] bool hasReached(const Point &point);
  /// These two fail with NotPermitted in a host function, and do not look at the device's fault.
  void wait(const Point &point);
  /// With no `tenant`, for every device's commands.
  void waitForAll(const Tenant *tenant);
  /// As `wait`, in a host function too.
  void waitAnywhere(const Point &point);
  /// Returns when no command is left, or a short time after its first call.
  void waitForAllAtExit();
  /// Waits until no command is left, and calls `function` before another can start.
  void whenIdle(const std::function<void()> &function);

private:
  /// Starts the first command. Those that take no time are completed, up to one that does.
  void advance(Timeline &timeline);
  void completeFirst(Timeline &timeline);
  void countCompletion(Timeline &timeline);
  /// Follows the end of the command that was under way.
  void onEnd(Timeline &timeline);
  void resumeUnblocked();

  void callLater(Timeline &timeline);
  void addCallerIfNeeded();
  void addCaller();
  void runCaller();
  /// Makes the first command's call with the lock released. Returns whether the command has ended.
  [[nodiscard]] bool callFirst(Timeline &timeline, Lock &lock);

  const bool hostHelps; ///< Whether a thread that waits may run jobs.

  PoolMutex mutex;
  std::condition_variable_any progress;
  std::vector<std::shared_ptr<Timeline>> busy; ///< Those that have commands.
  std::deque<Timeline *> unblocked;            ///< Those whose awaited point has just been reached.
  std::size_t closedGates = 0;
  std::optional<std::chrono::steady_clock::time_point> exitDeadline;

  std::deque<Timeline *> calls; ///< Those whose first command is a host function, yet to be called.
  std::condition_variable_any callPosted;
  unsigned callsUnderWay = 0;
  unsigned callsWaiting = 0; ///< Of those.
  bool isStopping = false;

  WorkerPool pool;
  std::deque<Thread> callers;
};

} // namespace heddle::device::cpu

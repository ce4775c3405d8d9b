// The threads that run jobs. Whoever runs one holds a seat, and there are only as many seats as
// workers, so a host thread that helps takes a worker's place and does not add to their number.
// Workers start when they are first needed, and spin for a moment before they sleep.
//
// The pool shares its owner's mutex. Every call is made with it held, but for the destructor.

#pragma once

#include "device/cpu/Job.h"
#include "support/Thread.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace heddle::device::cpu {

using Lock = std::unique_lock<std::mutex>;

/// Locks a mutex that is only ever held briefly: sleeping for it would cost more than waiting.
void lockBriefly(Lock &lock);

/// A place for one job at a time.
struct Task {
  std::unique_ptr<Job> job;
  unsigned working = 0;
  bool hasStalled = false;
  /// Host threads that are spinning, and will help with the next job.
  unsigned readyHelpers = 0;
  /// Counts the jobs, for those threads to watch.
  std::atomic<unsigned> posts = 0;
};

class WorkerPool {
public:
  /// `onEnd` is called when a task's job has ended and has been destroyed.
  WorkerPool(std::mutex &mutex, unsigned workerCount, std::function<void(Task &)> onEnd);
  ~WorkerPool();

  /// Makes sure of one worker, so that jobs will run. Fails with OutOfMemory.
  void start();
  void post(Task &task, std::unique_ptr<Job> job);

  /// Calls workers to the jobs that could use them. Every change ends with it. Sleepers are woken
  /// only until `maxComing` workers are on their way; those wake the others.
  void dispatch(unsigned maxComing = 4);

  /// Works on the task's job, with the lock released. Returns false if it has no use for this
  /// thread.
  bool help(Task &task, Lock &lock);
  /// Whether a host thread could spin without taking a CPU from a job.
  [[nodiscard]] bool hasIdleCpu() const { return seatCount - freeSeats.size() < cpuCount; }

private:
  void runWorker(unsigned preferredSeat);
  void runJob(Task &task, unsigned preferredSeat, Lock &lock);
  [[nodiscard]] Task *findTask() const;
  /// Returns whether it was called to a job.
  bool spin(Lock &lock);
  void sleep(Lock &lock);
  void addWorker();

  std::mutex &mutex;
  const unsigned seatCount;
  const unsigned cpuCount;
  const std::function<void(Task &)> onEnd;

  std::vector<std::unique_ptr<Seat>> freeSeats;
  std::deque<Task *> tasks; ///< Those that have a job, in the order of their turns.

  unsigned spinning = 0;
  unsigned sleeping = 0;
  unsigned waking = 0; ///< Woken or started, and yet to look for a job.
  unsigned wakeUps = 0;
  bool isStopping = false;
  std::condition_variable wakeUp;
  std::deque<Thread> workers;

  /// How many of the spinning workers should come.
  alignas(64) std::atomic<unsigned> invitations = 0;
};

} // namespace heddle::device::cpu

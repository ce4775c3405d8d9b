// The threads that run jobs. Whoever runs one holds a seat, and there are only as many seats as
// workers, so a host thread that helps takes a worker's place and does not add to their number.
// Workers start when they are first needed, and spin for a moment before they sleep. While the
// host goes on adding jobs, they leave it a CPU.
//
// The pool shares its owner's mutex. Every call is made with it held, unless it says otherwise.

#pragma once

#include "device/cpu/FaultHandler.h"
#include "device/cpu/Invitation.h"
#include "device/cpu/Job.h"
#include "device/cpu/PoolMutex.h"
#include "support/Thread.h"

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace heddle::device::cpu {

/// A place for one job at a time.
struct Task {
  std::unique_ptr<Job> job;
  std::uint32_t jobNumber = 0;
  unsigned working = 0;
  bool hasStalled = false;
  /// Host threads that are spinning, and will help with the next job.
  unsigned readyHelpers = 0;
  Invitation toHelpers;
};

class WorkerPool {
public:
  /// `onEnd` is called when a task's job has ended and has been destroyed.
  WorkerPool(PoolMutex &mutex, unsigned workerCount, std::function<void(Task &)> onEnd);
  /// Call it with the mutex released.
  ~WorkerPool();

  /// For a host thread that queues jobs. Makes sure of one worker, so that they will run. Fails
  /// with OutOfMemory.
  void expectJobs();
  void post(Task &task, std::unique_ptr<Job> job);

  /// Calls workers to the jobs that could use them. Every change ends with it. Sleepers are woken
  /// only until `maxComing` workers are on their way; those wake the others.
  void dispatch(unsigned maxComing = 4);

  /// Works on the task's job, with the lock released. Returns false if it has no use for this
  /// thread.
  bool help(Task &task, Lock &lock);
  /// Whether one more thread could spin without taking a CPU from a job.
  [[nodiscard]] bool hasIdleCpu() const {
    return seatCount - freeSeats.size() + spinningHosts < cpuCount;
  }
  /// For a host thread: spins, with the lock released, until `isDone`, or for a while. If it is a
  /// `helper`, it also stops when the task's job has use for it, and then returns true.
  bool spinAsHost(Task &task, Invitation::Guest *helper, Lock &lock,
                  const std::function<bool()> &isDone);
  /// For a host thread that is about to sleep.
  void takeHostCpu();

  /// Installing the fault handler takes longer than a small launch, so it stays in place between
  /// jobs. This removes it unless one needs it. Call it before the program can learn that a job has
  /// ended. A worker does so before it sleeps.
  void removeIdleHandler();
  /// It needs no lock.
  [[nodiscard]] bool hasIdleHandler() const {
    return isHandlerIdle.load(std::memory_order_acquire);
  }

private:
  void runWorker(unsigned preferredSeat);
  void runJob(Task &task, unsigned preferredSeat, Lock &lock);
  [[nodiscard]] Task *findTask() const;
  /// Moves this worker off the host's CPU, if another is free for it. Returns whether it did.
  bool avoidHostCpu(Lock &lock);
  /// Returns whether it was called to a job.
  bool spin(Invitation::Guest &guest, Lock &lock);
  /// A nap ends by itself, once the host has stopped adding jobs.
  void sleep(Lock &lock, bool isNap);
  [[nodiscard]] bool isHostBusy() const;
  /// Whether that many workers would take the CPU of a host thread that is adding jobs.
  [[nodiscard]] bool crowdsHost(std::size_t awake) const;
  void addWorker();

  PoolMutex &mutex;
  const unsigned seatCount;
  const unsigned cpuCount;
  const std::function<void(Task &)> onEnd;

  std::vector<std::unique_ptr<Seat>> freeSeats;
  std::deque<Task *> tasks; ///< Those that have a job, in the order of their turns.

  std::uint32_t jobCount = 0;
  /// Workers that nap read it with no lock.
  std::atomic<Invitation::Clock::time_point> hostBusyUntil{};
  static constexpr int noCpu = -1;
  int hostCpu = noCpu; ///< Where the last job was queued.

  std::optional<FaultHandler> faultHandler;
  std::size_t catchingJobs = 0;
  std::atomic<bool> isHandlerIdle = false;

  unsigned spinningHosts = 0;
  unsigned spinning = 0;
  unsigned sleeping = 0;
  unsigned napping = 0; ///< They count as sleeping, too.
  unsigned waking = 0;  ///< Woken or started, and yet to look for a job.
  bool isStopping = false;
  std::deque<Thread> workers;

  Invitation toWorkers;
};

} // namespace heddle::device::cpu

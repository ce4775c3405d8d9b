#include "device/cpu/WorkerPool.h"

#include "device/cpu/Workspace.h"
#include "support/Host.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace heddle::device::cpu {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto spinTime = 100us;
/// A host thread that launches and then waits arrives within this time. It finishes a small job
/// sooner than a worker on another core could.
constexpr auto headStart = 1us;
/// Kernels have stacks of their own. The program's thread-local variables come out of this one.
constexpr std::size_t workerStackBytes = 8 * mebibyte;

} // namespace

void lockBriefly(Lock &lock) {
  for (unsigned attempt = 0; attempt < 200; ++attempt) {
    if (lock.try_lock())
      return;
    relax();
    relax();
  }
  lock.lock();
}

WorkerPool::WorkerPool(std::mutex &mutex, unsigned workerCount, std::function<void(Task &)> onEnd)
    : mutex(mutex), seatCount(workerCount), cpuCount(usableCpuCount()), onEnd(std::move(onEnd)) {
  for (unsigned id = 0; id < seatCount; ++id)
    freeSeats.push_back(std::make_unique<Seat>(id));
}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock held(mutex);
    isStopping = true;
  }
  wakeUp.notify_all();
  workers.clear();
}

void WorkerPool::start() {
  if (workers.empty())
    addWorker();
}

void WorkerPool::addWorker() {
  workers.emplace_back("heddle-worker", workerStackBytes,
                       [this, seat = static_cast<unsigned>(workers.size())] { runWorker(seat); });
  ++waking;
}

void WorkerPool::post(Task &task, std::unique_ptr<Job> job) {
  task.job = std::move(job);
  task.hasStalled = false;
  tasks.push_back(&task);
  task.posts.fetch_add(1, std::memory_order_relaxed);
}

void WorkerPool::dispatch(unsigned maxComing) {
  std::size_t seats = freeSeats.size();
  std::size_t wanted = 0;
  for (auto task = tasks.begin(); task != tasks.end() && seats != 0; ++task) {
    // A job that a fault has cut short still needs a thread to see that it has ended.
    const std::size_t least = (*task)->working == 0 ? 1 : 0;
    const std::size_t threads = std::clamp((*task)->job->demand((*task)->working), least, seats);
    const std::size_t helpers = (*task)->hasStalled ? 0 : (*task)->readyHelpers;
    wanted += threads - std::min(threads, helpers);
    seats -= threads;
  }

  const unsigned invited = std::min<std::size_t>(wanted, spinning);
  if (invitations.load(std::memory_order_relaxed) != invited)
    invitations.store(invited, std::memory_order_relaxed);

  while (spinning + waking < std::min<std::size_t>(wanted, maxComing)) {
    if (sleeping != 0) {
      --sleeping;
      ++waking;
      ++wakeUps;
      wakeUp.notify_one();
    } else if (workers.size() < seatCount) {
      try {
        addWorker();
      } catch (const std::bad_alloc &) {
        return; // Those that there are will do the work.
      }
    } else {
      return;
    }
  }
}

bool WorkerPool::help(Task &task, Lock &lock) {
  // A job that stalls may wait for another, which this thread must not run: that one might in turn
  // wait for what this thread does next. Its seat is better left to a worker.
  if (!task.job || task.hasStalled || freeSeats.empty() ||
      (task.working != 0 && task.job->demand(task.working) == 0))
    return false;
  runJob(task, seatCount - 1, lock);
  return true;
}

Task *WorkerPool::findTask() const {
  if (freeSeats.empty())
    return nullptr;
  const auto found = std::ranges::find_if(tasks, [](const Task *task) {
    return task->working == 0 || task->job->demand(task->working) != 0;
  });
  return found == tasks.end() ? nullptr : *found;
}

void WorkerPool::runJob(Task &task, unsigned preferredSeat, Lock &lock) {
  // A seat's stacks and windows are likely still in the caches of the thread that had it last.
  const auto preferred = std::ranges::find(freeSeats, preferredSeat, &Seat::id);
  if (preferred != freeSeats.end())
    std::swap(*preferred, freeSeats.back());
  std::unique_ptr<Seat> seat = std::move(freeSeats.back());
  freeSeats.pop_back();
  ++task.working;
  dispatch();

  lock.unlock();
  const bool stalled = task.job->work(*seat) == Job::Outcome::Stalled;
  if (stalled)
    std::this_thread::yield();
  lockBriefly(lock);

  freeSeats.push_back(std::move(seat));
  const bool hasEnded = --task.working == 0 && task.job->demand(0) == 0;
  if (hasEnded || stalled)
    tasks.erase(std::ranges::find(tasks, &task));
  if (hasEnded) {
    task.job.reset();
    onEnd(task);
  } else if (stalled) {
    task.hasStalled = true;
    tasks.push_back(&task);
  }
}

void WorkerPool::runWorker(unsigned preferredSeat) {
  // Without a signal stack, only a stack overflow is fatal. That is no reason to refuse all work.
  std::ignore = FaultHandler::prepareThread();

  Lock lock(mutex);
  --waking;
  bool maySpin = true;
  while (!isStopping) {
    if (Task *task = findTask()) {
      runJob(*task, preferredSeat, lock);
      maySpin = true;
      continue;
    }
    dispatch();
    // One CPU is left to the host.
    if (maySpin && spinning < freeSeats.size() && spinning + 1 < cpuCount) {
      maySpin = spin(lock);
    } else {
      sleep(lock);
      maySpin = true;
    }
  }
}

bool WorkerPool::spin(Lock &lock) {
  ++spinning;
  lock.unlock();
  bool isInvited = false;
  for (auto end = Clock::now() + spinTime; !isInvited && Clock::now() < end;) {
    relax();
    if (invitations.load(std::memory_order_relaxed) == 0)
      continue;
    const auto start = Clock::now();
    while (Clock::now() < start + headStart)
      relax();
    unsigned open = invitations.load(std::memory_order_relaxed);
    while (open != 0 && !isInvited)
      isInvited = invitations.compare_exchange_weak(open, open - 1, std::memory_order_relaxed);
    end = start + spinTime;
  }
  lockBriefly(lock);
  --spinning;
  return isInvited;
}

void WorkerPool::sleep(Lock &lock) {
  ++sleeping;
  wakeUp.wait(lock, [&] { return wakeUps != 0 || isStopping; });
  if (isStopping)
    return;
  --wakeUps;
  --waking;
}

} // namespace heddle::device::cpu

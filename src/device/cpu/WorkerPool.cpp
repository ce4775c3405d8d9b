#include "device/cpu/WorkerPool.h"

#include "device/cpu/Workspace.h"
#include "support/Host.h"

#include <algorithm>
#include <chrono>
#include <sched.h>
#include <thread>

namespace heddle::device::cpu {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto spinTime = 100us;
constexpr auto hostSpinTime = 200us;
/// A host thread that has added a job is likely to add another, or to wait, within this time.
constexpr auto hostBusyTime = 50us;
/// A worker that keeps out of the host's way looks this often whether the host has stopped.
constexpr auto napTime = 200us;
/// Kernels have stacks of their own. The program's thread-local variables come out of this one.
constexpr std::size_t workerStackBytes = 8 * mebibyte;

/// Kernels may use non-temporal stores, which nothing else is bound to order.
void publishStores() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

/// Has the system move this thread to another of its CPUs, and leaves it free to come back.
void leaveCpu(int cpu) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

} // namespace

WorkerPool::WorkerPool(PoolMutex &mutex, unsigned workerCount, std::function<void(Task &)> onEnd)
    : mutex(mutex), seatCount(workerCount), cpuCount(usableCpuCount()), onEnd(std::move(onEnd)) {
  for (unsigned id = 0; id < seatCount; ++id)
    freeSeats.push_back(std::make_unique<Seat>(id));
}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock held(mutex);
    isStopping = true;
    mutex.wakeOnUnlock(workers.size());
  }
  workers.clear();
}

void WorkerPool::expectJobs() {
  if (workers.empty())
    addWorker();
  hostBusyUntil.store(Clock::now() + hostBusyTime, std::memory_order_relaxed);
  hostCpu = sched_getcpu();
}

bool WorkerPool::isHostBusy() const {
  return Clock::now() < hostBusyUntil.load(std::memory_order_relaxed);
}

bool WorkerPool::crowdsHost(std::size_t awake) const {
  return awake > 1 && awake >= cpuCount && isHostBusy();
}

void WorkerPool::takeHostCpu() {
  hostBusyUntil.store({}, std::memory_order_relaxed);
  hostCpu = noCpu;
  removeIdleHandler();
  dispatch();
}

void WorkerPool::removeIdleHandler() {
  if (!hasIdleHandler())
    return;
  faultHandler.reset();
  isHandlerIdle.store(false, std::memory_order_release);
}

void WorkerPool::addWorker() {
  workers.emplace_back("heddle-worker", workerStackBytes,
                       [this, seat = static_cast<unsigned>(workers.size())] { runWorker(seat); });
  ++waking;
}

void WorkerPool::post(Task &task, std::unique_ptr<Job> job) {
  if (job->catchesFaults() && catchingJobs++ == 0) {
    if (!faultHandler)
      faultHandler.emplace();
    isHandlerIdle.store(false, std::memory_order_relaxed);
  }
  task.job = std::move(job);
  task.jobNumber = ++jobCount;
  task.hasStalled = false;
  tasks.push_back(&task);
}

void WorkerPool::dispatch(unsigned maxComing) {
  std::size_t seats = freeSeats.size();
  std::size_t wanted = 0;
  std::uint32_t oldestWanting = 0;
  for (auto next = tasks.begin(); next != tasks.end() && seats != 0; ++next) {
    Task &task = **next;
    // A job that a fault has cut short still needs a thread to see that it has ended.
    const std::size_t least = task.working == 0 ? 1 : 0;
    const std::size_t threads = std::clamp(task.job->demand(task.working), least, seats);
    const std::size_t helpers =
        task.hasStalled ? 0 : std::min<std::size_t>(threads, task.readyHelpers);
    task.toHelpers.set(task.jobNumber, helpers);
    if (wanted == 0)
      oldestWanting = task.jobNumber;
    wanted += threads - helpers;
    seats -= threads;
  }
  toWorkers.set(oldestWanting, std::min<std::size_t>(wanted, spinning));

  while (spinning + waking < std::min<std::size_t>(wanted, maxComing)) {
    // One that naps will come by itself when the host has stopped.
    if (napping != 0 && crowdsHost(workers.size() - sleeping + 1))
      return;
    if (sleeping != 0) {
      --sleeping;
      ++waking;
      mutex.wakeOnUnlock(1);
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

bool WorkerPool::spinAsHost(Task &task, Invitation::Guest *helper, Lock &lock,
                            const std::function<bool()> &isDone) {
  const unsigned helps = helper != nullptr ? 1 : 0;
  ++spinningHosts;
  task.readyHelpers += helps;
  dispatch();
  lock.unlock();
  Invitation none;
  const bool isInvited = helper != nullptr ? helper->await(task.toHelpers, hostSpinTime, isDone)
                                           : Invitation::Guest().await(none, hostSpinTime, isDone);
  lock.lock();
  task.readyHelpers -= helps;
  --spinningHosts;
  return isInvited;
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
  publishStores();
  if (stalled)
    std::this_thread::yield();
  lock.lock();

  freeSeats.push_back(std::move(seat));
  const bool hasEnded = --task.working == 0 && task.job->demand(0) == 0;
  if (hasEnded || stalled)
    tasks.erase(std::ranges::find(tasks, &task));
  if (hasEnded) {
    if (task.job->catchesFaults() && --catchingJobs == 0)
      isHandlerIdle.store(true, std::memory_order_relaxed);
    task.job.reset();
    task.toHelpers.set(0, 0);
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
  Invitation::Guest guest;
  for (bool maySpin = true; !isStopping;) {
    if (avoidHostCpu(lock))
      continue;
    const bool crowds = crowdsHost(workers.size() - sleeping);
    if (Task *task = crowds ? nullptr : findTask()) {
      runJob(*task, preferredSeat, lock);
      maySpin = true;
    } else if (maySpin && !crowds && spinning < freeSeats.size() && hasIdleCpu() &&
               spinning + 1 < cpuCount) { // One CPU is left to the host.
      maySpin = spin(guest, lock);
    } else {
      sleep(lock, crowds);
      maySpin = true;
    }
  }
}

// Linux often wakes a thread on the CPU of its waker, and takes milliseconds to part the two. Until
// then each would spin while it keeps the other from running.
bool WorkerPool::avoidHostCpu(Lock &lock) {
  if (hostCpu == noCpu || hostCpu != sched_getcpu() || workers.size() - sleeping >= cpuCount)
    return false;
  const int cpu = std::exchange(hostCpu, noCpu);
  ++waking;
  lock.unlock();
  leaveCpu(cpu);
  lock.lock();
  --waking;
  return true;
}

bool WorkerPool::spin(Invitation::Guest &guest, Lock &lock) {
  ++spinning;
  dispatch();
  lock.unlock();
  const bool isInvited = guest.await(toWorkers, spinTime, [] { return false; });
  lock.lock();
  --spinning;
  return isInvited;
}

void WorkerPool::sleep(Lock &lock, bool isNap) {
  ++sleeping;
  bool isWoken = false;
  if (isNap) {
    ++napping;
    dispatch();
    lock.unlock();
    do
      isWoken = mutex.sleepFor(napTime);
    while (!isWoken && isHostBusy());
    lock.lock();
    --napping;
    // With none left to call, a wake-up is on its way to this one.
    if (!isWoken && sleeping != 0) {
      --sleeping;
      return;
    }
  }
  if (!isWoken) {
    dispatch();
    removeIdleHandler();
    lock.unlock();
    mutex.sleep();
    lock.lock();
  }
  --waking;
}

} // namespace heddle::device::cpu

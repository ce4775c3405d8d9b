#include "device/cpu/Scheduler.h"

#include "device/cpu/FaultHandler.h"
#include "device/cpu/Mapping.h"

#include <algorithm>
#include <thread>

namespace heddle::device::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// Back-pressure. A GPU's driver, too, makes the host wait when it is about a thousand commands
// ahead.
constexpr std::size_t maxEntries = 4096;
constexpr std::size_t maxHeldBytes = 16 * mebibyte;
constexpr std::size_t maxBusyTimelines = 4096;

constexpr std::chrono::milliseconds exitPatience(500);

constexpr std::size_t maxCallers = 64;
constexpr std::size_t maxWaitingCallers = 4096;
constexpr std::size_t callerStackBytes = 8 * mebibyte;

thread_local bool isInHostFunction = false;

bool isCall(const Command &command) {
  return std::holds_alternative<HostFunction>(command) || std::holds_alternative<Loop>(command);
}

/// The point that the command waits for, if that is yet to be reached.
const Point *blockerOf(const Command &command) {
  const auto *loop = std::get_if<Loop>(&command);
  const Point *point =
      loop != nullptr && loop->awaited ? &*loop->awaited : std::get_if<Point>(&command);
  return point != nullptr && !point->isReached() ? point : nullptr;
}

Status faultOf(const Timeline &timeline) {
  return (timeline.scope != nullptr ? timeline.scope->health : timeline.tenant->health).fault();
}

void cross(Timeline &timeline, Scope &scope) {
  const bool enters = timeline.scope == nullptr;
  timeline.scope = enters ? &scope : nullptr;
  (enters ? scope.start : scope.end) = Clock::now();
  for (const std::shared_ptr<const Scope> &other : std::exchange(scope.needed, {}))
    if (other->health.fault() != Status::Success)
      scope.health.raise(Status::Abandoned);
}

} // namespace

Scheduler::Scheduler(unsigned workerCount, bool hostHelps)
    : hostHelps(hostHelps),
      pool(mutex, workerCount, [this](Task &task) { onEnd(static_cast<Timeline &>(task)); }) {}

Scheduler::~Scheduler() {
  const std::scoped_lock held(mutex);
  isStopping = true;
  callPosted.notify_all();
}

Scheduler::Receipt Scheduler::submit(const std::shared_ptr<Timeline> &timeline,
                                     std::span<Command> commands) {
  Lock lock(mutex);
  for (const Command &command : commands) {
    if (std::holds_alternative<std::unique_ptr<Job>>(command))
      pool.expectJobs();
    else if (isCall(command) && callers.empty())
      addCaller();
  }

  for (Command &command : commands) {
    const auto *job = std::get_if<std::unique_ptr<Job>>(&command);
    const std::size_t heldBytes = job != nullptr ? (*job)->heldBytes() : 0;
    timeline->entries.push_back({std::move(command), heldBytes});
    timeline->heldBytes += heldBytes;
  }
  const Point point{timeline, timeline->submitted += commands.size()};
  if (timeline->entries.size() == commands.size()) {
    timeline->busyIndex = busy.size();
    busy.push_back(timeline);
    advance(*timeline);
    resumeUnblocked();
    // This thread may be about to wait, and so to help: one worker is enough to make a start.
    pool.dispatch(1);
  }

  const std::size_t backlog = timeline->entries.size();
  const bool isFarAhead =
      backlog > maxEntries || timeline->heldBytes > maxHeldBytes || busy.size() > maxBusyTimelines;
  // It may be for this very thread to open the gate.
  const bool mayWait = closedGates == 0 && !isInHostFunction;
  return {point, isFarAhead && mayWait ? point.count - (backlog / 2) : 0};
}

Point Scheduler::closeGate() {
  Point gate{std::make_shared<Timeline>(nullptr), 1};
  const Lock lock(mutex);
  ++closedGates;
  return gate;
}

void Scheduler::openGate(const Point &gate) {
  const Lock lock(mutex);
  --closedGates;
  countCompletion(*gate.timeline);
  resumeUnblocked();
  pool.dispatch();
}

void Scheduler::advance(Timeline &timeline) {
  while (!timeline.entries.empty()) {
    Command &command = timeline.entries.front().command;
    if (auto *job = std::get_if<std::unique_ptr<Job>>(&command)) {
      if (faultOf(timeline) == Status::Success)
        return pool.post(timeline, std::move(*job));
    } else if (const auto *timestamp = std::get_if<Timestamp>(&command)) {
      **timestamp = Clock::now();
    } else if (const auto *boundary = std::get_if<Boundary>(&command)) {
      cross(timeline, *boundary->scope);
    } else if (const Point *point = blockerOf(command)) {
      point->timeline->waiters.emplace(point->count, &timeline);
      return;
    } else if (isCall(command)) {
      return callLater(timeline);
    }
    completeFirst(timeline);
  }
  const std::size_t index = timeline.busyIndex;
  std::swap(busy[index], busy.back());
  busy[index]->busyIndex = index;
  busy.pop_back(); // This may destroy the timeline.
}

void Scheduler::completeFirst(Timeline &timeline) {
  timeline.heldBytes -= timeline.entries.front().heldBytes;
  timeline.entries.pop_front();
  countCompletion(timeline);
}

void Scheduler::countCompletion(Timeline &timeline) {
  const std::uint64_t count = timeline.completed.fetch_add(1, std::memory_order_release) + 1;
  for (auto &waiters = timeline.waiters; !waiters.empty() && waiters.begin()->first <= count;)
    unblocked.push_back(waiters.extract(waiters.begin()).mapped());
  if (count >= timeline.wakeAt) {
    timeline.wakeAt = UINT64_MAX;
    progress.notify_all();
  }
}

void Scheduler::onEnd(Timeline &timeline) {
  completeFirst(timeline);
  advance(timeline);
  resumeUnblocked();
}

void Scheduler::resumeUnblocked() {
  // A timeline that goes on may free others.
  for (; !unblocked.empty(); unblocked.pop_front())
    advance(*unblocked.front());
}

bool Scheduler::hasReached(const Point &point) {
  if (!point.isReached())
    return false;
  if (pool.hasIdleHandler()) {
    const Lock lock(mutex);
    pool.removeIdleHandler();
  }
  return true;
}

void Scheduler::wait(const Point &point) {
  if (isInHostFunction && !point.isReached())
    throw Failure(Status::NotPermitted);
  waitAnywhere(point);
}

void Scheduler::waitAnywhere(const Point &point) {
  if (hasReached(point))
    return;
  Timeline &timeline = *point.timeline;
  const bool canHelp = hostHelps && FaultHandler::prepareThread();

  Lock lock(mutex);
  Invitation::Guest guest;
  for (bool maySpin = true; !point.isReached();) {
    if (canHelp && pool.help(timeline, lock)) {
      maySpin = true;
    } else if (maySpin && pool.hasIdleCpu()) {
      const std::uint64_t before = timeline.completed;
      maySpin = pool.spinAsHost(timeline, canHelp ? &guest : nullptr, lock, [&] {
        return point.isReached();
      }) || timeline.completed != before;
    } else {
      pool.takeHostCpu();
      timeline.wakeAt = std::min(timeline.wakeAt, point.count);
      progress.wait(lock);
    }
  }
  pool.dispatch();
  pool.removeIdleHandler();
}

void Scheduler::waitForAll(const Tenant *tenant) {
  std::vector<Point> ends;
  {
    const Lock lock(mutex);
    for (const std::shared_ptr<Timeline> &timeline : busy)
      if (tenant == nullptr || timeline->tenant == tenant)
        ends.push_back({timeline, timeline->submitted});
    pool.removeIdleHandler();
  }
  for (const Point &end : ends)
    wait(end);
}

void Scheduler::waitForAllAtExit() {
  Lock lock(mutex);
  const Clock::time_point end = exitDeadline.value_or(Clock::now() + exitPatience);
  exitDeadline = end;
  while (!busy.empty() && Clock::now() < end)
    progress.wait_for(lock, std::chrono::microseconds(200));
  pool.removeIdleHandler();
}

void Scheduler::whenIdle(const std::function<void()> &function) {
  Lock lock(mutex);
  while (!busy.empty()) {
    lock.unlock();
    waitForAll(nullptr);
    lock.lock();
  }
  function();
}

void Scheduler::callLater(Timeline &timeline) {
  calls.push_back(&timeline);
  callPosted.notify_one();
  addCallerIfNeeded();
}

Scheduler::Waiting::Waiting(Scheduler &scheduler) : scheduler(scheduler) {
  const Lock lock(scheduler.mutex);
  ++scheduler.callsWaiting;
  scheduler.addCallerIfNeeded();
}

Scheduler::Waiting::~Waiting() {
  const Lock lock(scheduler.mutex);
  --scheduler.callsWaiting;
}

void Scheduler::addCallerIfNeeded() {
  if (calls.size() + callsUnderWay <= callers.size() ||
      callers.size() >= maxCallers + std::min<std::size_t>(callsWaiting, maxWaitingCallers))
    return;
  try {
    addCaller();
  } catch (const std::bad_alloc &) {
    return; // The call waits for one of the others.
  }
}

void Scheduler::addCaller() {
  callers.emplace_back("heddle-host", callerStackBytes, [this] { runCaller(); });
}

void Scheduler::runCaller() {
  isInHostFunction = true;
  Lock lock(mutex);
  while (true) {
    callPosted.wait(lock, [&] { return isStopping || !calls.empty(); });
    if (calls.empty())
      return;
    Timeline &timeline = *calls.front();
    calls.pop_front();
    ++callsUnderWay;
    const bool hasEnded = callFirst(timeline, lock);
    --callsUnderWay;
    if (hasEnded)
      onEnd(timeline);
    else
      advance(timeline);
    pool.dispatch();
  }
}

bool Scheduler::callFirst(Timeline &timeline, Lock &lock) {
  // The program's closures are destroyed with the lock released, too.
  Command command = std::exchange(timeline.entries.front().command, HostFunction());
  const Status fault = faultOf(timeline);
  pool.removeIdleHandler();
  lock.unlock();
  auto *loop = std::get_if<Loop>(&command);
  if (loop != nullptr) {
    loop->awaited = loop->step();
  } else {
    timeline.tenant->output.flush();
    std::get<HostFunction>(command)(fault);
  }
  const bool hasEnded = loop == nullptr || !loop->awaited;
  if (hasEnded)
    command = HostFunction();
  lock.lock();
  timeline.entries.front().command = std::move(command);
  return hasEnded;
}

} // namespace heddle::device::cpu

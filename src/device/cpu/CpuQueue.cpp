#include "device/cpu/CpuQueue.h"

#include "device/LaunchObserver.h"
#include "device/LaunchRules.h"
#include "device/cpu/CpuEvent.h"
#include "device/cpu/LaunchJob.h"
#include "device/cpu/LaunchTree.h"
#include "device/cpu/RoutineJob.h"
#include "device/cpu/Tasks.h"
#include "device/cpu/Transfer.h"

namespace heddle::device::cpu {
namespace {

constexpr std::size_t maxCapturedBytes = mebibyte;

const TaskRules *rulesOf(const Work &request) {
  const auto *launch = std::get_if<Launch>(&request);
  return launch != nullptr ? launch->tasks.get() : nullptr;
}

} // namespace

bool CpuDevice::CpuQueue::hasCommands() const {
  const std::uint64_t submitted = timeline->submitted;
  return timeline->completed < submitted;
}

Point CpuDevice::CpuQueue::submit(Command command) {
  auto [end, pace] = device.scheduler.submit(timeline, {&command, 1});
  if (pace != 0)
    device.scheduler.wait({timeline, pace});
  return std::move(end);
}

std::unique_ptr<Job> CpuDevice::CpuQueue::jobFor(Health &scope, const Launch &launch) const {
  LaunchPlan plan = device.plan(scope, launch);
  if (plan.image.enqueues == 0)
    return makeLaunchJob(std::move(plan));
  std::unique_ptr<LaunchTree> tree = treeFor(launch, plan);
  tree->root().job = tree->makeGridJob(std::move(plan), tree->root());
  return tree;
}

std::unique_ptr<Job> CpuDevice::CpuQueue::jobWithTasks(std::span<const Work> grids,
                                                       Scope &scope) const {
  std::vector<LaunchPlan> plans;
  for (const Work &grid : grids)
    plans.push_back(device.plan(scope.health, std::get<Launch>(grid)));
  const auto &first = std::get<Launch>(grids.front());
  std::unique_ptr<LaunchTree> tree = treeFor(first, plans.front());
  Tasks::begin(*tree, std::move(plans), first.tasks, scope.workEnd);
  return tree;
}

std::unique_ptr<LaunchTree> CpuDevice::CpuQueue::treeFor(const Launch &launch,
                                                         const LaunchPlan &plan) const {
  const auto planChild = [&device = device, &health = plan.health,
                          observer = plan.observer](Launch child) {
    child.observer = observer;
    return device.plan(health, child);
  };
  return std::make_unique<LaunchTree>(
      plan, static_cast<CpuKernel &>(*launch.kernel).module(),
      LaunchTree::Planner{device.properties(), std::bind_front(&CpuDevice::validate, &device),
                          planChild});
}

std::unique_ptr<Job> CpuDevice::CpuQueue::jobFor(Health & /*scope*/, const Copy &copy) {
  return hasWork(copy) ? makeCopyJob(copy) : nullptr;
}

std::unique_ptr<Job> CpuDevice::CpuQueue::jobFor(Health & /*scope*/, const Fill &fill) {
  return hasWork(fill) ? makeFillJob(fill) : nullptr;
}

std::unique_ptr<Job> CpuDevice::CpuQueue::jobFor(Health &scope, const Routine &routine) {
  return routine.pieces == 0 ? nullptr : makeRoutineJob(routine, scope);
}

void CpuDevice::CpuQueue::launch(const Launch &launch) {
  device.health.check();
  submit(jobFor(device.health, launch));
}

void CpuDevice::CpuQueue::copy(const Copy &copy) {
  device.health.check();
  if (!hasWork(copy))
    return;
  if (copy.captureSource && volumeOf(copy.extent) > maxCapturedBytes) {
    Copy direct = copy;
    direct.captureSource = false;
    device.wait(submit(makeCopyJob(direct)));
    device.health.check();
  } else if (copy.captureSource && !hasCommands()) {
    const std::shared_lock held(device.machine->sharingMutex);
    copyNow(copy);
  } else {
    submit(makeCopyJob(copy));
  }
}

void CpuDevice::CpuQueue::fill(const Fill &fill) {
  device.health.check();
  if (std::unique_ptr<Job> job = jobFor(device.health, fill))
    submit(std::move(job));
}

void CpuDevice::CpuQueue::compute(const Routine &routine) {
  device.health.check();
  if (std::unique_ptr<Job> job = jobFor(device.health, routine))
    submit(std::move(job));
}

void CpuDevice::CpuQueue::call(std::function<void(Status)> function) {
  device.health.check();
  if (!function)
    throw Failure(Status::InvalidValue);
  submit(std::move(function));
}

void CpuDevice::CpuQueue::await(const void * /*word*/, std::function<void(Status)> function) {
  call([&scheduler = device.scheduler, function = std::move(function)](Status fault) {
    const Scheduler::Waiting waiting(scheduler);
    function(fault);
  });
}

void CpuDevice::CpuQueue::repeat(std::function<std::shared_ptr<Event>()> step) {
  device.health.check();
  if (!step)
    throw Failure(Status::InvalidValue);
  submit(Loop{[&health = device.health, step = std::move(step)]() -> std::optional<Point> {
    try {
      health.check();
      if (const std::shared_ptr<Event> event = step())
        return Marker::of(*event).point;
    } catch (const Failure &failure) {
      health.raise(isFault(failure.status()) ? failure.status() : Status::LaunchOutOfMemory);
    } catch (const std::bad_alloc &) {
      health.raise(Status::LaunchOutOfMemory);
    }
    return std::nullopt;
  }});
}

std::shared_ptr<Batch> CpuDevice::CpuQueue::submit(std::span<const Work> work,
                                                   std::span<const std::shared_ptr<Batch>> needed) {
  device.health.checkProcess();
  const auto scope = std::make_shared<Scope>();
  std::vector<Command> commands;
  commands.reserve(needed.size() + work.size() + 2);
  for (const std::shared_ptr<Batch> &batch : needed) {
    const auto &other = static_cast<const CpuBatch &>(*batch);
    scope->needed.push_back(other.scope);
    if (other.point.timeline != timeline && !other.point.isReached())
      commands.emplace_back(other.point);
  }

  commands.emplace_back(Boundary{scope});
  const std::size_t started = commands.size();
  const auto add = [&]<typename Request>(const Request &request) {
    if constexpr (std::is_invocable_v<Request>)
      commands.emplace_back(HostFunction([request](Status fault) {
        if (fault == Status::Success)
          request();
      }));
    else if (std::unique_ptr<Job> job = jobFor(scope->health, request))
      commands.emplace_back(std::move(job));
  };
  for (auto next = work.begin(); next != work.end();) {
    const auto first = next++;
    if (const TaskRules *rules = rulesOf(*first)) {
      while (next != work.end() && rulesOf(*next) == rules)
        ++next;
      commands.emplace_back(jobWithTasks({first, next}, *scope));
    } else {
      std::visit(add, *first);
    }
  }
  commands.emplace_back(Boundary{scope});

  Scheduler::Receipt receipt = device.scheduler.submit(timeline, commands);
  const std::uint64_t startCount = receipt.end.count - (commands.size() - started);
  return std::make_shared<CpuBatch>(device, scope, startCount, std::move(receipt));
}

std::shared_ptr<Event> CpuDevice::CpuQueue::signal() {
  device.health.check();
  auto timestamp = std::make_shared<Timestamp::element_type>();
  return std::make_shared<CpuEvent>(device, &device.health, submit(timestamp), timestamp);
}

void CpuDevice::CpuQueue::waitFor(const Event &event) {
  device.health.check();
  const Point &point = Marker::of(event).point;
  if (point.timeline != timeline && !point.isReached())
    submit(point);
}

void CpuDevice::CpuQueue::waitFor(const Queue &other) {
  device.health.check();
  const auto &queue = static_cast<const CpuQueue &>(other);
  if (&queue != this && queue.hasCommands())
    submit(queue.end());
}

bool CpuDevice::CpuQueue::isIdle() const {
  const bool idle = device.isReached(end());
  device.health.check();
  return idle;
}

void CpuDevice::CpuQueue::finish() {
  device.wait(end());
  device.health.check();
}

} // namespace heddle::device::cpu

#include "device/cpu/Tasks.h"

#include "device/Range.h"
#include "device/cpu/LaunchJob.h"
#include "device/cpu/Mapping.h"
#include "device/cpu/RoutineJob.h"
#include "module/LocalLayout.h"
#include "support/Sizes.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

namespace heddle::device::cpu {
namespace {

using Kind = TaskCommand::Kind;
using Node = LaunchTree::Node;

constexpr std::size_t wordBytes = sizeof(std::uint64_t);
constexpr std::size_t maxClosureBytes = mebibyte;
/// What a command takes of its queue, besides its closure and its lists.
constexpr std::size_t commandBytes = 64;

/// None if the range is not valid.
std::optional<std::pair<Range, Shape>> shapeOf(const TaskRange &given, bool needsWholeBlocks,
                                               const Properties &properties) {
  if (given.dimensions < 1 || given.dimensions > 3)
    return std::nullopt;
  Range range{.dimensions = given.dimensions};
  RangeShape wanted{1, 1, 1};
  std::copy_n(given.offset.begin(), range.dimensions, range.offset.begin());
  std::copy_n(given.threads.begin(), range.dimensions, range.threads.begin());
  std::copy_n(given.blockSize.begin(), range.dimensions, wanted.begin());
  if (std::ranges::count(wanted, 0) == range.dimensions)
    std::ranges::copy(
        chooseBlock(range.threads, properties.maxThreadsPerBlock, needsWholeBlocks, properties),
        wanted.begin());

  Shape block{};
  for (const unsigned axis : {0, 1, 2}) {
    if (wanted[axis] == 0 || wanted[axis] > properties.maxBlock[axis] ||
        !fits(range.offset[axis], range.threads[axis], SIZE_MAX) ||
        (needsWholeBlocks && range.threads[axis] % wanted[axis] != 0))
      return std::nullopt;
    block[axis] = wanted[axis];
  }
  if (block[0] * block[1] * block[2] > properties.maxThreadsPerBlock)
    return std::nullopt;
  return std::pair(range, block);
}

std::uint64_t nanoseconds(Tasks::Clock::duration duration) {
  return std::chrono::nanoseconds(duration).count();
}

} // namespace

TaskRequest::TaskRequest(const TaskCommand &given, std::string &room) : command(given) {
  const bool isLaunch = command.kind == Kind::Launch;
  if (isLaunch || command.kind == Kind::BlockThreads)
    range = *command.range;
  if (isLaunch)
    header = *command.closure;
  else if (command.kind != Kind::Mark)
    return;

  const std::size_t events = command.awaited != nullptr ? command.awaitedCount : 0;
  const std::size_t sizes = isLaunch ? command.sharedCount : 0;
  isTooLarge = events > TaskCommand::maxEvents || sizes > maxArgumentBytes / wordBytes ||
               std::max(header.bytes, header.alignment) > maxClosureBytes;
  if (isTooLarge)
    return;
  room.resize(((events + sizes + 1) * wordBytes) + header.bytes);
  auto *words = reinterpret_cast<std::uint64_t *>(
      alignUp(reinterpret_cast<std::byte *>(room.data()), wordBytes));
  awaited = {words, std::copy_n(command.awaited, events, words)};
  words += events;
  sharedSizes = {words, std::copy_n(command.sharedSizes, sizes, words)};
  auto *bytes = reinterpret_cast<char *>(words + sizes);
  closure = {bytes,
             std::copy_n(reinterpret_cast<const char *>(command.closure), header.bytes, bytes)};
}

void Tasks::begin(LaunchTree &tree, std::vector<LaunchPlan> grids,
                  std::shared_ptr<const TaskRules> rules, Clock::time_point &workEnd) {
  const auto family = std::make_shared<Tasks>(tree, std::move(rules));
  Node &work = *tree.add(tree.root(), {});
  work.onEnd = [&workEnd] { workEnd = Clock::now(); };
  work.job = family->jobFor(
      std::move(grids), std::make_shared<RunningTask>(RunningTask{family, &work, &tree.root()}));
}

TaskReply Tasks::perform(const TaskRequest &request, const RunningTask &caller) {
  switch (request.command.kind) {
  case Kind::Launch:
  case Kind::Mark: {
    TaskReply reply;
    Result result = enqueue(request, caller, reply);
    if (result != Result::Success && !rules->tellsCauses)
      result = Result::Failure;
    reply.value = static_cast<std::int64_t>(result);
    return reply;
  }
  case Kind::DefaultQueue:
    return {rules->defaultQueue};
  case Kind::BlockThreads: {
    const auto shape = shapeOf(request.range, rules->needsWholeBlocks, tree.planner.properties);
    return {shape ? shape->second[0] * shape->second[1] * shape->second[2] : 0};
  }
  case Kind::NewEvent: {
    const std::scoped_lock held(tree.mutex);
    return {events.size() < TaskCommand::maxEvents ? addEvent({std::make_shared<Node>()}) : 0};
  }
  default: {
    const std::scoped_lock held(tree.mutex);
    return useEvent(request.command);
  }
  }
}

Tasks::Result Tasks::enqueue(const TaskRequest &request, const RunningTask &caller,
                             TaskReply &reply) {
  const TaskCommand &command = request.command;
  const auto queue = std::ranges::find(rules->queues, command.queue, &TaskRules::Queue::handle);
  if (queue == rules->queues.end())
    return Result::InvalidQueue;
  if ((command.awaited == nullptr) != (command.awaitedCount == 0) ||
      (command.kind == Kind::Mark && command.awaitedCount == 0))
    return Result::InvalidEvents;
  if (request.isTooLarge)
    return Result::OutOfResources;

  Pending pending{.task = std::make_shared<RunningTask>(RunningTask{shared_from_this()}),
                  .queue = static_cast<std::size_t>(queue - rules->queues.begin()),
                  .bytes = commandBytes + request.closure.size() + request.awaited.size_bytes() +
                           request.sharedSizes.size_bytes()};
  if (command.kind == Kind::Launch)
    if (const Result result = describeLaunch(request, pending); result != Result::Success)
      return result;
  return submit(request, caller, std::move(pending), reply);
}

Tasks::Result Tasks::describeLaunch(const TaskRequest &request, Pending &pending) const {
  Kernel *kernel = tree.kernelAt(request.command.object);
  if (kernel == nullptr || request.command.flags > TaskCommand::OwnBlock ||
      kernel->description().argumentBytes != (request.sharedSizes.size() + 1) * wordBytes)
    return Result::Failure;
  const auto shape = shapeOf(request.range, rules->needsWholeBlocks, tree.planner.properties);
  if (!shape)
    return Result::InvalidRange;
  if (std::ranges::count(request.sharedSizes, 0) != 0)
    return Result::InvalidSharedSize;

  const std::size_t alignment = std::bit_ceil(request.header.alignment);
  pending.task->closure.resize(request.closure.size() + alignment);
  std::byte *closure = alignUp(pending.task->closure.data(), alignment);
  std::memcpy(closure, request.closure.data(), request.closure.size());
  pending.arguments.push_back(reinterpret_cast<std::uintptr_t>(closure));

  opencl::LocalLayout locals(kernel->description());
  for (const std::uint64_t bytes : request.sharedSizes)
    pending.arguments.push_back(locals.place(bytes));
  if (locals.usedBytes() > rules->maxSharedBytes)
    return Result::OutOfResources;
  const Launch model{.kernel = kernel,
                     .block = shape->second,
                     .dynamicSharedBytes = locals.dynamicBytes(),
                     .arguments = std::as_bytes(std::span(pending.arguments))};
  try {
    tree.planner.validate(model);
    pending.grids = cutIntoGrids(model, shape->first, tree.planner.properties);
  } catch (const Failure &failure) {
    return failure.status() == Status::InvalidShape ? Result::InvalidRange : Result::OutOfResources;
  }
  return Result::Success;
}

Tasks::Result Tasks::submit(const TaskRequest &request, const RunningTask &caller, Pending pending,
                            TaskReply &reply) {
  const TaskCommand &command = request.command;
  const std::scoped_lock held(tree.mutex);
  std::vector<Node *> awaited;
  for (const std::uint64_t handle : request.awaited) {
    const auto event = events.find(handle);
    if (event == events.end())
      return Result::InvalidEvents;
    awaited.push_back(event->second.node.get());
  }
  // Workers do not tell when one block ends, so a task that waits for its own waits for them all.
  if (command.kind == Kind::Launch && command.flags != TaskCommand::Nothing)
    awaited.push_back(caller.work);

  const std::size_t heldBytes = pending.bytes + (pending.grids.size() * sizeof(Launch));
  if (command.result != nullptr && events.size() == TaskCommand::maxEvents)
    return Result::TooManyEvents;
  if (!fits(usedBytes[pending.queue], pending.bytes, rules->queues[pending.queue].bytes) ||
      !tree.hasRoom(2, heldBytes))
    return Result::QueueFull;
  usedBytes[pending.queue] += pending.bytes;

  RunningTask &task = *pending.task;
  task.owner = caller.owner;
  if (command.result != nullptr) {
    const LaunchTree::NodePointer whole = tree.add(*caller.owner, {});
    pending.times = std::make_shared<Times>();
    whole->onEnd = [times = pending.times] { times->end = Clock::now(); };
    task.owner = whole.get();
    reply.words[reply.count++] = addEvent({whole, pending.times});
  }
  task.work = tree.add(*task.owner, {.heldBytes = heldBytes, .after = awaited}).get();
  if (pending.times)
    task.work->onEnd = [times = pending.times] { times->workEnd = Clock::now(); };
  task.work->start = [this, pending = std::move(pending)](Node &) mutable {
    return start(pending);
  };
  return Result::Success;
}

std::unique_ptr<Job> Tasks::start(Pending &pending) {
  {
    const std::scoped_lock held(tree.mutex);
    usedBytes[pending.queue] -= pending.bytes;
  }
  std::vector<LaunchPlan> plans;
  for (Launch &grid : pending.grids) {
    grid.arguments = std::as_bytes(std::span(pending.arguments));
    plans.push_back(tree.planner.plan(grid));
  }
  if (pending.times)
    pending.times->start = Clock::now();
  return jobFor(std::move(plans), pending.task);
}

std::unique_ptr<Job> Tasks::jobFor(std::vector<LaunchPlan> grids,
                                   const std::shared_ptr<RunningTask> &task) {
  for (LaunchPlan &grid : grids)
    grid.task = task;
  if (grids.size() == 1)
    return makeLaunchJob(std::move(grids.front()));
  const std::scoped_lock held(tree.mutex);
  // The tree runs its newest node first, and blocks should start in ascending order.
  for (LaunchPlan &grid : std::views::reverse(grids))
    tree.add(*task->work, {})->job = makeLaunchJob(std::move(grid));
  return nullptr;
}

std::uint64_t Tasks::addEvent(Event event) {
  const std::uint64_t handle = LaunchTree::newHandle();
  events.emplace(handle, std::move(event));
  return handle;
}

TaskReply Tasks::useEvent(const TaskCommand &command) {
  const auto found = events.find(command.object);
  if (found == events.end())
    return {};
  Event &event = found->second;
  if (command.kind == Kind::CaptureTimes && event.times)
    return captureTimes(event, command.result);
  if (command.kind == Kind::RetainEvent)
    ++event.references;
  if (command.kind == Kind::ReleaseEvent && --event.references == 0)
    events.erase(found);
  // What waits for an event that has failed never starts, which fails the tree.
  if (command.kind == Kind::SetEvent && !event.times && !std::exchange(event.isSet, true) &&
      command.flags == 0)
    tree.end(*event.node);
  return {1};
}

TaskReply Tasks::captureTimes(const Event &event, std::uint64_t *destination) {
  const auto measure = [times = event.times](Clock::time_point end) {
    return std::array{nanoseconds(times->workEnd - times->start), nanoseconds(end - times->start)};
  };
  if (event.node->hasEnded)
    return {.value = 1, .words = measure(event.times->end), .count = 2};

  // As a routine, because nobody has checked the address; in the tail, to precede the followers.
  const Routine routine{.name = "the times of an enqueued kernel", .run = [=](std::size_t) {
                          const auto words = measure(Clock::now());
                          std::memcpy(destination, words.data(), sizeof words);
                        }};
  tree.add(*event.node, {.start = [routine, &health = tree.health](
                                      Node &) { return makeRoutineJob(routine, health); },
                         .isTail = true});
  return {1};
}

} // namespace heddle::device::cpu

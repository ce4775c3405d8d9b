// The tasks below one of the host's ranges, with their queues and events, as nodes of its tree.
//
// A task's *work* is one node, which ends with its grids. If the task has an event, that is a
// second node above the work, and what the task enqueues goes below it too. Without one, that goes
// below the nearest event further up, so a chain of tasks that each enqueue the next has no limit.

#pragma once

#include "device/TaskRules.h"
#include "device/cpu/LaunchTree.h"
#include "module/TaskCommand.h"

#include <chrono>
#include <span>
#include <unordered_map>

namespace heddle::device::cpu {

class Tasks;

/// What the grids of one range share.
struct RunningTask {
  std::shared_ptr<Tasks> family;
  LaunchTree::Node *work = nullptr;
  LaunchTree::Node *owner = nullptr; ///< It does not end before what this task enqueues.
  std::vector<std::byte> closure{};
};

/// A command, with copies of what it points to.
struct TaskRequest {
  /// It follows the kernel's pointers, so it may fault. The copies go into `room`.
  TaskRequest(const TaskCommand &command, std::string &room);

  TaskCommand command;
  TaskRange range{};
  ClosureHeader header{};
  std::span<const std::uint64_t> awaited;
  std::span<const std::uint64_t> sharedSizes;
  std::string_view closure;
  bool isTooLarge = false;
};

struct TaskReply {
  std::uint64_t value = 0;
  /// The first `count` are for the command's `result`.
  std::array<std::uint64_t, 2> words{};
  unsigned count = 0;
};

class Tasks : public std::enable_shared_from_this<Tasks> {
public:
  using Clock = std::chrono::steady_clock;

  /// Makes the grids the work of the tree's root. `workEnd` is set when they have ended.
  static void begin(LaunchTree &tree, std::vector<LaunchPlan> grids,
                    std::shared_ptr<const TaskRules> rules, Clock::time_point &workEnd);

  Tasks(LaunchTree &tree, std::shared_ptr<const TaskRules> rules)
      : tree(tree), rules(std::move(rules)), usedBytes(this->rules->queues.size()) {}

  /// It follows none of the kernel's pointers.
  TaskReply perform(const TaskRequest &request, const RunningTask &caller);

private:
  using Result = TaskCommand::Result;

  struct Times {
    Clock::time_point start, workEnd, end;
  };
  struct Event {
    LaunchTree::NodePointer node;
    std::shared_ptr<Times> times{}; ///< Null for a user's.
    std::uint64_t references = 1;
    bool isSet = false;
  };
  /// A task that has not started. A marker has no grids.
  struct Pending {
    std::shared_ptr<RunningTask> task;
    std::vector<Launch> grids{};
    std::vector<std::uint64_t> arguments{};
    std::shared_ptr<Times> times{};
    std::size_t queue = 0;
    std::size_t bytes = 0; ///< What it takes of the queue.
  };

  Result enqueue(const TaskRequest &request, const RunningTask &caller, TaskReply &reply);
  Result describeLaunch(const TaskRequest &request, Pending &pending) const;
  Result submit(const TaskRequest &request, const RunningTask &caller, Pending pending,
                TaskReply &reply);
  std::unique_ptr<Job> start(Pending &pending);
  /// The job of the task's work: null if that has a child for each grid.
  std::unique_ptr<Job> jobFor(std::vector<LaunchPlan> grids,
                              const std::shared_ptr<RunningTask> &task);

  // These need the tree's mutex held.
  std::uint64_t addEvent(Event event);
  TaskReply useEvent(const TaskCommand &command);
  TaskReply captureTimes(const Event &event, std::uint64_t *destination);

  LaunchTree &tree;
  const std::shared_ptr<const TaskRules> rules;
  std::vector<std::size_t> usedBytes; ///< Of each queue.
  std::unordered_map<std::uint64_t, Event> events;
};

} // namespace heddle::device::cpu

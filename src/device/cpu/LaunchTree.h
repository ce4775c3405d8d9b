// A launch whose kernel enqueues work itself, with all of that work. To its queue it is one job,
// which ends when the last descendant has.
//
// A node is a grid, a copy, an event or a task. It starts when the nodes before it have ended. It
// ends when its own job and its children have, and then its tail of children, one after another.

#pragma once

#include "device/Device.h"
#include "device/cpu/Job.h"
#include "device/cpu/LaunchPlan.h"

#include <atomic>
#include <deque>
#include <list>
#include <mutex>

namespace heddle::device::cpu {

class LaunchTree final : public Job {
public:
  /// What a tree needs of its device. The functions throw Failure.
  struct Planner {
    const Properties &properties;
    std::function<void(const Launch &)> validate;
    std::function<LaunchPlan(const Launch &)> plan; ///< It may compile, so no kernel may call it.
  };

  struct Node;
  using NodePointer = std::shared_ptr<Node>;
  /// Makes a node's job, on a worker's own stack.
  using Start = std::function<std::unique_ptr<Job>(Node &)>;
  using Counter = std::shared_ptr<std::atomic<std::uint32_t>>;

  struct Node {
    Start start; ///< Null for an event, and once it has been called.
    std::unique_ptr<Job> job;
    std::function<void()> onEnd; ///< Called with `mutex` held.
    unsigned working = 0;
    std::size_t heldBytes = 0;

    Node *parent = nullptr;
    Counter counter; ///< Counts it until it ends.
    std::size_t blockers = 0;
    std::vector<Node *> followers;
    std::size_t unfinished = 1; ///< Its own job, and its children but for the waiting tail.
    std::list<Node *> tail;
    bool hasEnded = false;
    std::list<NodePointer>::iterator place;
  };

  /// One command of a running kernel.
  struct Child {
    Start start{};
    std::size_t heldBytes = 0;
    std::span<Node *const> after{}; ///< Any may be null, or may have ended.
    bool isTail = false;
    Counter counter{};
  };

  /// The root has no job yet. `model` is one of the host's grids.
  LaunchTree(const LaunchPlan &model, LoadedModule &module, Planner planner);

  std::size_t demand(unsigned working) const override;
  Outcome work(Seat &seat) noexcept override;
  std::size_t heldBytes() const override { return rootBytes; }

  [[nodiscard]] std::unique_ptr<Job> makeGridJob(LaunchPlan plan, Node &node);
  [[nodiscard]] Node &root() const { return *nodes.front(); }
  /// Null if that is not the address of one of the module's kernels.
  [[nodiscard]] Kernel *kernelAt(std::uint64_t address) const;
  /// No two calls give the same number, so a handle is refused where it does not belong.
  [[nodiscard]] static std::uint64_t newHandle();

  // Once the tree runs, these need `mutex` held.
  [[nodiscard]] bool hasRoom(std::size_t moreNodes, std::size_t moreBytes) const;
  NodePointer add(Node &parent, Child child);
  /// Lets the node's followers go on. It is for a node that is outside the tree, and only awaited.
  void end(Node &node);

  /// It also guards the grids' queues and events.
  mutable std::mutex mutex;
  Health &health;
  const Planner planner;

private:
  [[nodiscard]] std::size_t demandOf(const Node &node) const;
  Node &newNode();
  /// Follows the end of the node's own job.
  void finish(Node &node);

  LoadedModule &module;
  const std::shared_ptr<const void> moduleOwner;
  const unsigned maxThreads;
  const std::size_t rootBytes;

  std::list<NodePointer> nodes; ///< Those that have not ended.
  /// Those that may run, the most urgent last. Taking the newest keeps the tree small.
  std::deque<Node *> ready;
  std::size_t allHeldBytes = 0;
};

} // namespace heddle::device::cpu

#include "device/cpu/LaunchTree.h"

#include "device/cpu/GridQueues.h"
#include "device/cpu/LaunchJob.h"
#include "device/cpu/Mapping.h"

#include <algorithm>
#include <ranges>

namespace heddle::device::cpu {
namespace {

// These also end a runaway recursion.
constexpr std::size_t maxNodes = 1 << 20;
constexpr std::size_t maxHeldBytes = 512 * mebibyte;

} // namespace

LaunchTree::LaunchTree(const LaunchPlan &model, LoadedModule &module, Planner planner)
    : health(model.health), planner(std::move(planner)), module(module), moduleOwner(model.module),
      maxThreads(model.seed ? 1 : model.context.workerCount), rootBytes(model.arguments.size()) {
  ready.push_back(&newNode());
}

Kernel *LaunchTree::kernelAt(std::uint64_t address) const {
  const Module &description = module.description();
  const std::uint64_t first = description.functionAddress(0);
  const std::uint64_t index = (address - first) / (description.functionAddress(1) - first);
  if (index >= description.addressedFunctions.size() ||
      description.functionAddress(index) != address)
    return nullptr;
  return module.findKernel(description.addressedFunctions[index]);
}

std::uint64_t LaunchTree::newHandle() {
  static std::atomic<std::uint64_t> next = DeviceCommand::FirstHandle;
  return next++;
}

std::unique_ptr<Job> LaunchTree::makeGridJob(LaunchPlan plan, Node &node) {
  if (plan.image.enqueues != 0)
    plan.queues = std::make_shared<GridQueues>(*this, node);
  return makeLaunchJob(std::move(plan));
}

LaunchTree::Node &LaunchTree::newNode() {
  Node &node = *nodes.emplace_back(std::make_shared<Node>());
  node.place = std::prev(nodes.end());
  return node;
}

bool LaunchTree::hasRoom(std::size_t moreNodes, std::size_t moreBytes) const {
  return nodes.size() + moreNodes <= maxNodes && allHeldBytes + moreBytes <= maxHeldBytes;
}

LaunchTree::NodePointer LaunchTree::add(Node &parent, Child child) {
  Node &node = newNode();
  node.start = std::move(child.start);
  node.heldBytes = child.heldBytes;
  node.parent = &parent;
  allHeldBytes += node.heldBytes;
  if (child.isTail) {
    parent.tail.push_back(&node);
    return *node.place;
  }

  ++parent.unfinished;
  node.counter = std::move(child.counter);
  if (node.counter)
    ++*node.counter;
  for (Node *earlier : child.after) {
    if (earlier != nullptr && !earlier->hasEnded) {
      earlier->followers.push_back(&node);
      ++node.blockers;
    }
  }
  if (node.blockers == 0)
    ready.push_back(&node);
  return *node.place;
}

std::size_t LaunchTree::demandOf(const Node &node) const {
  if (node.job)
    return node.job->demand(node.working);
  return node.working == 0 && health.fault() == Status::Success ? 1 : 0;
}

std::size_t LaunchTree::demand(unsigned working) const {
  const std::scoped_lock held(mutex);
  const std::size_t most = maxThreads - working;
  std::size_t total = 0;
  for (auto node = ready.rbegin(); node != ready.rend() && total < most; ++node)
    total += demandOf(**node);
  return std::min(total, most);
}

/// One step at a time, so that the pool calls more threads as the tree grows.
Job::Outcome LaunchTree::work(Seat &seat) noexcept {
  std::unique_lock held(mutex);
  auto find = [&](const auto &matches) {
    return std::find_if(ready.rbegin(), ready.rend(), matches);
  };
  const auto wanting = find([&](const Node *node) { return demandOf(*node) != 0; });
  if (wanting == ready.rend())
    return Outcome::Drained;
  Node &node = **wanting;
  Job *job = node.job.get();
  const Start start = std::exchange(node.start, nullptr);
  ++node.working;
  held.unlock();

  std::unique_ptr<Job> made;
  Outcome outcome = Outcome::Drained;
  if (job != nullptr) {
    outcome = job->work(seat);
  } else if (start) {
    try {
      made = start(node);
    } catch (const Failure &failure) {
      health.raise(failure.status() == Status::CompileFailed ? Status::InvalidFunction
                                                             : Status::LaunchOutOfMemory);
    } catch (const std::bad_alloc &) {
      health.raise(Status::LaunchOutOfMemory);
    }
  }

  held.lock();
  if (made)
    node.job = std::move(made);
  const bool hasEnded = --node.working == 0 && (!node.job || node.job->demand(0) == 0);
  if (hasEnded || outcome == Outcome::Stalled)
    ready.erase(std::prev(find([&](const Node *other) { return other == &node; }).base()));
  if (hasEnded)
    finish(node);
  else if (outcome == Outcome::Stalled)
    ready.push_front(&node);
  if (ready.empty() && !nodes.empty())
    health.raise(Status::UnmetEvent);
  // A grid that waits for its children has not stalled the tree.
  const bool othersCanRun = !ready.empty() && !ready.back()->job;
  return othersCanRun ? Outcome::Drained : outcome;
}

void LaunchTree::end(Node &node) {
  node.hasEnded = true;
  if (node.onEnd)
    node.onEnd();
  for (Node *follower : node.followers)
    if (--follower->blockers == 0)
      ready.push_back(follower);
  if (node.counter)
    --*node.counter;
}

void LaunchTree::finish(Node &finished) {
  finished.job.reset();
  allHeldBytes -= finished.heldBytes;
  for (Node *node = &finished; node != nullptr && --node->unfinished == 0;) {
    if (!node->tail.empty()) {
      node->unfinished = 1;
      ready.push_back(node->tail.front());
      node->tail.pop_front();
      // The last of a tail takes its parent's place, so that a loop of tail launches has no limit.
      if (!node->tail.empty() || !node->followers.empty() || node->counter || node->onEnd ||
          node->parent == nullptr)
        return;
      ready.back()->parent = node->parent;
      nodes.erase(node->place);
      return;
    }
    end(*node);
    nodes.erase(std::exchange(node, node->parent)->place);
  }
}

} // namespace heddle::device::cpu

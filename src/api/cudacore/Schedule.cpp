#include "api/cudacore/Schedule.h"

#include <algorithm>
#include <utility>

namespace heddle::cuda {
namespace {

constexpr std::uint32_t unplaced = UINT32_MAX;

using Places = std::unordered_map<const Node *, std::uint32_t>;

/// Each node after its dependencies: a depth-first search backwards from the last nodes.
std::vector<const Node *> orderOf(const Graph &graph, Places &places) {
  std::vector<const Node *> order;
  std::vector<std::pair<const Node *, std::size_t>> path;
  for (const auto &[id, last] : graph.nodes) {
    if (last.dependents.empty())
      path.emplace_back(&last, 0);
    while (!path.empty()) {
      auto &[node, edge] = path.back();
      if (edge == node->dependencies.size()) {
        places[node] = order.size();
        order.push_back(node);
        path.pop_back();
        continue;
      }
      const Node *before = node->dependencies[edge++].node;
      const auto [place, isNew] = places.try_emplace(before, unplaced);
      if (isNew)
        path.emplace_back(before, 0);
      else if (place->second == unplaced)
        throw Unschedulable{cudaGraphInstantiateInvalidStructure, before->handle()};
    }
  }
  for (const auto &[id, node] : graph.nodes)
    if (!places.contains(&node)) // It leads only into a cycle.
      throw Unschedulable{cudaGraphInstantiateInvalidStructure, node.handle()};
  return order;
}

bool mayBeConditional(cudaGraphNodeType type) {
  return type != cudaGraphNodeTypeHost && type != cudaGraphNodeTypeWaitEvent &&
         type != cudaGraphNodeTypeEventRecord;
}

/// The body that runs next, or their number if none does.
std::size_t branchOf(const ConditionalWork &work, std::size_t bodyCount, bool hasRun) {
  const std::uint32_t value = *work.condition->value;
  if (hasRun && work.type != cudaGraphCondTypeWhile)
    return bodyCount;
  if (work.type == cudaGraphCondTypeSwitch)
    return std::min<std::size_t>(value, bodyCount);
  return value != 0 ? 0 : 1;
}

} // namespace

void Detour::take(device::Queue &queue, const std::function<void(device::Queue &)> &add) const {
  own->waitFor(queue);
  add(*own);
  queue.waitFor(*own);
  queue.repeat([device = device]() -> std::shared_ptr<device::Event> {
    if (const device::Status fault = device->fault(); fault != device::Status::Success)
      throw device::Failure(fault);
    return nullptr;
  });
}

Schedule::Schedule(device::Device &device, const Graph &graph, bool isInConditional)
    : device(&device) {
  for (const auto &[handle, condition] : graph.conditions)
    if (!condition->hasNode)
      throw Unschedulable{cudaGraphInstantiateConditionalHandleUnused};
  for (const auto &[object, references] : graph.userObjects)
    userObjects.push_back(object);

  Places places;
  steps.reserve(graph.nodes.size());
  for (const Node *node : orderOf(graph, places)) {
    const cudaGraphNodeType type = typeOf(node->work);
    if (isInConditional && !mayBeConditional(type))
      throw Unschedulable{cudaGraphInstantiateNodeOperationNotSupported, node->handle()};
    device::Device *place = node->device;
    if (const auto *kernel = std::get_if<KernelWork>(&node->work)) {
      place = kernel->function->device;
      place->prepare(kernel->launch());
    }

    Step &step = steps.emplace_back(node->handle(), node->work);
    if (place != nullptr && place != &device &&
        (type == cudaGraphNodeTypeKernel || type == memoryOperationsNodeType))
      step.abroad.emplace(*place);
    for (const Dependency &dependency : node->dependencies)
      step.dependencies.push_back(places.at(dependency.node));
    for (const std::shared_ptr<Graph> &body : node->bodies)
      step.bodies.push_back(std::make_shared<Schedule>(
          device, *body, isInConditional || type == cudaGraphNodeTypeConditional));
  }
  assignLanes();
  if (isInConditional)
    ownQueue = device.createQueue();
}

void Schedule::assignLanes() {
  // For each lane, one more than the index of the last of its steps that is known to have ended.
  using Clock = std::array<std::uint32_t, maxLanes>;
  std::vector<Clock> after(steps.size());
  Clock tails{};
  std::size_t laneCount = 1;

  const auto merge = [](Clock &clock, const Clock &other) {
    std::ranges::transform(clock, other, clock.begin(),
                           [](auto left, auto right) { return std::max(left, right); });
  };
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    Step &step = steps[index];
    Clock needed{};
    for (const std::uint32_t dependency : step.dependencies)
      merge(needed, after[dependency]);

    // The first lane that makes it wait for nothing more; failing that, the one longest unused.
    std::size_t lane = 0;
    while (lane < maxLanes && needed[lane] != tails[lane])
      ++lane;
    if (lane == maxLanes)
      lane = std::ranges::min_element(tails) - tails.begin();
    laneCount = std::max(laneCount, lane + 1);

    Clock known = tails[lane] != 0 ? after[tails[lane] - 1] : Clock{};
    std::vector<std::uint32_t> latestFirst = step.dependencies;
    std::ranges::sort(latestFirst, std::greater());
    for (const std::uint32_t dependency : latestFirst) {
      if (known[steps[dependency].lane] > dependency)
        continue;
      steps[dependency].isAwaited = true;
      step.awaited.push_back(dependency);
      merge(known, after[dependency]);
    }
    step.lane = lane;
    known[lane] = tails[lane] = index + 1;
    after[index] = known;
  }
  while (lanes.size() + 1 < laneCount)
    lanes.push_back(device->createQueue());
}

void Schedule::enqueue(device::Queue &first) const {
  for (const std::shared_ptr<device::Queue> &lane : lanes)
    lane->waitFor(first);
  std::vector<std::shared_ptr<device::Event>> ends(lanes.empty() ? 0 : steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step &step = steps[index];
    device::Queue &queue = step.lane == 0 ? first : *lanes[step.lane - 1];
    for (const std::uint32_t dependency : step.awaited)
      queue.waitFor(*ends[dependency]);
    if (step.isEnabled && step.abroad)
      step.abroad->take(queue, [&](device::Queue &other) { enqueue(step, other); });
    else if (step.isEnabled)
      enqueue(step, queue);
    if (step.isAwaited)
      ends[index] = queue.signal();
  }
  for (const std::shared_ptr<device::Queue> &lane : lanes)
    first.waitFor(*lane);
}

void Schedule::enqueue(const Step &step, device::Queue &queue) const {
  const auto branch = [&](const ConditionalWork &work) {
    queue.repeat(
        [work, bodies = step.bodies, hasRun = false]() mutable -> std::shared_ptr<device::Event> {
          const std::size_t chosen = branchOf(work, bodies.size(), std::exchange(hasRun, true));
          if (chosen == bodies.size())
            return nullptr;
          const Schedule &body = *bodies[chosen];
          body.enqueue(*body.ownQueue);
          return body.ownQueue->signal();
        });
  };
  std::visit(Overloaded{
                 [&](const KernelWork &work) { queue.launch(work.launch()); },
                 [&](const LibraryWork &work) { work.enqueue(queue); },
                 [&](const CopyWork &work) { queue.copy(work.copy); },
                 [&](const FillWork &work) {
                   queue.fill({work.destination, work.pattern, work.extent, work.pitch});
                 },
                 [&](const HostWork &work) { work.enqueue(queue); },
                 [&](const ChildWork &) { step.bodies[0]->enqueue(queue); },
                 [&](const WaitWork &work) { work.event->holdUp(queue); },
                 [&](const RecordWork &work) { work.event->record(queue); },
                 [&](const MemoryWork &work) {
                   for (const MemoryOperation &operation : work.operations)
                     operation.enqueue(*device, queue);
                 },
                 branch,
                 // GraphMemory has dealt with buffers before the launch.
                 [&](const AllocationWork &work) {
                   if (device::Witness *witness = device->witness())
                     witness->allocateIn(queue, work.buffer->storage->bytes());
                 },
                 [&](const FreeWork &work) {
                   if (device::Witness *witness = device->witness())
                     witness->freeIn(&queue, work.buffer->base());
                 },
                 [](const EmptyWork &) {},
             },
             step.work);
}

} // namespace heddle::cuda

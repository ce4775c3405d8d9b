#include "api/cudacore/GraphExec.h"

#include "api/cudacore/Allocation.h"
#include "api/cudacore/Peers.h"

#include <algorithm>

namespace heddle::cuda {
namespace {

using Step = Schedule::Step;

/// A copy that takes the place of `body`, so that a launch in flight keeps the original.
Schedule &detach(std::shared_ptr<const Schedule> &body) {
  auto copy = std::make_shared<Schedule>(*body);
  body = copy;
  return *copy;
}

void requireLike(const Step &was, const Schedule &fresh, const Step &step) {
  if (was.dependencies != step.dependencies) {
    const auto differing = std::ranges::mismatch(was.dependencies, step.dependencies).in2;
    const bool isEdge = was.dependencies.size() == step.dependencies.size();
    throw Mismatch{cudaGraphExecUpdateErrorTopologyChanged, step.node,
                   isEdge ? fresh.steps[*differing].node : nullptr};
  }
  if (typeOf(was.work) != typeOf(step.work))
    throw Mismatch{cudaGraphExecUpdateErrorNodeTypeChanged, step.node};

  const auto isCooperative = [](const Step &each) {
    const auto *kernel = std::get_if<KernelWork>(&each.work);
    return kernel != nullptr && kernel->configuration.attributes.cooperative;
  };
  if (isCooperative(was) != isCooperative(step))
    throw Mismatch{cudaGraphExecUpdateErrorAttributesChanged, step.node};
  const auto *conditional = std::get_if<ConditionalWork>(&step.work);
  if (conditional != nullptr && (conditional->type != std::get<ConditionalWork>(was.work).type ||
                                 was.bodies.size() != step.bodies.size()))
    throw Mismatch{cudaGraphExecUpdateErrorParametersChanged, step.node};
}

/// Gives the steps of `fresh` the names and switches of those of `old`, which they must match.
void succeed(const Schedule &old, Schedule &fresh) {
  if (old.steps.size() != fresh.steps.size())
    throw Mismatch{cudaGraphExecUpdateErrorTopologyChanged};
  for (std::size_t index = 0; index < old.steps.size(); ++index)
    requireLike(old.steps[index], fresh, fresh.steps[index]);
  for (std::size_t index = 0; index < old.steps.size(); ++index) {
    const Step &was = old.steps[index];
    Step &step = fresh.steps[index];
    step.node = was.node;
    step.isEnabled = was.isEnabled;
    for (std::size_t body = 0; body < step.bodies.size(); ++body)
      succeed(*was.bodies[body], detach(step.bodies[body]));
  }
}

bool isLinear(const device::Extent &extent) { return extent.rows == 1 && extent.slices == 1; }

Step &switchable(Step &step) {
  const cudaGraphNodeType type = typeOf(step.work);
  require(type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy ||
          type == cudaGraphNodeTypeMemset);
  return step;
}

} // namespace

GraphExec::GraphExec(Context &context, Graph &graph, std::uint64_t flags)
    : context(context), flags(flags), schedule(context.device, graph) {
  require(!graph.isSingular() || graph.executable.expired(), cudaErrorNotSupported);
  graph.executable = token;
  survey();
}

GraphExec::~GraphExec() {
  try {
    releaseAfterLaunch();
  } catch (const std::exception &) {
    return; // The device has a fault, and has dropped the launch.
  }
}

std::shared_ptr<GraphExec> GraphExec::find(cudaGraphExec_t handle) {
  std::shared_ptr<GraphExec> found = GraphExecTable::instance().tryFind(handle);
  require(found != nullptr);
  return found;
}

void GraphExec::launch(Stream &stream) {
  stream.requireNoCapture();
  const std::scoped_lock lock(mutex);
  device::Queue &queue = stream.next();
  const auto endLaunch = [&](const std::shared_ptr<device::Event> &end) {
    for (const auto &[memory, changes] : bufferChanges)
      memory->endLaunch(changes, end);
  };
  try {
    for (const auto &[memory, changes] : bufferChanges)
      withMemory(Context::of(memory->ordinal), [&] {
        memory->beginLaunch(changes, (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0);
      });
    if (lastEnd)
      queue.waitFor(*lastEnd);
    for (const std::shared_ptr<Condition> &condition : conditions)
      if (const std::optional<std::uint32_t> value = condition->initialValue)
        queue.fill({.destination = condition->value.get(),
                    .pattern = std::as_bytes(std::span(&*value, 1)),
                    .extent = {sizeof *value}});
    if (stream.context.ordinal == context.ordinal) {
      schedule.enqueue(queue);
    } else {
      if (!homeward)
        homeward.emplace(context.device);
      homeward->take(queue, [&](device::Queue &own) { schedule.enqueue(own); });
    }
    lastEnd = queue.signal();
    for (const Context *home : visited)
      if (home != &stream.context.primary)
        noteVisit(stream, *home);
  } catch (...) {
    endLaunch(nullptr);
    throw;
  }
  endLaunch(lastEnd);
}

void GraphExec::update(Graph &graph) {
  Schedule fresh(context.device, graph);
  const std::scoped_lock lock(mutex);
  if (graph.isSingular() && !graph.executable.expired() && graph.executable.lock() != token)
    throw Mismatch{cudaGraphExecUpdateErrorNotSupported};
  succeed(schedule, fresh);
  releaseAfterLaunch();
  schedule = std::move(fresh);
  token = std::make_shared<char>();
  graph.executable = token;
  survey();
}

void GraphExec::updateChild(cudaGraphNode_t node, const Graph &graph) {
  auto fresh = std::make_shared<Schedule>(context.device, graph);
  const std::scoped_lock lock(mutex);
  Step &step = stepOf(node);
  require(std::holds_alternative<ChildWork>(step.work));
  succeed(*step.bodies[0], *fresh);
  releaseAfterLaunch();
  step.bodies[0] = std::move(fresh);
  survey();
}

void GraphExec::setWork(cudaGraphNode_t node, Work work) {
  const std::scoped_lock lock(mutex);
  Step &step = stepOf(node);
  require(typeOf(step.work) == typeOf(work));
  if (const auto *kernel = std::get_if<KernelWork>(&work)) {
    keepAttributes(step.work, work);
    const auto *old = std::get_if<KernelWork>(&step.work);
    require(old == nullptr || old->function->device == kernel->function->device);
    kernel->function->device->prepare(kernel->launch());
  } else if (const auto *copy = std::get_if<CopyWork>(&work)) {
    require(isLinear(copy->copy.extent) && isLinear(std::get<CopyWork>(step.work).copy.extent));
  } else if (const auto *fill = std::get_if<FillWork>(&work)) {
    const device::Extent &old = std::get<FillWork>(step.work).extent;
    require(isLinear(old) ? isLinear(fill->extent)
                          : old.bytes == fill->extent.bytes && old.rows == fill->extent.rows);
  }
  surveyMemory(work);
  step.work = std::move(work);
}

bool GraphExec::isEnabled(cudaGraphNode_t node) {
  const std::scoped_lock lock(mutex);
  return switchable(stepOf(node)).isEnabled;
}

void GraphExec::setEnabled(cudaGraphNode_t node, bool isEnabled) {
  const std::scoped_lock lock(mutex);
  switchable(stepOf(node)).isEnabled = isEnabled;
}

void GraphExec::survey() {
  paths.clear();
  bufferChanges.clear();
  visited.clear();
  conditions.clear();
  userObjects.clear();
  Path path;
  survey(schedule, path);
}

void GraphExec::survey(const Schedule &part, Path &path) {
  userObjects.insert(userObjects.end(), part.userObjects.begin(), part.userObjects.end());
  for (path.push_back(0); path.back() < part.steps.size(); ++path.back()) {
    const Step &step = part.steps[path.back()];
    paths.emplace(step.node, path);
    surveyMemory(step.work);
    if (const auto *allocation = std::get_if<AllocationWork>(&step.work))
      bufferChanges[&allocation->buffer->home].push_back({allocation->buffer, true});
    else if (const auto *free = std::get_if<FreeWork>(&step.work))
      bufferChanges[&free->buffer->home].push_back({free->buffer, false});
    else if (const auto *conditional = std::get_if<ConditionalWork>(&step.work))
      conditions.push_back(conditional->condition);
    for (path.push_back(0); path.back() < step.bodies.size(); ++path.back())
      survey(*step.bodies[path.back()], path);
    path.pop_back();
  }
  path.pop_back();
}

void GraphExec::surveyMemory(const Work &work) {
  if (Context::all().size() == 1)
    return;
  const auto add = [&](const void *address) {
    if (const std::optional<Located> allocation = findMemory(address))
      visited.insert(allocation->home);
  };
  if (const auto *copy = std::get_if<CopyWork>(&work)) {
    add(copy->copy.destination);
    add(copy->copy.source);
  } else if (const auto *fill = std::get_if<FillWork>(&work)) {
    add(fill->destination);
  } else if (const auto *memory = std::get_if<MemoryWork>(&work)) {
    for (const MemoryOperation &operation : memory->operations)
      add(operation.address);
  }
}

Step &GraphExec::stepOf(cudaGraphNode_t node) {
  const auto found = paths.find(node);
  require(found != paths.end());
  const Path &path = found->second;
  Step *step = &schedule.steps[path[0]];
  for (std::size_t level = 1; level < path.size(); level += 2) {
    std::shared_ptr<const Schedule> &body = step->bodies[path[level]];
    // Launches take their references under the lock, so a sole owner stays one.
    Schedule &own = body.use_count() == 1 ? const_cast<Schedule &>(*body) : detach(body);
    step = &own.steps[path[level + 1]];
  }
  return *step;
}

void GraphExec::releaseAfterLaunch() {
  if (!lastEnd || (conditions.empty() && userObjects.empty()) || lastEnd->peekReached())
    return;
  const std::shared_ptr<device::Queue> queue = context.device.createQueue();
  queue->waitFor(*lastEnd);
  queue->call([conditions = conditions, userObjects = userObjects](device::Status) {});
}

} // namespace heddle::cuda

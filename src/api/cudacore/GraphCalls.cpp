#include "api/cudacore/GraphCalls.h"

#include "api/cudacore/Arrays.h"
#include "api/cudacore/GraphExec.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Pools.h"
#include "api/cudacore/Transfer.h"

namespace heddle::cuda {
namespace {

using AddNode = std::function<Node &(Context &, Graph &, std::span<const Dependency>)>;

cudaError_t add(const NewNode &target, const AddNode &make) {
  return inContext([&](Context &context) {
    const GraphLock lock = lockGraphs();
    require(target.result != nullptr);
    Graph &graph = Graph::find(target.graph);
    const auto dependencies = dependenciesOf(graph, target.dependencies, target.data, target.count);
    *target.result = make(context, graph, dependencies).handle();
  });
}

/// For the types whose nodes are no more than their work.
Work plainWorkOf(Context &context, const cudaGraphNodeParams &parameters) {
  switch (valueOf(parameters.type)) {
  case cudaGraphNodeTypeKernel:
    return workOf(context, parameters.kernel);
  case cudaGraphNodeTypeMemcpy:
    require(parameters.memcpy.flags == 0);
    return workOf(context, parameters.memcpy.copyParams);
  case cudaGraphNodeTypeMemset:
    return workOf(context, parameters.memset);
  case cudaGraphNodeTypeHost:
    return workOf(context, parameters.host);
  case cudaGraphNodeTypeEmpty:
    return EmptyWork{};
  case cudaGraphNodeTypeWaitEvent:
    return WaitWork{EventTable::instance().find(parameters.eventWait.event)};
  case cudaGraphNodeTypeEventRecord:
    return RecordWork{EventTable::instance().find(parameters.eventRecord.event)};
  case cudaGraphNodeTypeExtSemaphoreSignal:
  case cudaGraphNodeTypeExtSemaphoreWait:
    refuseUnsupported("an external semaphore", "the program must do without it");
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

Node &addAllocation(Graph &graph, std::span<const Dependency> dependencies,
                    cudaMemAllocNodeParams &given) {
  const cudaMemPoolProps &properties = given.poolProps;
  require(given.bytesize != 0 && valueOf(properties.allocType) == cudaMemAllocationTypePinned &&
          kindAt(properties.location) == device::MemoryKind::Device &&
          !isExportable(properties.handleTypes));
  require(given.accessDescCount == 0 || given.accessDescs != nullptr);
  const std::span access(given.accessDescs, given.accessDescCount);
  DeviceSet granted = 0;
  for (const auto &[location, flags] : access)
    if (kindAt(location) == device::MemoryKind::Device &&
        valueOf(flags) != cudaMemAccessFlagsProtNone)
      granted |= deviceBit(location.id);
  Node &node = graph.addAllocation(
      Context::of(properties.location.id).graphMemory,
      {nullptr, given.bytesize, properties, {access.begin(), access.end()}}, dependencies);
  const GraphBuffer &buffer = *node.as<AllocationWork>().buffer;
  buffer.grant->devices |= granted;
  given.dptr = buffer.base();
  return node;
}

Node &addConditional(Graph &graph, std::span<const Dependency> dependencies,
                     cudaConditionalNodeParams &given) {
  requireUpTo(given.type, cudaGraphCondTypeSwitch);
  Node &node = graph.addConditional(given.handle, given.type, given.size, dependencies);
  auto &handles = node.lent.emplace<std::vector<cudaGraph_t>>();
  for (const std::shared_ptr<Graph> &body : node.bodies)
    handles.push_back(body->handle());
  given.phGraph_out = handles.data();
  return node;
}

bool isChild(const cudaGraphNodeParams *parameters) {
  return parameters != nullptr && valueOf(parameters->type) == cudaGraphNodeTypeGraph;
}

} // namespace

cudaError_t setWork(const NewNode &target, const MakeWork &make) noexcept {
  return add(target, [&](Context &context, Graph &graph, auto dependencies) -> Node & {
    return graph.add(make(context), dependencies);
  });
}

cudaError_t setWork(const GraphNode &target, const MakeWork &make) noexcept {
  return inContext([&](Context &context) {
    const GraphLock lock = lockGraphs();
    Node &node = Node::find(target.node);
    Work work = make(context);
    require(typeOf(work) == typeOf(node.work));
    keepAttributes(node.work, work);
    // A copy keeps the arguments where they were, and programs hold on to their addresses.
    node.work = work;
  });
}

cudaError_t setWork(const ExecNode &target, const MakeWork &make) noexcept {
  return inContext(
      [&](Context &context) { GraphExec::find(target.exec)->setWork(target.node, make(context)); });
}

cudaError_t setParameters(const NewNode &target, cudaGraphNodeParams *parameters) noexcept {
  return add(target, [&](Context &context, Graph &graph, auto dependencies) -> Node & {
    switch (valueOf(required(parameters).type)) {
    case cudaGraphNodeTypeGraph:
      return graph.addChild(Graph::find(parameters->graph.graph), dependencies);
    case cudaGraphNodeTypeMemAlloc:
      return addAllocation(graph, dependencies, parameters->alloc);
    case cudaGraphNodeTypeMemFree:
      return graph.addFree(graphBufferAt(parameters->free.dptr), dependencies);
    case cudaGraphNodeTypeConditional:
      return addConditional(graph, dependencies, parameters->conditional);
    default:
      return graph.add(plainWorkOf(context, *parameters), dependencies);
    }
  });
}

cudaError_t setParameters(const GraphNode &target, cudaGraphNodeParams *parameters) noexcept {
  if (!isChild(parameters))
    return setWork(target,
                   [&](Context &context) { return plainWorkOf(context, required(parameters)); });
  return inNode(target.node, [&](Node &node) {
    require(typeOf(node.work) == cudaGraphNodeTypeGraph);
    require(node.bodies[0]->captures == 0, cudaErrorIllegalState);
    node.bodies[0] = Graph::find(parameters->graph.graph).clone(&node.graph);
  });
}

cudaError_t setParameters(const ExecNode &target, cudaGraphNodeParams *parameters) noexcept {
  if (!isChild(parameters))
    return setWork(target,
                   [&](Context &context) { return plainWorkOf(context, required(parameters)); });
  return inGraphs([&] {
    const Graph &child = Graph::find(parameters->graph.graph);
    require(!child.isSingular(), cudaErrorNotSupported);
    try {
      GraphExec::find(target.exec)->updateChild(target.node, child);
    } catch (const Mismatch &) {
      throw Refusal{cudaErrorInvalidValue};
    } catch (const Unschedulable &) {
      throw Refusal{cudaErrorInvalidValue};
    }
  });
}

cudaError_t createCondition(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                            unsigned defaultValue, unsigned flags) noexcept {
  return inGraphs([&] {
    require(handle != nullptr);
    requireFlags(flags, cudaGraphCondAssignDefault);
    *handle =
        Graph::find(graph).createCondition(flags != 0 ? std::optional(defaultValue) : std::nullopt);
  });
}

Work workOf(Context &context, const cudaKernelNodeParams &parameters) {
  // A CUfunction has its own device, whichever is current.
  auto function =
      DriverCall::isActive()
          ? FunctionTable::instance().tryFind(static_cast<cudaFunction_t>(parameters.func))
          : nullptr;
  if (!function)
    function = context.modules.function(parameters.func);
  KernelWork work{
      function,
      {parameters.gridDim, parameters.blockDim, parameters.sharedMemBytes},
      packArguments(function->description(), parameters.kernelParams, parameters.extra)};
  requireLaunchable(context, *function, work.configuration);
  context.device.validate(work.launch());
  return work;
}

Work workOf(Context &context, const cudaMemcpy3DParms &parameters) {
  return workOf(context, boxOf(parameters), parameters.kind, parameters);
}

Work workOf(Context &context, const device::Copy &copy, const cudaMemcpyKind &kind,
            std::any given) {
  requireValidCopy(context, copy, kind);
  return CopyWork{copy, std::move(given)};
}

Work workOf(Context &context, const cudaMemsetParams &parameters) {
  const unsigned size = parameters.elementSize;
  require((size == 1 || size == 2 || size == 4) && parameters.width != 0 && parameters.height != 0);
  const device::Extent extent{checkedSize(parameters.width, size, 0), parameters.height};
  require(extent.rows == 1 || extent.bytes <= parameters.pitch);
  const std::span pattern = std::as_bytes(std::span(&parameters.value, 1)).first(size);
  const device::Pitch pitch{parameters.pitch};
  requireValidSet(context, {parameters.dst, pattern, extent, pitch});
  return FillWork{parameters.dst, {pattern.begin(), pattern.end()}, extent, pitch};
}

Work workOf(Context & /*context*/, const cudaHostNodeParams &parameters) {
  require(parameters.fn != nullptr);
  return HostWork{parameters.fn, parameters.userData};
}

cudaKernelNodeParams kernelParametersOf(Node &node) {
  // As on a GPU, a library's kernels are none of the program's.
  require(!std::holds_alternative<LibraryWork>(node.work), cudaErrorInvalidDeviceFunction);
  auto &kernel = node.as<KernelWork>();
  const Function &function = *kernel.function;
  if (!node.lent.has_value())
    node.lent.emplace<std::vector<void *>>();
  auto &addresses = std::any_cast<std::vector<void *> &>(node.lent);
  addresses.clear();
  for (const Parameter &parameter : function.description().parameters)
    addresses.push_back(kernel.arguments.data() + parameter.offset);
  const bool wantsStub = function.stub != nullptr && !DriverCall::isActive();
  return {.func = wantsStub ? const_cast<void *>(function.stub) : function.handle(),
          .gridDim = kernel.configuration.grid,
          .blockDim = kernel.configuration.block,
          .sharedMemBytes = static_cast<unsigned>(kernel.configuration.sharedBytes),
          .kernelParams = addresses.data(),
          .extra = nullptr};
}

cudaMemcpy3DParms copyParametersOf(const device::Copy &copy) {
  const device::Extent &extent = copy.extent;
  const auto sideOf = [&](const void *address, const device::Pitch &pitch) -> cudaPitchedPtr {
    const std::size_t row = std::max(pitch.row, extent.bytes);
    return {const_cast<void *>(address), row, extent.bytes,
            extent.slices > 1 ? pitch.slice / row : extent.rows};
  };
  const auto isOnDevice = [](const void *address) {
    const auto allocation = findMemory(address);
    return allocation && (allocation->kind == device::MemoryKind::Device ||
                          allocation->kind == device::MemoryKind::Managed);
  };
  cudaMemcpy3DParms parameters{};
  parameters.srcPtr = sideOf(copy.source, copy.sourcePitch);
  parameters.dstPtr = sideOf(copy.destination, copy.destinationPitch);
  parameters.extent = {extent.bytes, extent.rows, extent.slices};
  if (isOnDevice(copy.source))
    parameters.kind =
        isOnDevice(copy.destination) ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
  else
    parameters.kind = isOnDevice(copy.destination) ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
  return parameters;
}

} // namespace heddle::cuda

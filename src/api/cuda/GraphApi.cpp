// The calls for graphs' nodes in which the driver API differs from the runtime API.

#include "api/cuda/Entry.h"
#include "api/cuda/MemoryOperations.h"
#include "api/cudacore/DriverCopy.h"
#include "api/cudacore/GraphCalls.h"
#include "api/cudacore/Twins.h"

#include <cstring>

using namespace heddle;
using namespace heddle::cuda;

namespace {

/// Copies and memory operations reach every device, so any context will do that exists.
void requireContext(CUcontext handle) {
  if (handle != nullptr)
    std::ignore = Context::find(handle);
}

/// The runtime's structure, which the driver's begins with.
template <typename Prefix, typename Parameters>
Prefix prefixOf(const Parameters &parameters) {
  Prefix prefix{};
  std::memcpy(static_cast<void *>(&prefix), &parameters, sizeof prefix);
  return prefix;
}

Work driversWork(Context &context, const CUDA_KERNEL_NODE_PARAMS &parameters) {
  auto common = prefixOf<cudaKernelNodeParams>(parameters);
  if (common.func == nullptr) {
    Context &place = parameters.ctx != nullptr ? Context::find(parameters.ctx) : context;
    common.func = place.modules.function(parameters.kern)->handle();
  }
  return workOf(context, common);
}

Work driversWork(Context &context, const CUDA_MEMCPY3D &parameters) {
  return workOf(context, driver::boxOf(parameters), driver::kindOf(parameters), parameters);
}

Work driversWork(Context &context, const CUDA_MEMSET_NODE_PARAMS &parameters) {
  return workOf(context, twinCast<cudaMemsetParams>(parameters));
}

Work driversWork(Context & /*context*/, const CUDA_BATCH_MEM_OP_NODE_PARAMS &parameters) {
  requireContext(parameters.ctx);
  return driver::memoryWorkOf(parameters.paramArray, parameters.count, parameters.flags);
}

template <typename Target, typename Parameters>
CUresult describe(const Target &target, const Parameters *parameters, CUcontext owner = nullptr) {
  return driver::entry([&] {
    requireContext(owner);
    return setWork(target,
                   [&](Context &context) { return driversWork(context, required(parameters)); });
  });
}

template <typename Target>
CUresult describeAny(const Target &target, CUgraphNodeParams *parameters) {
  switch (parameters != nullptr ? valueOf(parameters->type) : -1) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    return describe(target, &parameters->kernel);
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    return describe(target, &parameters->memcpy.copyParams, parameters->memcpy.copyCtx);
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    return describe(target, &parameters->memOp);
  default:
    return driver::entry([&] {
      auto common = twinCast<cudaGraphNodeParams>(required(parameters));
      const cudaError_t error = setParameters(target, &common);
      *parameters = twinCast<CUgraphNodeParams>(common);
      return error;
    });
  }
}

template <typename Body>
CUresult inDriversNode(CUgraphNode node, const Body &body) {
  return driver::entry([&] { return inNode(node, body); });
}

CUDA_MEMCPY3D driversCopy(const cudaMemcpy3DParms &copy) {
  CUDA_MEMCPY3D result{}; // NOLINT(bugprone-invalid-enum-default-initialization): set below.
  const bool isFromDevice =
      copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice;
  const bool isToDevice =
      copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice;
  result.srcMemoryType = isFromDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  result.srcHost = copy.srcPtr.ptr;
  result.srcDevice = addressOf(copy.srcPtr.ptr);
  result.srcPitch = copy.srcPtr.pitch;
  result.srcHeight = copy.srcPtr.ysize;
  result.dstMemoryType = isToDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  result.dstHost = copy.dstPtr.ptr;
  result.dstDevice = addressOf(copy.dstPtr.ptr);
  result.dstPitch = copy.dstPtr.pitch;
  result.dstHeight = copy.dstPtr.ysize;
  result.WidthInBytes = copy.extent.width;
  result.Height = copy.extent.height;
  result.Depth = copy.extent.depth;
  return result;
}

} // namespace

CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                        size_t count, CUgraphNodeParams *params) {
  return describeAny(NewNode{node, graph, dependencies, count}, params);
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *params) {
  return describeAny(GraphNode{node}, params);
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *params) {
  return describeAny(ExecNode{exec, node}, params);
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                           const CUgraphEdgeData *data, size_t count, CUgraphNodeParams *params) {
  const auto *edges = reinterpret_cast<const cudaGraphEdgeData *>(data);
  return describeAny(NewNode{node, graph, dependencies, count, edges}, params);
}

// Kernels

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *params) {
  return describe(NewNode{node, graph, dependencies, count}, params);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  return describe(GraphNode{node}, params);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *params) {
  return describe(ExecNode{exec, node}, params);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params) {
  return inDriversNode(node, [&](Node &found) {
    const cudaKernelNodeParams common = kernelParametersOf(found);
    required(params) = {};
    std::memcpy(params, &common, sizeof common);
  });
}

// Copies

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                              size_t count, const CUDA_MEMCPY3D *params, CUcontext ctx) {
  return describe(NewNode{node, graph, dependencies, count}, params, ctx);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *params) {
  return describe(GraphNode{node}, params);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_MEMCPY3D *params, CUcontext ctx) {
  return describe(ExecNode{exec, node}, params, ctx);
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *params) {
  return inDriversNode(node, [&](Node &found) {
    const auto &work = found.as<CopyWork>();
    const auto *given = std::any_cast<CUDA_MEMCPY3D>(&work.given);
    required(params) = given != nullptr ? *given : driversCopy(copyParametersOf(work.copy));
  });
}

// Sets

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *params, CUcontext ctx) {
  return describe(NewNode{node, graph, dependencies, count}, params, ctx);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS *params, CUcontext ctx) {
  return describe(ExecNode{exec, node}, params, ctx);
}

// Memory operations

CUresult cuGraphAddBatchMemOpNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                  size_t count, const CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return describe(NewNode{node, graph, dependencies, count}, params);
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node,
                                        const CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return describe(GraphNode{node}, params);
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return describe(ExecNode{exec, node}, params);
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return inDriversNode(node, [&](Node &found) {
    auto &given =
        std::any_cast<std::vector<CUstreamBatchMemOpParams> &>(found.as<MemoryWork>().given);
    required(params) = {Context::current().handle(), static_cast<unsigned>(given.size()),
                        given.data(), 0};
  });
}

// Conditions and executable graphs

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                        CUcontext ctx, unsigned defaultValue, unsigned flags) {
  return driver::entry([&] {
    requireContext(ctx);
    return createCondition(reinterpret_cast<cudaGraphConditionalHandle *>(handle), graph,
                           defaultValue, flags);
  });
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *errorNode, char *log,
                               size_t logSize) {
  return driver::entry([&] {
    cudaGraphInstantiateParams parameters{};
    const cudaError_t error = twin::cudaGraphInstantiateWithParams(exec, graph, &parameters);
    storeIfWanted(errorNode, parameters.errNode_out);
    if (logSize != 0)
      storeIfWanted(log, '\0');
    return error;
  });
}

// Contexts, modules and libraries on several devices.

#include "peers.h"

namespace {

CUresult add(CUfunction function, CUdeviceptr sum) {
  unsigned step = 1;
  void *arguments[] = {&step, &sum};
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}

CUdeviceptr zero() {
  CUdeviceptr sum = 0;
  CHECK_CU(cuMemAlloc(&sum, 4));
  CHECK_CU(cuMemsetD32(sum, 0, 1));
  CHECK_CU(cuCtxSynchronize());
  return sum;
}

void contextsArePeers() {
  CUcontext first = nullptr, second = nullptr, owner = nullptr;
  CHECK_CU(cuCtxCreate(&first, 0, 0));
  const CUfunction firstsKernel = loadKernel("add");
  const CUdeviceptr near = zero();
  CHECK_CU(cuCtxCreate(&second, 0, 1));
  const CUdeviceptr far = zero();
  CHECK_EQ(add(firstsKernel, far), CUDA_ERROR_INVALID_HANDLE);

  // A graph's node runs in its function's context.
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  CUgraphExec executable = nullptr;
  unsigned step = 5;
  CUdeviceptr sum = near;
  void *arguments[] = {&step, &sum};
  const CUDA_KERNEL_NODE_PARAMS parameters{firstsKernel, 1, 1, 1, 1, 1, 1, 0, arguments};
  CHECK_CU(cuGraphCreate(&graph, 0));
  CHECK_CU(cuGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  CHECK_CU(cuGraphInstantiate(&executable, graph, 0));
  CHECK_CU(cuGraphExecKernelNodeSetParams(executable, node, &parameters));
  CHECK_CU(cuGraphLaunch(executable, nullptr));

  CHECK_CU(cuCtxEnablePeerAccess(first, 0));
  CHECK_EQ(cuCtxEnablePeerAccess(first, 0), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  CHECK_CU(add(loadKernel("add"), near));
  CHECK_CU(cuMemcpyPeer(far, second, near, first, 4));
  CHECK_EQ(valueAt<int>(far), 6);
  int ordinal = -1;
  CHECK_CU(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, near));
  CHECK_CU(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, near));
  CHECK(owner == first && ordinal == 0);

  CHECK_CU(cuCtxDisablePeerAccess(first));
  CHECK_EQ(cuCtxDisablePeerAccess(first), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  CHECK_CU(cuCtxDestroy(second));
  CHECK_CU(cuCtxDestroy(first));
}

void aLibraryServesEveryDevice() {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  CHECK_CU(cuLibraryLoadData(&library, adderPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CHECK_CU(cuLibraryGetKernel(&kernel, library, "add"));
  for (int device = 0; device < devices; ++device) {
    use(device);
    CUdeviceptr scale = 0;
    CHECK_CU(cuLibraryGetGlobal(&scale, nullptr, library, "scale"));
    CHECK_EQ(valueAt<int>(scale), 1);
    CHECK_CU(cuMemsetD32(scale, 10 + device, 1));
    const CUdeviceptr sum = zero();
    CHECK_CU(add(reinterpret_cast<CUfunction>(kernel), sum));
    CHECK_EQ(valueAt<int>(sum), 10 + device);
  }

  constexpr auto attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  CHECK_CU(cuKernelSetAttribute(attribute, 100, kernel, 1));
  for (int device = 0; device < devices; ++device) {
    int bytes = 0;
    CHECK_CU(cuKernelGetAttribute(&bytes, attribute, kernel, device));
    CHECK_EQ(bytes == 100, device == 1);
  }
  CHECK_CU(cuLibraryUnload(library));
}

void unloadingWaitsForBorrowersOfManagedVariables() {
  std::string code = adderPtx;
  code.insert(code.find(".align"), ".attribute(.managed) ");
  use(0);
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  int *scale = nullptr;
  CHECK_CU(cuLibraryLoadData(&library, code.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  CHECK_CU(cuLibraryGetKernel(&kernel, library, "add"));
  CHECK_CU(cuLibraryGetManaged(reinterpret_cast<CUdeviceptr *>(&scale), nullptr, library, "scale"));
  *scale = 6;
  use(1);
  const CUdeviceptr sum = zero();
  Gate gate(nullptr);
  CHECK_CU(add(reinterpret_cast<CUfunction>(kernel), sum));
  std::thread opener = openLater(gate);
  CHECK_CU(cuLibraryUnload(library));
  CHECK_CUDA(cudaStreamQuery(nullptr));
  CHECK_EQ(valueAt<int>(sum), 6);
  opener.join();
}

} // namespace

int main() {
  CHECK_CU(cuInit(0));
  contextsArePeers();
  aLibraryServesEveryDevice();
  unloadingWaitsForBorrowersOfManagedVariables();
}

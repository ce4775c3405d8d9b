// The runtime's calls that lead to the driver API: handles of kernels, and its entry points.

#include "api/cudacore/Context.h"
#include "api/cudart/PerThread.h"
#include "support/Error.h"
#include "support/Installation.h"

#include <cuda.h>
#include <dlfcn.h>

using namespace heddle;
using namespace heddle::cuda;

namespace {

/// Opened by its path, so that it is never another vendor's.
decltype(cuGetProcAddress) &driverLookUp() {
  static void *const function = [] {
    void *driver = dlopen((installation::cudaHome() / "lib64/libcuda.so.1").c_str(), RTLD_NOW);
    if (driver == nullptr)
      userError(dlerror());
    return dlsym(driver, "cuGetProcAddress_v2");
  }();
  return *reinterpret_cast<decltype(cuGetProcAddress) *>(function);
}

} // namespace

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *symbol) {
  return inContext(
      [&](Context &context) { required(function) = context.modules.function(symbol)->handle(); });
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *symbol) {
  return cudaGetFuncBySymbol(reinterpret_cast<cudaFunction_t *>(kernel), symbol);
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attr, int value,
                                            int device) {
  return entry([&] {
    Context::of(device).push();
    const cudaError_t result = cudaFuncSetAttribute(kernel, attr, value);
    Context::pop();
    return result;
  });
}

cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult *status) {
  return cudaGetDriverEntryPointByVersion(symbol, function, CUDART_VERSION, flags, status);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function,
                                             unsigned cudaVersion, unsigned long long flags,
                                             cudaDriverEntryPointQueryResult *status) {
  return entry([&] {
    Context::requireOrdinal(0);
    if (flags == cudaEnableDefault && explicitHandle(nullptr) == cudaStreamPerThread)
      flags = cudaEnablePerThreadDefaultStream;
    require(driverLookUp()(symbol, function, static_cast<int>(cudaVersion), flags,
                           reinterpret_cast<CUdriverProcAddressQueryResult *>(status)) ==
            CUDA_SUCCESS);
  });
}

PER_THREAD(cudaGetDriverEntryPoint, ptsz, 4)
PER_THREAD(cudaGetDriverEntryPointByVersion, ptsz, 5)

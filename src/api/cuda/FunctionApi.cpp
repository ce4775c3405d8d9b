// The attributes and the occupancy of a function. A CUkernel is a function that needs no context.

#include "api/cuda/Entry.h"
#include "api/cudacore/Occupancy.h"

using namespace heddle;
using namespace heddle::cuda;

namespace {

CUfunction functionOf(CUkernel kernel) { return reinterpret_cast<CUfunction>(kernel); }

/// Makes the call with the device's primary context current.
template <typename Call>
CUresult onDevice(CUdevice device, const Call &call) {
  if (const CUresult result = driver::entry([&] { Context::of(device).push(); }))
    return result;
  const CUresult result = call();
  Context::pop();
  return result;
}

template <typename Call>
CUresult onHomeOf(CUkernel kernel, const Call &call) {
  CUdevice home = 0;
  const CUresult result = driver::entry([&] {
    const auto function = FunctionTable::instance().tryFind(functionOf(kernel));
    for (const Context *primary : Context::all())
      if (function && function->device == &primary->device)
        home = primary->ordinal;
  });
  return result != CUDA_SUCCESS ? result : onDevice(home, call);
}

int attributeOf(const cudaFuncAttributes &all, int attribute) {
  switch (attribute) {
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return all.maxThreadsPerBlock;
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
    return static_cast<int>(all.sharedSizeBytes);
  case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
    return static_cast<int>(all.constSizeBytes);
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
    return static_cast<int>(all.localSizeBytes);
  case CU_FUNC_ATTRIBUTE_NUM_REGS:
    return all.numRegs;
  case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    return all.ptxVersion;
  case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
    return all.binaryVersion;
  case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
    return all.maxDynamicSharedSizeBytes;
  case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    return all.preferredShmemCarveout;
  default: // The cache's mode, and clusters.
    require(attribute >= 0 && attribute < CU_FUNC_ATTRIBUTE_MAX);
    return 0;
  }
}

} // namespace

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  return driver::inContext([&](Context &context) {
    required(value) =
        attributeOf(attributesOf(*context.modules.function(function), context.device.properties()),
                    valueOf(attribute));
  });
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
  return driver::entry([&] {
    const std::uintptr_t library = FunctionTable::instance().find(function)->library;
    if (library == 0)
      refuseUnsupported("the module of a kernel that is part of the program",
                        "load the code with cuModuleLoad");
    required(module) = reinterpret_cast<CUmodule>(library);
  });
}

// A function can be launched as soon as it has a handle.

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function) {
  return driver::entry([&] {
    static_cast<void>(FunctionTable::instance().find(function));
    required(state) = CU_FUNCTION_LOADING_STATE_LOADED;
  });
}

CUresult cuFuncLoad(CUfunction function) {
  CUfunctionLoadingState state{};
  return cuFuncIsLoaded(&state, function);
}

CUresult cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction function,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int blockSizeLimit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(minGridSize, blockSize, function,
                                                   blockSizeToDynamicSMemSize, dynamicSMemSize,
                                                   blockSizeLimit, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *minGridSize, int *blockSize,
                                                   CUfunction function,
                                                   CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                                   size_t dynamicSMemSize, int blockSizeLimit,
                                                   unsigned flags) {
  return driver::inContext([&](Context &context) {
    requireFlags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    require(minGridSize != nullptr && blockSize != nullptr && blockSizeLimit >= 0);
    const auto found = context.modules.function(function);
    const device::Properties &gpu = context.device.properties();
    const auto warp = static_cast<int>(gpu.warpSize);
    const auto most = static_cast<int>(maxThreads(*found, gpu));

    // The largest of the sizes that keep the most threads on a multiprocessor.
    int bestSize = 0;
    int bestBlocks = 0;
    for (int size = blockSizeLimit != 0 ? std::min(blockSizeLimit, most) : most; size > 0;
         size = (size - 1) / warp * warp) {
      const std::size_t shared = blockSizeToDynamicSMemSize != nullptr
                                     ? blockSizeToDynamicSMemSize(size)
                                     : dynamicSMemSize;
      const auto blocks = static_cast<int>(residentBlocks(*found, gpu, size, shared));
      if (blocks * size > bestBlocks * bestSize) {
        bestBlocks = blocks;
        bestSize = size;
      }
    }
    *blockSize = bestSize;
    *minGridSize = bestBlocks * static_cast<int>(gpu.multiprocessors);
  });
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
  return driver::inContext([&](Context &context) {
    const auto any = FunctionTable::instance().find(functionOf(kernel));
    required(function) = context.modules.function(any->handle())->handle();
  });
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
  return cuFuncGetModule(reinterpret_cast<CUmodule *>(library), functionOf(kernel));
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
  return onHomeOf(kernel, [&] { return cuFuncGetName(name, functionOf(kernel)); });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
  return onHomeOf(kernel,
                  [&] { return cuFuncGetParamInfo(functionOf(kernel), index, offset, size); });
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return onDevice(device, [&] { return cuFuncGetAttribute(value, attribute, functionOf(kernel)); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  return onDevice(device, [&] { return cuFuncSetAttribute(functionOf(kernel), attribute, value); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return onDevice(device, [&] { return cuFuncSetCacheConfig(functionOf(kernel), config); });
}

// A device's properties and attributes, which are two views of one table.

#include "api/cudacore/Properties.h"

#include "api/cudacore/Context.h"
#include "api/cudacore/ImageLimits.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Twins.h"
#include "models/Model.h"

#include <cuda.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

using namespace heddle;
using namespace heddle::cuda;

namespace {

/// What has no row is 0: multi-device and cluster launches, and the traits of hardware that is not
/// there.
struct Description {
  cudaDeviceProp prop{};
  std::array<int, cudaDevAttrMax> attributes{};

  explicit Description(const Context &context);

private:
  template <typename Field>
  void row(cudaDeviceAttr attribute, Field &field, std::size_t value) {
    attributes[attribute] = static_cast<int>(std::min<std::size_t>(value, INT_MAX));
    field = static_cast<Field>(value);
  }
};

Description::Description(const Context &context) {
  const device::Properties &gpu = context.device.properties();
  gpu.name.copy(prop.name, sizeof prop.name - 1);
  std::memcpy(prop.uuid.bytes, gpu.uuidOf(context.slot).data(), sizeof prop.uuid.bytes);
  prop.totalGlobalMem = gpu.memoryBytes;
  const models::Model &model = *gpu.model;
  const bool manages = model.features.managedMemory.value_or(true);
  const bool hasL1 = model.caches.l1HoldsGlobalLoads.value_or(true);
  const std::size_t memoryKilohertz = model.memory.clockMegahertz
                                          ? std::lround(*model.memory.clockMegahertz * 1000)
                                          : gpu.clockKilohertz;
  const double fp64 = model.peaks.fp64.value_or(0);
  const std::size_t doublesRatio =
      model.peaks.fp32 && fp64 != 0 ? std::max(1L, std::lround(*model.peaks.fp32 / fp64)) : 2;

  // clang-format off
  row(cudaDevAttrComputeCapabilityMajor,           prop.major,                       gpu.capabilityMajor);
  row(cudaDevAttrComputeCapabilityMinor,           prop.minor,                       gpu.capabilityMinor);
  row(cudaDevAttrMultiProcessorCount,              prop.multiProcessorCount,         gpu.multiprocessors);
  row(cudaDevAttrClockRate,                        prop.clockRate,                   gpu.clockKilohertz);
  row(cudaDevAttrWarpSize,                         prop.warpSize,                    gpu.warpSize);
  row(cudaDevAttrPciBusId,                         prop.pciBusID,                    context.slot + 1);

  row(cudaDevAttrMaxGridDimX,                      prop.maxGridSize[0],              gpu.maxGrid[0]);
  row(cudaDevAttrMaxGridDimY,                      prop.maxGridSize[1],              gpu.maxGrid[1]);
  row(cudaDevAttrMaxGridDimZ,                      prop.maxGridSize[2],              gpu.maxGrid[2]);
  row(cudaDevAttrMaxBlockDimX,                     prop.maxThreadsDim[0],            gpu.maxBlock[0]);
  row(cudaDevAttrMaxBlockDimY,                     prop.maxThreadsDim[1],            gpu.maxBlock[1]);
  row(cudaDevAttrMaxBlockDimZ,                     prop.maxThreadsDim[2],            gpu.maxBlock[2]);
  row(cudaDevAttrMaxThreadsPerBlock,               prop.maxThreadsPerBlock,          gpu.maxThreadsPerBlock);
  row(cudaDevAttrMaxRegistersPerBlock,             prop.regsPerBlock,                gpu.registersPerBlock);
  row(cudaDevAttrMaxSharedMemoryPerBlock,          prop.sharedMemPerBlock,           gpu.defaultSharedBytesPerBlock);
  row(cudaDevAttrMaxSharedMemoryPerBlockOptin,     prop.sharedMemPerBlockOptin,      gpu.maxSharedBytesPerBlock);
  row(cudaDevAttrReservedSharedMemoryPerBlock,     prop.reservedSharedMemPerBlock,   model.residency.reservedSharedBytes.value_or(0));
  row(cudaDevAttrMaxThreadsPerMultiProcessor,      prop.maxThreadsPerMultiProcessor, gpu.maxThreadsPerMultiprocessor);
  row(cudaDevAttrMaxBlocksPerMultiprocessor,       prop.maxBlocksPerMultiProcessor,  gpu.maxBlocksPerMultiprocessor);
  row(cudaDevAttrMaxRegistersPerMultiprocessor,    prop.regsPerMultiprocessor,       gpu.registersPerMultiprocessor);
  row(cudaDevAttrMaxSharedMemoryPerMultiprocessor, prop.sharedMemPerMultiprocessor,  gpu.sharedBytesPerMultiprocessor);

  row(cudaDevAttrTotalConstantMemory,              prop.totalConstMem,               gpu.constantBytes);
  row(cudaDevAttrL2CacheSize,                      prop.l2CacheSize,                 gpu.cacheBytes);
  row(cudaDevAttrMaxPitch,                         prop.memPitch,                    maxPitch);

  row(cudaDevAttrTextureAlignment,               prop.textureAlignment,            limits::textureAlignment);
  row(cudaDevAttrSurfaceAlignment,               prop.surfaceAlignment,            limits::textureAlignment);
  row(cudaDevAttrTexturePitchAlignment,          prop.texturePitchAlignment,       limits::texturePitchAlignment);
  row(cudaDevAttrMaxTexture1DWidth,              prop.maxTexture1D,                limits::texture1D[0]);
  row(cudaDevAttrMaxTexture1DMipmappedWidth,     prop.maxTexture1DMipmap,          limits::side);
  row(cudaDevAttrMaxTexture1DLinearWidth,        prop.maxTexture1DLinear,          limits::texture1DLinear);
  row(cudaDevAttrMaxTexture2DWidth,              prop.maxTexture2D[0],             limits::texture2D[0]);
  row(cudaDevAttrMaxTexture2DHeight,             prop.maxTexture2D[1],             limits::texture2D[1]);
  row(cudaDevAttrMaxTexture2DMipmappedWidth,     prop.maxTexture2DMipmap[0],       limits::side);
  row(cudaDevAttrMaxTexture2DMipmappedHeight,    prop.maxTexture2DMipmap[1],       limits::side);
  row(cudaDevAttrMaxTexture2DLinearWidth,        prop.maxTexture2DLinear[0],       limits::texture2DLinear[0]);
  row(cudaDevAttrMaxTexture2DLinearHeight,       prop.maxTexture2DLinear[1],       limits::texture2DLinear[1]);
  row(cudaDevAttrMaxTexture2DLinearPitch,        prop.maxTexture2DLinear[2],       limits::texture2DLinear[2]);
  row(cudaDevAttrMaxTexture2DGatherWidth,        prop.maxTexture2DGather[0],       limits::side);
  row(cudaDevAttrMaxTexture2DGatherHeight,       prop.maxTexture2DGather[1],       limits::side);
  row(cudaDevAttrMaxTexture3DWidthAlt,           prop.maxTexture3DAlt[0],          limits::texture3DAlternate[0]);
  row(cudaDevAttrMaxTexture3DHeightAlt,          prop.maxTexture3DAlt[1],          limits::texture3DAlternate[1]);
  row(cudaDevAttrMaxTexture3DDepthAlt,           prop.maxTexture3DAlt[2],          limits::texture3DAlternate[2]);
  row(cudaDevAttrMaxSurface1DWidth,              prop.maxSurface1D,                limits::side);
  row(cudaDevAttrMaxSurface2DWidth,              prop.maxSurface2D[0],             limits::texture2D[0]);
  row(cudaDevAttrMaxSurface2DHeight,             prop.maxSurface2D[1],             limits::texture2D[1]);
  row(cudaDevAttrMaxTexture3DWidth,              prop.maxTexture3D[0],             limits::texture3D[0]);
  row(cudaDevAttrMaxTexture3DHeight,             prop.maxTexture3D[1],             limits::texture3D[1]);
  row(cudaDevAttrMaxTexture3DDepth,              prop.maxTexture3D[2],             limits::texture3D[2]);
  row(cudaDevAttrMaxTexture1DLayeredWidth,       prop.maxTexture1DLayered[0],      limits::side);
  row(cudaDevAttrMaxTexture1DLayeredLayers,      prop.maxTexture1DLayered[1],      limits::layers);
  row(cudaDevAttrMaxTexture2DLayeredWidth,       prop.maxTexture2DLayered[0],      limits::side);
  row(cudaDevAttrMaxTexture2DLayeredHeight,      prop.maxTexture2DLayered[1],      limits::side);
  row(cudaDevAttrMaxTexture2DLayeredLayers,      prop.maxTexture2DLayered[2],      limits::layers);
  row(cudaDevAttrMaxTextureCubemapWidth,         prop.maxTextureCubemap,           limits::side);
  row(cudaDevAttrMaxTextureCubemapLayeredWidth,  prop.maxTextureCubemapLayered[0], limits::side);
  row(cudaDevAttrMaxTextureCubemapLayeredLayers, prop.maxTextureCubemapLayered[1], limits::cubeLayers);
  row(cudaDevAttrMaxSurface3DWidth,              prop.maxSurface3D[0],             limits::texture3D[0]);
  row(cudaDevAttrMaxSurface3DHeight,             prop.maxSurface3D[1],             limits::texture3D[1]);
  row(cudaDevAttrMaxSurface3DDepth,              prop.maxSurface3D[2],             limits::texture3D[2]);
  row(cudaDevAttrMaxSurface1DLayeredWidth,       prop.maxSurface1DLayered[0],      limits::side);
  row(cudaDevAttrMaxSurface1DLayeredLayers,      prop.maxSurface1DLayered[1],      limits::layers);
  row(cudaDevAttrMaxSurface2DLayeredWidth,       prop.maxSurface2DLayered[0],      limits::side);
  row(cudaDevAttrMaxSurface2DLayeredHeight,      prop.maxSurface2DLayered[1],      limits::side);
  row(cudaDevAttrMaxSurface2DLayeredLayers,      prop.maxSurface2DLayered[2],      limits::layers);
  row(cudaDevAttrMaxSurfaceCubemapWidth,         prop.maxSurfaceCubemap,           limits::side);
  row(cudaDevAttrMaxSurfaceCubemapLayeredWidth,  prop.maxSurfaceCubemapLayered[0], limits::side);
  row(cudaDevAttrMaxSurfaceCubemapLayeredLayers, prop.maxSurfaceCubemapLayered[1], limits::cubeLayers);

  // These are nominal where the model has no figure, because programs divide by them.
  row(cudaDevAttrMemoryClockRate,                  prop.memoryClockRate,             memoryKilohertz);
  row(cudaDevAttrGlobalMemoryBusWidth,             prop.memoryBusWidth,              model.memory.busBits.value_or(128));
  row(cudaDevAttrMaxPersistingL2CacheSize,         prop.persistingL2CacheMaxSize,    maxPersistingBytes(gpu));
  row(cudaDevAttrMaxAccessPolicyWindowSize,        prop.accessPolicyMaxWindowSize,   128 << 20);
  row(cudaDevAttrAsyncEngineCount,                 prop.asyncEngineCount,            2);
  row(cudaDevAttrSingleToDoublePrecisionPerfRatio, prop.singleToDoublePrecisionPerfRatio, doublesRatio);

  row(cudaDevAttrIntegrated,                             prop.integrated,                             model.memory.isIntegrated.value_or(false));
  row(cudaDevAttrGpuOverlap,                             prop.deviceOverlap,                          true);
  row(cudaDevAttrConcurrentKernels,                      prop.concurrentKernels,                      true);
  row(cudaDevAttrCooperativeLaunch,                      prop.cooperativeLaunch,                      model.features.cooperativeLaunch.value_or(true));
  row(cudaDevAttrStreamPrioritiesSupported,              prop.streamPrioritiesSupported,              true);
  row(cudaDevAttrComputePreemptionSupported,             prop.computePreemptionSupported,             true);
  row(cudaDevAttrGlobalL1CacheSupported,                 prop.globalL1CacheSupported,                 hasL1);
  row(cudaDevAttrLocalL1CacheSupported,                  prop.localL1CacheSupported,                  hasL1);
  row(cudaDevAttrUnifiedAddressing,                      prop.unifiedAddressing,                      true);
  row(cudaDevAttrCanMapHostMemory,                       prop.canMapHostMemory,                       true);
  row(cudaDevAttrHostRegisterSupported,                  prop.hostRegisterSupported,                  true);
  row(cudaDevAttrHostRegisterReadOnlySupported,          prop.hostRegisterReadOnlySupported,          true);
  row(cudaDevAttrCanUseHostPointerForRegisteredMem,      prop.canUseHostPointerForRegisteredMem,      true);
  row(cudaDevAttrHostNativeAtomicSupported,              prop.hostNativeAtomicSupported,              true);
  row(cudaDevAttrManagedMemory,                          prop.managedMemory,                          manages);
  row(cudaDevAttrConcurrentManagedAccess,                prop.concurrentManagedAccess,                manages);
  row(cudaDevAttrDirectManagedMemAccessFromHost,         prop.directManagedMemAccessFromHost,         manages);
  row(cudaDevAttrPageableMemoryAccess,                   prop.pageableMemoryAccess,                   manages && gpu.reachesHostMemory);
  row(cudaDevAttrPageableMemoryAccessUsesHostPageTables, prop.pageableMemoryAccessUsesHostPageTables, manages && gpu.reachesHostMemory);
  row(cudaDevAttrMemoryPoolsSupported,                   prop.memoryPoolsSupported,                   true);
  row(cudaDevAttrMemoryPoolSupportedHandleTypes,         prop.memoryPoolSupportedHandleTypes,         cudaMemHandleTypePosixFileDescriptor);
  row(cudaDevAttrIpcEventSupport,                        prop.ipcEventSupported,                      true);
  // clang-format on

  for (const CUdevice_attribute driversOwn :
       {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
        CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED,
        CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS,
        CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR})
    attributes[driversOwn] = 1;
  attributes[cudaDevAttrMemSyncDomainCount] = 1;
  attributes[cudaDevAttrHostMemoryPoolsSupported] = 1;
  attributes[cudaDevAttrHostNumaMemoryPoolsSupported] = 1;
  attributes[cudaDevAttrNumaId] = prop.deviceNumaId = -1;
  attributes[cudaDevAttrHostNumaId] = prop.hostNumaId = -1;
}

} // namespace

cudaDeviceProp cuda::propertiesOf(const Context &context) { return Description(context).prop; }

cudaError_t twin::cudaDeviceGetAttribute(int *value, cudaDeviceAttr attr, int device) {
  return entry([&] {
    const Description description(Context::of(device));
    require(valueOf(attr) > 0 && valueOf(attr) < cudaDevAttrMax);
    required(value) = description.attributes[attr];
  });
}

cudaError_t twin::cudaDeviceGetPCIBusId(char *pciBusId, int length, int device) {
  return entry([&] {
    const Description description(Context::of(device));
    const cudaDeviceProp &prop = description.prop;
    require(pciBusId != nullptr && length > 0);
    require(std::snprintf(pciBusId, length, "%04X:%02X:%02X.0", prop.pciDomainID, prop.pciBusID,
                          prop.pciDeviceID) < length);
  });
}

cudaError_t twin::cudaDeviceGetByPCIBusId(int *device, const char *pciBusId) {
  return entry([&] {
    require(device != nullptr && pciBusId != nullptr);
    // [domain:]bus:device[.function]
    std::vector<unsigned long> numbers;
    char *end = nullptr;
    for (const char *text = pciBusId; end == nullptr || *end == ':'; text = end + 1) {
      numbers.push_back(std::strtoul(text, &end, 16));
      require(end != text);
    }
    require((numbers.size() == 2 || numbers.size() == 3) && (*end == '\0' || *end == '.'));
    if (numbers.size() == 2)
      numbers.insert(numbers.begin(), 0);

    for (const Context *context : Context::all()) {
      const cudaDeviceProp prop = Description(*context).prop;
      if (std::ranges::equal(numbers, std::array{prop.pciDomainID, prop.pciBusID, prop.pciDeviceID},
                             [](auto left, auto right) { return std::cmp_equal(left, right); })) {
        *device = context->ordinal;
        return;
      }
    }
    throw Refusal{cudaErrorInvalidDevice};
  });
}

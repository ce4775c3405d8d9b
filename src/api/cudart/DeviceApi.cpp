// Choosing a device, its flags and properties, and resetting it.

#include "api/cudacore/Context.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Properties.h"

using namespace heddle;
using namespace heddle::cuda;

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *prop, int device) {
  return entry([&] { required(prop) = propertiesOf(Context::of(device)); });
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion) {
  return entry([&] { required(runtimeVersion) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
  return entry([&] { required(driverVersion) = CUDART_VERSION; });
}

cudaError_t cudaGetDevice(int *device) {
  return entry([&] { required(device) = Context::current().ordinal; });
}

cudaError_t cudaSetDevice(int device) {
  return entry([&] {
    Context &context = Context::of(device);
    context.holdForRuntime();
    context.makeCurrent();
  });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return entry([&] {
    Context &context = Context::of(device);
    requireFlags(flags, cudaInitDeviceFlagsAreValid);
    context.holdForRuntime();
    if (flags != 0)
      context.setFlags(deviceFlags);
  });
}

cudaError_t cudaSetValidDevices(int *devices, int count) {
  return entry([&] {
    require(count == 0 || (count > 0 && devices != nullptr));
    // Every device can be used, so the first in the list is the one.
    Context *first = nullptr;
    for (int index = count; index-- > 0;)
      first = &Context::of(devices[index]);
    if (first != nullptr)
      first->makeCurrent();
  });
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *prop) {
  return entry([&] {
    require(prop != nullptr);
    // The devices are all alike, so none matches better than the first.
    required(device) = Context::of(0).ordinal;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  return entry([&] { required(flags) = Context::current().hints().flags | cudaDeviceMapHost; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return entry([&] { Context::current().setFlags(flags); });
}

cudaError_t cudaDeviceReset() {
  return entry([] { Context::current().primary.reset(); });
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
  return inContext([&](Context &context) {
    requireFlags(flags, cudaPeerAccessDefault);
    require(Context::of(peerDevice).ordinal != context.ordinal, cudaErrorInvalidDevice);
    Context &peer = Context::of(peerDevice);
    peer.holdForRuntime();
    enablePeerAccess(context, peer);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
  return inContext([&](Context &context) { disablePeerAccess(context, Context::of(peerDevice)); });
}

// The older names.

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *cacheConfig) {
  return cudaDeviceGetCacheConfig(cacheConfig);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache cacheConfig) {
  return cudaDeviceSetCacheConfig(cacheConfig);
}

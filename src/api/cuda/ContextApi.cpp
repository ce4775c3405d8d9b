// Making contexts, and each thread's stack of them.

#include "api/cuda/Entry.h"
#include "api/cudacore/Peers.h"

using namespace heddle::cuda;

namespace {

/// Null means the current one.
Context &givenOrCurrent(CUcontext handle) {
  return handle != nullptr ? Context::find(handle) : Context::current();
}

void destroy(Context &context) {
  context.dismiss();
  if (Context::bound() == &context && !context.isActive())
    Context::pop();
}

} // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return driver::entry([&] {
    Context &primary = Context::of(device);
    required(context) = primary.handle();
    primary.retain();
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driver::entry([&] { Context::of(device).dismiss(); });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return driver::entry([&] { Context::of(device).reset(); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return driver::entry([&] { Context::of(device).setFlags(flags); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  return driver::entry([&] {
    const Context &primary = Context::of(device);
    required(flags) = primary.hints().flags;
    required(active) = primary.isActive() ? 1 : 0;
  });
}

CUresult cuDeviceGetExecAffinitySupport(int *supported, CUexecAffinityType type, CUdevice device) {
  return driver::entry([&] {
    Context::requireOrdinal(device);
    requireUpTo(type, CU_EXEC_AFFINITY_TYPE_SM_COUNT);
    required(supported) = 0;
  });
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v4(context, nullptr, flags, device);
}

CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *params, int numParams,
                        unsigned flags, CUdevice device) {
  CUctxCreateParams all{params, numParams, nullptr};
  return cuCtxCreate_v4(context, &all, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *params, unsigned flags,
                        CUdevice device) {
  return driver::entry([&] {
    require(context != nullptr);
    Context::requireValidFlags(flags);
    if (params != nullptr) {
      require(params->numExecAffinityParams == 0, cudaErrorUnsupportedExecAffinity);
      require(params->cigParams == nullptr, cudaErrorNotSupported);
    }
    Context &created = Context::of(device).create();
    created.setFlags(flags);
    created.push();
    *context = created.handle();
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return driver::entry([&] {
    require(context != nullptr);
    Context &found = Context::find(context);
    require(!found.isPrimary(), cudaErrorDeviceUninitialized);
    while (found.isActive())
      destroy(found);
  });
}

CUresult cuCtxAttach(CUcontext *context, unsigned flags) {
  return driver::entry([&] {
    require(flags == 0);
    Context &current = Context::current();
    required(context) = current.handle();
    current.retain();
  });
}

CUresult cuCtxDetach(CUcontext context) {
  return driver::entry([&] { destroy(Context::find(context)); });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return driver::entry([&] {
    require(context != nullptr);
    Context::find(context).push();
  });
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  return driver::entry([&] {
    Context *popped = Context::pop();
    require(popped != nullptr, cudaErrorDeviceUninitialized);
    if (context != nullptr)
      *context = popped->handle();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return driver::entry([&] {
    if (context != nullptr)
      Context::find(context).makeCurrent();
    else
      Context::pop();
  });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  return driver::entry([&] {
    Context *bound = Context::bound();
    required(context) = bound != nullptr ? bound->handle() : nullptr;
  });
}

CUresult cuCtxGetDevice(CUdevice *device) {
  return driver::entry([&] { required(device) = Context::current().ordinal; });
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
  return driver::entry([&] { required(device) = givenOrCurrent(context).ordinal; });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  if (context == nullptr)
    return cuCtxSynchronize();
  if (const CUresult pushed = cuCtxPushCurrent(context); pushed != CUDA_SUCCESS)
    return pushed;
  const CUresult result = cuCtxSynchronize();
  Context::pop();
  return result;
}

CUresult cuCtxGetFlags(unsigned *flags) {
  return driver::entry([&] { required(flags) = Context::current().hints().flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return driver::entry([&] { Context::current().setFlags(flags); });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  return driver::entry([&] { required(id) = givenOrCurrent(context).id; });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version) {
  return driver::entry([&] {
    givenOrCurrent(context);
    required(version) = 3020; // The release in which contexts last changed.
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned flags) {
  return driver::inContext([&](Context &context) {
    require(flags == 0 && &Context::find(peerContext) != &context);
    enablePeerAccess(context, Context::find(peerContext));
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peerContext) {
  return driver::inContext([&](Context &context) {
    require(&Context::find(peerContext) != &context);
    disablePeerAccess(context, Context::find(peerContext));
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  return driver::inStream(stream,
                          [&](Stream &found) { required(context) = found.context.handle(); });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *greenContext) {
  if (greenContext != nullptr)
    *greenContext = nullptr;
  return cuStreamGetCtx(stream, context);
}

PER_THREAD(cuStreamGetCtx, ptsz, 2)
PER_THREAD(cuStreamGetCtx_v2, ptsz, 3)

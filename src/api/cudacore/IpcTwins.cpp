// Sharing memory and events with other processes.

#include "api/cudacore/Context.h"
#include "api/cudacore/Event.h"
#include "api/cudacore/Imports.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Twins.h"

#include <unistd.h>

using namespace heddle;
using namespace heddle::cuda;

namespace {

/// As on a GPU, a process cannot open its own handles.
template <typename Handle>
device::SharedName foreignName(Shared what, const Handle &handle) {
  const device::SharedName name = decodeHandle(what, __builtin_bit_cast(IpcHandle, handle));
  require(name.process != getpid(), cudaErrorDeviceUninitialized);
  return name;
}

} // namespace

cudaError_t twin::cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *devPtr) {
  return inContext([&](Context &context) {
    require(handle != nullptr);
    device::Device &home = homeOf(devPtr, context).device;
    *handle =
        __builtin_bit_cast(cudaIpcMemHandle_t, encodeHandle(Shared::Memory, home.share(devPtr)));
  });
}

cudaError_t twin::cudaIpcOpenMemHandle(void **devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  return inContext([&](Context &context) {
    require(devPtr != nullptr);
    requireFlags(flags, cudaIpcMemLazyEnablePeerAccess);
    *devPtr = context.imports.open(Shared::Memory, foreignName(Shared::Memory, handle));
  });
}

cudaError_t twin::cudaIpcCloseMemHandle(void *devPtr) {
  return inContext([&](Context &context) {
    Context &home = homeOf(devPtr, context);
    require(home.imports.holds(Shared::Memory, devPtr));
    home.device.finish();
    awaitVisitors(home);
    std::ignore = home.imports.close(Shared::Memory, devPtr);
  });
}

cudaError_t twin::cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event) {
  return inContext([&](Context &) {
    const device::SharedName name = EventTable::instance().find(event)->sharedName();
    required(handle) = __builtin_bit_cast(cudaIpcEventHandle_t, encodeHandle(Shared::Event, name));
  });
}

cudaError_t twin::cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle) {
  return inContext([&](Context &context) {
    require(event != nullptr);
    *event =
        EventTable::instance().add(Event::openShared(context, foreignName(Shared::Event, handle)));
  });
}

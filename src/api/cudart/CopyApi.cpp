// The many forms of cudaMemcpy and cudaMemset, each brought to one box of memory.

#include "api/cudacore/Arrays.h"
#include "api/cudacore/Context.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Transfer.h"
#include "api/cudart/PerThread.h"

using namespace heddle;
using namespace heddle::cuda;
using enum Call;

namespace {

cudaError_t copy1D(void *dst, const void *src, std::size_t count, const cudaMemcpyKind &kind,
                   cudaStream_t handle, Call call) {
  return inStream(handle,
                  [&](Stream &stream) { copy(stream, linear(dst, src, count), kind, call); });
}

cudaError_t copy2D(void *dst, std::size_t dpitch, const void *src, std::size_t spitch,
                   std::size_t width, std::size_t height, const cudaMemcpyKind &kind,
                   cudaStream_t handle, Call call) {
  return inStream(handle, [&](Stream &stream) {
    cudaMemcpy3DParms given{};
    given.dstPtr = {dst, dpitch, width, height};
    given.srcPtr = {const_cast<void *>(src), spitch, width, height};
    given.extent = {width, height, 1};
    copy(stream, boxOf(given), kind, call);
  });
}

cudaError_t copy3D(const cudaMemcpy3DParms *given, cudaStream_t handle, Call call) {
  return inStream(handle, [&](Stream &stream) {
    const device::Copy box = boxOf(required(given));
    copy(stream, box, given->kind, call);
  });
}

void copyBetween(Stream &stream, const device::Copy &box, int dstDevice, int srcDevice, Call call) {
  Context::requireOrdinal(dstDevice);
  Context::requireOrdinal(srcDevice);
  copyBetweenPeers(stream, box, cudaMemcpyDeviceToDevice, call);
}

cudaError_t copyPeer3D(const cudaMemcpy3DPeerParms *given, cudaStream_t handle, Call call) {
  return inStream(handle, [&](Stream &stream) {
    const device::Copy box = boxOf(required(given));
    copyBetween(stream, box, given->dstDevice, given->srcDevice, call);
  });
}

cudaError_t copyToSymbol(const void *symbol, const void *src, std::size_t count, std::size_t offset,
                         const cudaMemcpyKind &kind, cudaStream_t handle, Call call) {
  return inStream(handle, [&](Stream &stream) {
    void *dst = symbolRange(stream.context, symbol, offset, count, kind, cudaMemcpyHostToDevice);
    copy(stream, linear(dst, src, count), kind, call);
  });
}

cudaError_t copyFromSymbol(void *dst, const void *symbol, std::size_t count, std::size_t offset,
                           const cudaMemcpyKind &kind, cudaStream_t handle, Call call) {
  return inStream(handle, [&](Stream &stream) {
    const void *src =
        symbolRange(stream.context, symbol, offset, count, kind, cudaMemcpyDeviceToHost);
    copy(stream, linear(dst, src, count), kind, call);
  });
}

cudaError_t set3D(const cudaPitchedPtr &memory, int value, const cudaExtent &extent,
                  cudaStream_t handle, Call call) {
  return inStream(handle, [&](Stream &stream) {
    const Corner corner = cornerOf(memory, {}, extent, cudaErrorInvalidValue);
    const auto byte = static_cast<std::byte>(value);
    set(stream, {corner.address, {&byte, 1}, extentOf(extent), corner.pitch}, call);
  });
}

} // namespace

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, cudaMemcpyKind kind) {
  return copy1D(dst, src, count, kind, nullptr, Synchronous);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy1D(dst, src, count, kind, stream, Asynchronous);
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy2D(dst, dpitch, src, spitch, width, height, kind, nullptr, Synchronous);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy2D(dst, dpitch, src, spitch, width, height, kind, stream, Asynchronous);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *parms) {
  return copy3D(parms, nullptr, Synchronous);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *parms, cudaStream_t stream) {
  return copy3D(parms, stream, Asynchronous);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count) {
  return inStream(nullptr, [&](Stream &found) {
    copyBetween(found, linear(dst, src, count), dstDevice, srcDevice, Synchronous);
  });
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream) {
  return inStream(stream, [&](Stream &found) {
    copyBetween(found, linear(dst, src, count), dstDevice, srcDevice, Asynchronous);
  });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *parms) {
  return copyPeer3D(parms, nullptr, Synchronous);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *parms, cudaStream_t stream) {
  return copyPeer3D(parms, stream, Asynchronous);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               cudaMemcpyKind kind) {
  return copyToSymbol(symbol, src, count, offset, kind, nullptr, Synchronous);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyToSymbol(symbol, src, count, offset, kind, stream, Asynchronous);
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset,
                                 cudaMemcpyKind kind) {
  return copyFromSymbol(dst, symbol, count, offset, kind, nullptr, Synchronous);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copyFromSymbol(dst, symbol, count, offset, kind, stream, Asynchronous);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
  return set3D({devPtr, count, count, 1}, value, {count, 1, 1}, nullptr, Synchronous);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
  return set3D({devPtr, count, count, 1}, value, {count, 1, 1}, stream, Asynchronous);
}

cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height) {
  return set3D({devPtr, pitch, width, height}, value, {width, height, 1}, nullptr, Synchronous);
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return set3D({devPtr, pitch, width, height}, value, {width, height, 1}, stream, Asynchronous);
}

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return set3D(pitchedDevPtr, value, extent, nullptr, Synchronous);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return set3D(pitchedDevPtr, value, extent, stream, Asynchronous);
}

PER_THREAD(cudaMemcpy, ptds, 4)
PER_THREAD(cudaMemcpyAsync, ptsz, 5)
PER_THREAD(cudaMemcpy2D, ptds, 7)
PER_THREAD(cudaMemcpy2DAsync, ptsz, 8)
PER_THREAD(cudaMemcpy3D, ptds, 1)
PER_THREAD(cudaMemcpy3DAsync, ptsz, 2)
PER_THREAD(cudaMemcpyPeer, ptds, 5)
PER_THREAD(cudaMemcpyPeerAsync, ptsz, 6)
PER_THREAD(cudaMemcpy3DPeer, ptds, 1)
PER_THREAD(cudaMemcpy3DPeerAsync, ptsz, 2)
PER_THREAD(cudaMemset, ptds, 3)
PER_THREAD(cudaMemsetAsync, ptsz, 4)
PER_THREAD(cudaMemset2D, ptds, 5)
PER_THREAD(cudaMemset2DAsync, ptsz, 6)
PER_THREAD(cudaMemset3D, ptds, 3)
PER_THREAD(cudaMemset3DAsync, ptsz, 4)
PER_THREAD(cudaMemcpyToSymbol, ptds, 5)
PER_THREAD(cudaMemcpyFromSymbol, ptds, 5)
PER_THREAD(cudaMemcpyToSymbolAsync, ptsz, 6)
PER_THREAD(cudaMemcpyFromSymbolAsync, ptsz, 6)

// The many forms of cuMemcpy and cuMemset, each brought to one box of memory.

#include "api/cuda/Entry.h"
#include "api/cudacore/DriverCopy.h"
#include "api/cudacore/Limits.h"

using namespace heddle;
using namespace heddle::cuda;
using enum Call;

namespace {

CUresult copy1D(void *dst, const void *src, std::size_t bytes, cudaMemcpyKind kind, CUstream handle,
                Call call) {
  return driver::inStream(
      handle, [&](Stream &stream) { copy(stream, linear(dst, src, bytes), kind, call); });
}

CUresult copyPeer(CUdeviceptr dst, CUcontext dstContext, CUdeviceptr src, CUcontext srcContext,
                  std::size_t bytes, CUstream handle, Call call) {
  return driver::inStream(handle, [&](Stream &stream) {
    static_cast<void>(Context::find(dstContext));
    static_cast<void>(Context::find(srcContext));
    copyBetweenPeers(stream, linear(pointerOf(dst), pointerOf(src), bytes),
                     cudaMemcpyDeviceToDevice, call);
  });
}

template <typename Parameters>
CUresult copyBox(const Parameters *parameters, CUstream handle, Call call) {
  return driver::inStream(handle, [&](Stream &stream) {
    const CUDA_MEMCPY3D given = driver::asCopy3D(required(parameters));
    const auto perform = std::is_same_v<Parameters, CUDA_MEMCPY3D_PEER> ? copyBetweenPeers : copy;
    perform(stream, driver::boxOf(given), driver::kindOf(given), call);
  });
}

template <typename Element>
CUresult set2D(CUdeviceptr dst, std::size_t pitch, Element value, std::size_t width,
               std::size_t height, CUstream handle, Call call) {
  return driver::inStream(handle, [&](Stream &stream) {
    const cudaExtent extent{checkedSize(width, sizeof value, 0), height, 1};
    require(dst % sizeof value == 0 && (height <= 1 || pitch % sizeof value == 0));
    const Corner corner =
        cornerOf({pointerOf(dst), pitch, extent.width, height}, {}, extent, cudaErrorInvalidValue);
    set(stream,
        {corner.address, std::as_bytes(std::span(&value, 1)), extentOf(extent), corner.pitch},
        call);
  });
}

} // namespace

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
  return copy1D(pointerOf(dst), pointerOf(src), bytes, cudaMemcpyDefault, nullptr, Synchronous);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
  return copy1D(pointerOf(dst), pointerOf(src), bytes, cudaMemcpyDefault, stream, Asynchronous);
}

CUresult cuMemcpyHtoD(CUdeviceptr dst, const void *src, size_t bytes) {
  return copy1D(pointerOf(dst), src, bytes, cudaMemcpyHostToDevice, nullptr, Synchronous);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void *src, size_t bytes, CUstream stream) {
  return copy1D(pointerOf(dst), src, bytes, cudaMemcpyHostToDevice, stream, Asynchronous);
}

CUresult cuMemcpyDtoH(void *dst, CUdeviceptr src, size_t bytes) {
  return copy1D(dst, pointerOf(src), bytes, cudaMemcpyDeviceToHost, nullptr, Synchronous);
}

CUresult cuMemcpyDtoHAsync(void *dst, CUdeviceptr src, size_t bytes, CUstream stream) {
  return copy1D(dst, pointerOf(src), bytes, cudaMemcpyDeviceToHost, stream, Asynchronous);
}

CUresult cuMemcpyDtoD(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
  return copy1D(pointerOf(dst), pointerOf(src), bytes, cudaMemcpyDeviceToDevice, nullptr,
                Synchronous);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
  return copy1D(pointerOf(dst), pointerOf(src), bytes, cudaMemcpyDeviceToDevice, stream,
                Asynchronous);
}

CUresult cuMemcpyPeer(CUdeviceptr dst, CUcontext dstContext, CUdeviceptr src, CUcontext srcContext,
                      size_t bytes) {
  return copyPeer(dst, dstContext, src, srcContext, bytes, nullptr, Synchronous);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext dstContext, CUdeviceptr src,
                           CUcontext srcContext, size_t bytes, CUstream stream) {
  return copyPeer(dst, dstContext, src, srcContext, bytes, stream, Asynchronous);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy) { return copyBox(copy, nullptr, Synchronous); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
  return copyBox(copy, stream, Asynchronous);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy) { return copyBox(copy, nullptr, Synchronous); }

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
  return copyBox(copy, stream, Asynchronous);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) {
  return copyBox(copy, nullptr, Synchronous);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
  return copyBox(copy, stream, Asynchronous);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy) { return cuMemcpy2D(copy); }

CUresult cuMemsetD8(CUdeviceptr dst, unsigned char value, size_t count) {
  return set2D(dst, 0, value, count, 1, nullptr, Synchronous);
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t count, CUstream stream) {
  return set2D(dst, 0, value, count, 1, stream, Asynchronous);
}

CUresult cuMemsetD2D8(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width,
                      size_t height) {
  return set2D(dst, pitch, value, width, height, nullptr, Synchronous);
}

CUresult cuMemsetD2D8Async(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return set2D(dst, pitch, value, width, height, stream, Asynchronous);
}

CUresult cuMemsetD16(CUdeviceptr dst, unsigned short value, size_t count) {
  return set2D(dst, 0, value, count, 1, nullptr, Synchronous);
}

CUresult cuMemsetD16Async(CUdeviceptr dst, unsigned short value, size_t count, CUstream stream) {
  return set2D(dst, 0, value, count, 1, stream, Asynchronous);
}

CUresult cuMemsetD2D16(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width,
                       size_t height) {
  return set2D(dst, pitch, value, width, height, nullptr, Synchronous);
}

CUresult cuMemsetD2D16Async(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  return set2D(dst, pitch, value, width, height, stream, Asynchronous);
}

CUresult cuMemsetD32(CUdeviceptr dst, unsigned value, size_t count) {
  return set2D(dst, 0, value, count, 1, nullptr, Synchronous);
}

CUresult cuMemsetD32Async(CUdeviceptr dst, unsigned value, size_t count, CUstream stream) {
  return set2D(dst, 0, value, count, 1, stream, Asynchronous);
}

CUresult cuMemsetD2D32(CUdeviceptr dst, size_t pitch, unsigned value, size_t width, size_t height) {
  return set2D(dst, pitch, value, width, height, nullptr, Synchronous);
}

CUresult cuMemsetD2D32Async(CUdeviceptr dst, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return set2D(dst, pitch, value, width, height, stream, Asynchronous);
}

PER_THREAD(cuMemcpy, ptds, 3)
PER_THREAD(cuMemcpyAsync, ptsz, 4)
PER_THREAD(cuMemcpyHtoD, ptds, 3)
PER_THREAD(cuMemcpyHtoDAsync, ptsz, 4)
PER_THREAD(cuMemcpyDtoH, ptds, 3)
PER_THREAD(cuMemcpyDtoHAsync, ptsz, 4)
PER_THREAD(cuMemcpyDtoD, ptds, 3)
PER_THREAD(cuMemcpyDtoDAsync, ptsz, 4)
PER_THREAD(cuMemcpyPeer, ptds, 5)
PER_THREAD(cuMemcpyPeerAsync, ptsz, 6)
PER_THREAD(cuMemcpy2D, ptds, 1)
PER_THREAD(cuMemcpy2DAsync, ptsz, 2)
PER_THREAD(cuMemcpy3D, ptds, 1)
PER_THREAD(cuMemcpy3DAsync, ptsz, 2)
PER_THREAD(cuMemcpy3DPeer, ptds, 1)
PER_THREAD(cuMemcpy3DPeerAsync, ptsz, 2)
PER_THREAD(cuMemcpy2DUnaligned, ptds, 1)
PER_THREAD(cuMemsetD8, ptds, 3)
PER_THREAD(cuMemsetD8Async, ptsz, 4)
PER_THREAD(cuMemsetD2D8, ptds, 5)
PER_THREAD(cuMemsetD2D8Async, ptsz, 6)
PER_THREAD(cuMemsetD16, ptds, 3)
PER_THREAD(cuMemsetD16Async, ptsz, 4)
PER_THREAD(cuMemsetD2D16, ptds, 5)
PER_THREAD(cuMemsetD2D16Async, ptsz, 6)
PER_THREAD(cuMemsetD32, ptds, 3)
PER_THREAD(cuMemsetD32Async, ptsz, 4)
PER_THREAD(cuMemsetD2D32, ptds, 5)
PER_THREAD(cuMemsetD2D32Async, ptsz, 6)

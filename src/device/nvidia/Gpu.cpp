#include "device/nvidia/Gpu.h"

#include "device/DiscreteDevice.h"

#include <fmt/core.h>

#include <cstdio>

namespace heddle::device::nvidia {
namespace {

using namespace std::chrono_literals;

CUdevice firstDeviceOf(const Driver &driver) {
  CUdevice device = 0;
  if (const CUresult result = driver.cuDeviceGet(&device, 0); result != CUDA_SUCCESS)
    throw NoDevice(Error::Kind::User,
                   "heddle: error: --device nvidia finds no NVIDIA GPU: the driver answers " +
                       driver.nameOf(result));
  return device;
}

std::optional<Status> statusOf(CUresult result) {
  switch (result) {
  case CUDA_ERROR_INVALID_VALUE:
  case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
  case CUDA_ERROR_DEINITIALIZED: // The process is ending.
    return Status::InvalidValue;
  case CUDA_ERROR_OUT_OF_MEMORY:
    return Status::OutOfMemory;
  case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    return Status::ExceedsLaunchBounds;
  case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
    return Status::AlreadyRegistered;
  case CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED:
    return Status::NotRegistered;
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    return Status::IllegalAddress;
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
    return Status::StackOverflow;
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    return Status::IllegalInstruction;
  case CUDA_ERROR_INVALID_PC:
    return Status::InvalidFunction;
  case CUDA_ERROR_ASSERT:
    return Status::Assertion;
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_ECC_UNCORRECTABLE:
    return Status::Trap;
  default:
    return std::nullopt;
  }
}

} // namespace

Gpu::Gpu(const Driver &driver) : driver(driver), device(firstDeviceOf(driver)) {}

void Gpu::check(CUresult result) {
  if (result == CUDA_SUCCESS)
    return;
  const std::optional<Status> status = statusOf(result);
  if (!status)
    userError("NVIDIA's driver answers " + driver.nameOf(result));
  // A stand-in and a failed assertion have had their say.
  if (isFault(*status) && health.raise(*status) && !driver.isStandIn && status != Status::Assertion)
    std::fprintf(stderr, "heddle: error: a kernel ended with %s\n", driver.nameOf(result).c_str());
  throw Failure(isFault(*status) ? health.fault() : *status);
}

bool Gpu::isReady(CUresult result) {
  if (result == CUDA_ERROR_NOT_READY)
    return false;
  check(result);
  // The driver writes what kernels have printed after a wait, and not after a query. Nobody waits
  // for work that is known to have ended, so this is the last chance.
  if (mayPrint)
    call(&Driver::cuStreamSynchronize, ownStream);
  return true;
}

Status Gpu::contain(const std::function<void()> &work) noexcept {
  try {
    work();
    return Status::Success;
  } catch (const std::exception &error) {
    const auto *failure = dynamic_cast<const Failure *>(&error);
    if (failure != nullptr && isFault(failure->status()))
      health.raise(failure->status());
    else if (health.raise(Status::Trap))
      std::fprintf(stderr, "heddle: error: a queued command failed: %s\n", error.what());
    return health.fault();
  }
}

CUresult Gpu::enter() {
  health.checkProcess();
  if (!hasContext())
    createContext();
  return driver.cuCtxPushCurrent(context);
}

void Gpu::createContext() {
  health.claim();
  const std::scoped_lock held(contextMutex);
  if (hasContext())
    return;
  CUcontext made = nullptr;
  check(driver.cuCtxCreate_v2(&made, CU_CTX_MAP_HOST, device));
  const CUresult result = driver.cuStreamCreate(&ownStream, CU_STREAM_NON_BLOCKING);
  driver.cuCtxPopCurrent(&made);
  if (result != CUDA_SUCCESS)
    driver.cuCtxDestroy(made);
  check(result);
  context = made;
}

std::shared_ptr<std::byte> Gpu::own(CUdeviceptr address,
                                    CUresult (*Driver::*release)(CUdeviceptr)) {
  return {reinterpret_cast<std::byte *>(address), [this, release, made = epoch()](std::byte *base) {
            if (lasts(made))
              attempt(release, numberOf(base));
          }};
}

std::shared_ptr<CUstream_st> Gpu::createStream() {
  CUstream stream = nullptr;
  call(&Driver::cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return own(stream, &Driver::cuStreamDestroy);
}

std::shared_ptr<CUevent_st> Gpu::record(CUstream stream) {
  CUevent event = nullptr;
  call(&Driver::cuEventCreate, &event, CU_EVENT_DEFAULT);
  std::shared_ptr<CUevent_st> owned = own(event, &Driver::cuEventDestroy);
  call(&Driver::cuEventRecord, event, stream);
  return owned;
}

Clock::time_point Gpu::timeOf(const std::shared_ptr<CUevent_st> &event) {
  const std::scoped_lock held(clockMutex);
  if (!anchor) {
    const std::shared_ptr<CUstream_st> idle = createStream();
    const std::shared_ptr<CUevent_st> now = record(idle.get());
    call(&Driver::cuEventSynchronize, now.get());
    anchorTime = Clock::now();
    anchor = now;
  }
  float milliseconds = 0;
  call(&Driver::cuEventElapsedTime, &milliseconds, anchor.get(), event.get());
  const auto interval = std::chrono::duration<double, std::milli>(milliseconds);
  const Clock::time_point time = anchorTime + std::chrono::round<Clock::duration>(interval);
  if (std::chrono::abs(interval) > 1s) {
    anchor = event;
    anchorTime = time;
  }
  return time;
}

void Gpu::copyNow(void *destination, const void *source, std::size_t bytes) {
  if (!hasContext())
    createContext();
  call(&Driver::cuMemcpyAsync, numberOf(destination), numberOf(source), bytes, ownStream);
  call(&Driver::cuStreamSynchronize, ownStream);
}

void Gpu::await(std::unique_lock<std::mutex> &lock, const std::function<bool()> &holds) {
  // Only a call learns of a fault, and a host function may be waiting for the kernel that had it.
  while (!progress.wait_for(lock, 100ms, holds)) {
    lock.unlock();
    if (hasContext())
      contain([&] { std::ignore = isReady(attempt(&Driver::cuStreamQuery, ownStream)); });
    lock.lock();
  }
}

void Gpu::reset() {
  const std::scoped_lock held(clockMutex, contextMutex);
  ++currentEpoch;
  anchor = nullptr;
  if (hasContext())
    driver.cuCtxDestroy(context.exchange(nullptr));
  health.clear();
}

} // namespace heddle::device::nvidia

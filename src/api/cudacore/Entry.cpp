// Error codes: where they come from, and each thread's last one.

#include "api/cudacore/Entry.h"

#include "api/cudacore/Context.h"
#include "api/cudacore/ErrorEvents.h"
#include "device/ErrorListener.h"
#include "support/Error.h"

#include <algorithm>
#include <cstdio>
#include <new>
#include <utility>

namespace heddle::cuda {
namespace {

thread_local cudaError_t lastError = cudaSuccess;
thread_local bool inDriverCall = false;

constexpr ErrorText errorTexts[] = {
#define __HEDDLE_ERROR(name, value, description) {value, #name, description},
#include <heddle/errors.def>
};

cudaError_t errorOfException() {
  try {
    throw;
  } catch (const Refusal &refusal) {
    return refusal.error;
  } catch (const device::Failure &failure) {
    const cudaError_t error = errorOf(failure.status());
    // It may have come from a stream or an event of another device.
    if (Context *context = Context::bound();
        context && device::isFault(failure.status()) && device::isFault(context->device.fault()))
      context->reportedFault = error;
    return error;
  } catch (const std::bad_alloc &) {
    return cudaErrorMemoryAllocation;
  } catch (const Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.kind() == Error::Kind::Unsupported ? cudaErrorNotSupported : cudaErrorUnknown;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "heddle: error: %s\n", error.what());
    return cudaErrorUnknown;
  }
}

/// Whether a sound program may have no reason to look at it: it answers a question, says that there
/// was nothing to do, or comes of what Heddle lacks and has had a message.
bool isAnswer(cudaError_t error) {
  return error == cudaErrorNotReady || error == cudaErrorPeerAccessAlreadyEnabled ||
         error == cudaErrorNoDevice || error == cudaErrorNotSupported || error == cudaErrorUnknown;
}

bool isFault(cudaError_t error) {
  return error == cudaErrorIllegalAddress || error == cudaErrorIllegalInstruction ||
         error == cudaErrorInvalidPc || error == cudaErrorLaunchFailure || error == cudaErrorAssert;
}

} // namespace

cudaError_t errorOf(device::Status status) {
  using enum device::Status;
  switch (status) {
  case Success:
    return cudaSuccess;
  case InvalidValue:
  case ExceedsLaunchBounds:
  case ExceedsSharedMemory:
    return cudaErrorInvalidValue;
  case OutOfMemory:
    return cudaErrorMemoryAllocation;
  case InvalidShape:
    return cudaErrorInvalidConfiguration;
  case InvalidModule:
    return cudaErrorInvalidKernelImage;
  case CompileFailed:
    return cudaErrorNoKernelImageForDevice;
  case AlreadyRegistered:
    return cudaErrorHostMemoryAlreadyRegistered;
  case NotRegistered:
    return cudaErrorHostMemoryNotRegistered;
  case NotPermitted:
    return cudaErrorNotPermitted;
  case Forked:
    return cudaErrorInitializationError;
  case IllegalAddress:
  case StackOverflow:
    return cudaErrorIllegalAddress;
  case IllegalInstruction:
  case PartialWarp:
    return cudaErrorIllegalInstruction;
  case InvalidFunction:
    return cudaErrorInvalidPc;
  case MissedMeeting:
  case Deadlock:
  case Trap:
    return cudaErrorLaunchFailure;
  case Assertion:
    return cudaErrorAssert;
  case LaunchOutOfMemory:
  case UnmetEvent:
  case Abandoned:
    return cudaErrorLaunchOutOfResources;
  }
  return cudaErrorUnknown;
}

DriverCall::DriverCall() : wasActive(std::exchange(inDriverCall, true)) {}

DriverCall::~DriverCall() { inDriverCall = wasActive; }

bool DriverCall::isActive() { return inDriverCall; }

cudaError_t recordException() noexcept {
  const cudaError_t error = errorOfException();
  if (!inDriverCall) {
    lastError = error;
    announceFailure(error, textOf(error).name);
  }
  return error;
}

void announceFailure(cudaError_t error, const char *name) noexcept {
  device::ErrorListener *listener = device::errorListener();
  if (listener == nullptr || isAnswer(error))
    return;
  listener->callFailed({.error = name,
                        .cause = textOf(error).description,
                        .passesOnFault = isFault(error),
                        .keeper = inDriverCall ? nullptr : &lastError});
}

void announceFetch(cudaError_t error) noexcept {
  if (device::ErrorListener *listener = error != cudaSuccess ? device::errorListener() : nullptr) {
    listener->errorFetched(&lastError);
    if (isFault(error))
      listener->faultFetched();
  }
}

cudaError_t pendingError() {
  if (lastError == cudaSuccess)
    entry([] {
      const Context *context = Context::bound();
      lastError = (context != nullptr ? *context : Context::of(0)).reportedFault;
    });
  return lastError;
}

const ErrorText &textOf(int value) {
  static constexpr ErrorText unknown{-1, "unrecognized error code", "unrecognized error code"};
  const auto *found = std::ranges::find(errorTexts, value, &ErrorText::value);
  return found != std::end(errorTexts) ? *found : unknown;
}

void forgetError(cudaError_t error) {
  if (lastError == error)
    lastError = cudaSuccess;
}

} // namespace heddle::cuda

// Making streams, waiting for them, and running the host's functions in them.

#include "api/cudacore/Capture.h"
#include "api/cudacore/Context.h"
#include "api/cudacore/ErrorEvents.h"
#include "api/cudacore/Twins.h"

#include <algorithm>

using namespace heddle;
using namespace heddle::cuda;

namespace {

int clampPriority(int priority) {
  return std::clamp(priority, greatestStreamPriority, leastStreamPriority);
}

} // namespace

cudaError_t twin::cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return twin::cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t twin::cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return inContext([&](Context &context) {
    require(stream != nullptr);
    requireFlags(flags, cudaStreamNonBlocking);
    auto created =
        context.streams.create(flags != 0 ? Stream::Kind::NonBlocking : Stream::Kind::Blocking);
    created->changeHints([&](Stream::Hints &hints) { hints.priority = clampPriority(priority); });
    *stream = StreamTable::instance().add(std::move(created));
  });
}

cudaError_t twin::cudaStreamDestroy(cudaStream_t stream) {
  return inContext([&](Context &) {
    const auto removed = StreamTable::instance().remove(stream);
    removed->context.streams.retire(removed);
  });
}

cudaError_t twin::cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return inStream(stream, [&](Stream &found) {
    required(flags) =
        found.kind == Stream::Kind::NonBlocking ? cudaStreamNonBlocking : cudaStreamDefault;
  });
}

cudaError_t twin::cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  return inStream(stream, [&](Stream &found) { required(priority) = found.hints().priority; });
}

cudaError_t twin::cudaStreamGetId(cudaStream_t stream, unsigned long long *streamId) {
  return inStream(stream, [&](Stream &found) { required(streamId) = found.id; });
}

cudaError_t twin::cudaStreamGetDevice(cudaStream_t stream, int *device) {
  return inStream(stream, [&](Stream &found) { required(device) = found.context.ordinal; });
}

cudaError_t twin::cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attr,
                                         cudaStreamAttrValue *value) {
  return inStream(stream, [&](Stream &found) {
    const Stream::Hints hints = found.hints();
    switch (valueOf(attr)) {
    case cudaStreamAttributeAccessPolicyWindow:
      required(value).accessPolicyWindow = hints.accessPolicy;
      break;
    case cudaStreamAttributeSynchronizationPolicy:
      required(value).syncPolicy = hints.synchronization;
      break;
    case cudaStreamAttributePriority:
      required(value).priority = hints.priority;
      break;
    default:
      throw Refusal{cudaErrorInvalidValue};
    }
  });
}

cudaError_t twin::cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attr,
                                         const cudaStreamAttrValue *value) {
  return inStream(stream, [&](Stream &found) {
    const cudaStreamAttrValue &given = required(value);
    found.changeHints([&](Stream::Hints &hints) {
      switch (valueOf(attr)) {
      case cudaStreamAttributeAccessPolicyWindow:
        require(given.accessPolicyWindow.hitRatio >= 0 && given.accessPolicyWindow.hitRatio <= 1);
        hints.accessPolicy = given.accessPolicyWindow;
        break;
      case cudaStreamAttributeSynchronizationPolicy:
        require(valueOf(given.syncPolicy) >= cudaSyncPolicyAuto &&
                valueOf(given.syncPolicy) <= cudaSyncPolicyBlockingSync);
        hints.synchronization = given.syncPolicy;
        break;
      case cudaStreamAttributePriority:
        hints.priority = clampPriority(given.priority);
        break;
      default:
        throw Refusal{cudaErrorInvalidValue};
      }
    });
  });
}

cudaError_t twin::cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  return inStream(dst, [&](Stream &destination) {
    const Stream::Hints copied = Stream::find(destination.context, src)->hints();
    destination.changeHints([&](Stream::Hints &hints) { hints = copied; });
  });
}

cudaError_t twin::cudaStreamQuery(cudaStream_t stream) {
  return inStream(stream,
                  [](Stream &found) { return found.isIdle() ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t twin::cudaStreamSynchronize(cudaStream_t stream) {
  return inStream(stream, [](Stream &found) { found.finish(); });
}

cudaError_t twin::cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return inContext([&](Context &context) {
    requireFlags(flags, cudaEventWaitExternal);
    waitForEvent(Stream::find(context, stream), EventTable::instance().find(event),
                 flags == cudaEventWaitExternal);
  });
}

cudaError_t twin::cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                        void *userData, unsigned flags) {
  return inStream(stream, [&](Stream &found) {
    require(callback != nullptr && flags == 0);
    found.next().call([=](device::Status fault) {
      announceFetch(errorOf(fault));
      callback(stream, errorOf(fault), userData);
    });
  });
}

cudaError_t twin::cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData) {
  return inStream(stream, [&](Stream &found) {
    require(fn != nullptr);
    const HostWork work{fn, userData};
    if (Recorder *recorder = found.recorder)
      recorder->add(work);
    else
      work.enqueue(found.next());
  });
}

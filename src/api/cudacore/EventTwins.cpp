// Recording events, waiting for them and timing them.

#include "api/cudacore/Capture.h"
#include "api/cudacore/Context.h"
#include "api/cudacore/Twins.h"

using namespace heddle::cuda;

namespace {

std::shared_ptr<Event> queuedEvent(cudaEvent_t handle) {
  std::shared_ptr<Event> event = EventTable::instance().find(handle);
  requireNotCaptured(*event);
  return event;
}

} // namespace

cudaError_t twin::cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return inContext([&](Context &context) {
    require(event != nullptr);
    requireFlags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    const bool isTimed = (flags & cudaEventDisableTiming) == 0;
    const bool isShared = (flags & cudaEventInterprocess) != 0;
    require(!isShared || !isTimed);
    *event = EventTable::instance().add(isShared ? Event::createShared(context)
                                                 : std::make_shared<Event>(context, isTimed));
  });
}

cudaError_t twin::cudaEventDestroy(cudaEvent_t event) {
  return inContext([&](Context &) { EventTable::instance().remove(event); });
}

cudaError_t twin::cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return twin::cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t twin::cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return inStream(stream, [&](Stream &found) {
    const auto recorded = EventTable::instance().find(event);
    require(&recorded->context == &found.context, cudaErrorInvalidResourceHandle);
    requireFlags(flags, cudaEventRecordExternal);
    recordEvent(found, recorded, flags == cudaEventRecordExternal);
  });
}

cudaError_t twin::cudaEventQuery(cudaEvent_t event) {
  return inContext(
      [&](Context &) { return queuedEvent(event)->isReached() ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t twin::cudaEventSynchronize(cudaEvent_t event) {
  return inContext([&](Context &) { queuedEvent(event)->wait(); });
}

cudaError_t twin::cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
  return inContext([&](Context &) {
    require(ms != nullptr);
    const auto timedPoint = [](cudaEvent_t handle) {
      const auto event = queuedEvent(handle);
      auto point = event->point();
      require(event->isTimed && point != nullptr, cudaErrorInvalidResourceHandle);
      return point;
    };
    const auto first = timedPoint(start);
    const auto second = timedPoint(end);
    // Each GPU has a clock of its own.
    require(queuedEvent(start)->context.ordinal == queuedEvent(end)->context.ordinal,
            cudaErrorInvalidResourceHandle);
    if (!first->isReached() || !second->isReached())
      return cudaErrorNotReady;
    *ms = std::chrono::duration<float, std::milli>(second->time() - first->time()).count();
    return cudaSuccess;
  });
}

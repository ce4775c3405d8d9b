#include "api/opencl/Submission.h"

#include "api/opencl/ErrorEvents.h"

namespace heddle::opencl::api {

void Submission::retire() {
  if (isRetired.exchange(true))
    return;
  if (hasFault()) {
    context->notify(device::Failure(batch->outcome()).what());
    if (context->hasCallback())
      announceStatus(CL_OUT_OF_RESOURCES);
  }
  holds.clear();
  context.reset();
}

bool Submission::hasFault() const {
  const device::Status outcome = batch->outcome();
  return outcome != device::Status::Success && outcome != device::Status::Abandoned;
}

void callAfter(std::span<const std::shared_ptr<device::Event>> events,
               std::function<void()> function) {
  const std::shared_ptr<device::Queue> own = theDevice().createQueue();
  for (const std::shared_ptr<device::Event> &event : events)
    own->waitFor(*event);
  own->call([function = std::move(function)](device::Status) { function(); });
}

} // namespace heddle::opencl::api

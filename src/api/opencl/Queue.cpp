#include "api/opencl/Queue.h"

#include <algorithm>

namespace heddle::opencl::api {

using device::Status;

Queue::Queue(std::shared_ptr<Context> context, cl_device_id deviceHandle,
             cl_command_queue_properties flags, PropertyList properties)
    : ObjectOf(std::move(context)), deviceHandle(deviceHandle), properties(std::move(properties)),
      ownFlags(flags), lane(theDevice().createQueue()) {}

Queue::~Queue() {
  try {
    retire();
    if (const auto unreached = ends(); !unreached.empty())
      callAfter(unreached, [holds = std::move(pending)] {});
  } catch (const device::Failure &) {
    return; // The device runs nothing more.
  }
}

void Queue::enqueue(Command command, const Events &events) {
  std::vector<std::shared_ptr<device::Batch>> needed;
  for (cl_event handle : listOf(events.count, events.awaited, CL_INVALID_EVENT_WAIT_LIST, "events"))
    needed.push_back(unwrapFor<Event>(*this, handle, CL_INVALID_EVENT_WAIT_LIST)->batch);
  std::optional<Event::Time> queued;
  if ((ownFlags & CL_QUEUE_PROFILING_ENABLE) != 0)
    queued = std::chrono::steady_clock::now();

  std::shared_ptr<device::Batch> batch;
  {
    const std::scoped_lock held(mutex);
    if (isOutOfOrder())
      chooseLane(command.type, needed);
    latest = batch = lane->submit(command.work, needed);
    if (command.type == CL_COMMAND_BARRIER)
      barrier = batch;
    pending.push_back({batch, std::move(command.holds), events.result != nullptr});
  }

  if (command.blocks)
    batch->wait();
  retire();
  if (command.blocks) {
    require(batch->outcome() == Status::Success, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{}",
            device::Failure(batch->outcome()).what());
    reportFailure();
  }
  if (events.result != nullptr)
    *events.result = std::make_shared<Event>(std::static_pointer_cast<Queue>(shared_from_this()),
                                             command.type, std::move(batch), queued)
                         ->publish();
}

void Queue::chooseLane(cl_command_type type,
                       std::span<const std::shared_ptr<device::Batch>> needed) {
  if (needed.empty() && (type == CL_COMMAND_BARRIER || type == CL_COMMAND_MARKER)) {
    for (const std::shared_ptr<device::Event> &end : ends())
      lane->waitFor(*end);
  } else if (latest && latest != barrier && std::ranges::count(needed, latest) == 0 &&
             !latest->isReached()) {
    lane = theDevice().createQueue();
    if (barrier)
      lane->waitFor(*barrier);
  }
}

std::vector<std::shared_ptr<device::Event>> Queue::ends() const {
  std::vector<std::shared_ptr<device::Event>> events;
  if (isOutOfOrder())
    for (const Pending &command : pending)
      events.push_back(command.batch);
  else if (!pending.empty())
    events.push_back(pending.back().batch);
  return events;
}

void Queue::finish() {
  std::unique_lock held(mutex);
  const auto events = ends();
  held.unlock();
  for (const std::shared_ptr<device::Event> &end : events)
    end->wait();
  retire();
  reportFailure();
}

void Queue::reportFailure() {
  const Status status = unreported.exchange(Status::Success);
  require(status == Status::Success, CL_OUT_OF_RESOURCES, "an earlier command has failed: {}",
          device::Failure(status).what());
}

void Queue::retire() {
  // Destructors and callbacks may call OpenCL, so they run without the lock.
  std::vector<Pending> ended;
  {
    const std::scoped_lock held(mutex);
    for (; !pending.empty() && pending.front().batch->isReached(); pending.pop_front()) {
      const Status outcome = ended.emplace_back(std::move(pending.front())).batch->outcome();
      if (outcome != Status::Success && outcome != Status::Abandoned && !ended.back().hasEvent)
        unreported = outcome;
    }
  }
  for (const Pending &command : ended)
    if (const Status outcome = command.batch->outcome();
        outcome != Status::Success && outcome != Status::Abandoned)
      context->notify(device::Failure(outcome).what());
}

void Queue::retireLater() {
  retire();
  std::unique_lock held(mutex);
  const auto events = ends();
  held.unlock();
  if (!events.empty())
    callAfter(events, [this, owner = weak_from_this()] {
      if (const auto living = owner.lock())
        retire();
    });
}

void Queue::setFlags(cl_command_queue_properties flags) {
  // A barrier leaves one lane behind, which serves either order.
  if (((flags ^ ownFlags) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    enqueue({CL_COMMAND_BARRIER}, {});
  ownFlags = flags;
}

std::shared_ptr<Queue> hostQueue(cl_command_queue handle) {
  auto queue = unwrap<Queue>(handle);
  require(!queue->isOnDevice(), CL_INVALID_COMMAND_QUEUE, "only kernels can use a device's queue");
  return queue;
}

} // namespace heddle::opencl::api

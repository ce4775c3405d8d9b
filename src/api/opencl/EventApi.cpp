#include "api/opencl/ErrorEvents.h"
#include "api/opencl/Event.h"
#include "api/opencl/Queue.h"

using namespace heddle::opencl::api;

cl_event clCreateUserEvent(cl_context context, cl_int *error) {
  return entry(error, [&] {
    auto owner = unwrap<Context>(context);
    return std::make_shared<Event>(std::move(owner), theDevice().createGate())->publish();
  });
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  return entry([&] { unwrap<Event>(event)->setUserStatus(status); });
}

cl_int clRetainEvent(cl_event event) { return retainEntry<Event>(event); }
cl_int clReleaseEvent(cl_event event) { return releaseEntry<Event>(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event *handles) {
  return entry([&] {
    std::vector<std::shared_ptr<Event>> events;
    for (cl_event handle : filledListOf(count, handles, "events"))
      events.push_back(events.empty() ? unwrap<Event>(handle)
                                      : unwrapFor<Event>(*events.front(), handle));
    for (const std::shared_ptr<Event> &event : events)
      event->wait();
    for (std::size_t index = 0; index < events.size(); ++index)
      require(events[index]->status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              "event {} of the list has failed with {}", index, events[index]->status());
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int stage,
                          void(CL_CALLBACK *callback)(cl_event, cl_int, void *), void *data) {
  return entry([&] {
    const auto event = unwrap<Event>(handle);
    require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
    require(stage >= CL_COMPLETE && stage <= CL_SUBMITTED, CL_INVALID_VALUE,
            "{} is none of CL_SUBMITTED, CL_RUNNING and CL_COMPLETE", stage);
    event->callAt(stage, [=](cl_int status) { callback(handle, status, data); });
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info query, size_t room, void *value,
                      size_t *size) {
  return entry([&] {
    const auto event = unwrap<Event>(handle);
    const Answer answer(room, value, size);
    switch (query) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer.value<cl_command_queue>(event->queue ? event->queue->handle() : nullptr);
    case CL_EVENT_CONTEXT:
      return answer.value<cl_context>(event->context->handle());
    case CL_EVENT_COMMAND_TYPE:
      return answer.value<cl_command_type>(event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: {
      const cl_int status = event->status();
      announceStatus(status);
      return answer.value<cl_int>(status);
    }
    case CL_EVENT_REFERENCE_COUNT:
      return answer.value<cl_uint>(event->references());
    default:
      Answer::unknown(query);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info query, size_t room, void *value,
                               size_t *size) {
  return entry([&] {
    const auto event = unwrap<Event>(handle);
    require(event->queued.has_value(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not of a queue with CL_QUEUE_PROFILING_ENABLE");
    require(event->status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
            "the command is not complete");
    const Answer answer(room, value, size);
    switch (query) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
      return answer.value<cl_ulong>(nanosecondsOf(*event->queued));
    case CL_PROFILING_COMMAND_START:
      return answer.value<cl_ulong>(nanosecondsOf(event->batch->start()->time()));
    case CL_PROFILING_COMMAND_END:
      return answer.value<cl_ulong>(nanosecondsOf(event->batch->workEndTime()));
    case CL_PROFILING_COMMAND_COMPLETE:
      return answer.value<cl_ulong>(nanosecondsOf(event->batch->time()));
    default:
      Answer::unknown(query);
    }
  });
}

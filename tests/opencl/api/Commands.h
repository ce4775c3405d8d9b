// Small commands and questions for the tests of queues and events.

#pragma once

#include "Harness.h"

#include <future>

namespace harness {

inline cl_int statusOf(cl_event event) {
  return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline cl_int waitFor(cl_event event) { return clWaitForEvents(1, &event); }

inline Queue queueWith(cl_command_queue_properties flags) {
  return create(clCreateCommandQueue, context(), device(), flags);
}

/// Enqueues the setting of a buffer's first int.
inline Event setFirst(cl_command_queue queue, cl_mem buffer, cl_int value,
                      const std::vector<cl_event> &awaited = {}) {
  cl_event event = nullptr;
  check(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, awaited.size(),
                            awaited.empty() ? nullptr : awaited.data(), &event));
  return event;
}

/// What a callback, which may come on any thread, hands to the test.
template <typename Value>
class Mailbox {
public:
  static void put(void *box, Value value) { static_cast<Mailbox *>(box)->promise.set_value(value); }

  [[nodiscard]] bool isFilled() const {
    return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  Value take() {
    if (future.wait_for(std::chrono::minutes(1)) != std::future_status::ready)
      throw std::runtime_error("the callback did not come");
    return future.get();
  }

private:
  std::promise<Value> promise;
  std::future<Value> future = promise.get_future();
};

} // namespace harness

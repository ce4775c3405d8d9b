#include "api/opencl/Event.h"

#include "api/opencl/ErrorEvents.h"
#include "api/opencl/Queue.h"

namespace heddle::opencl::api {

Event::Event(const std::shared_ptr<Queue> &queue, cl_command_type type,
             std::shared_ptr<Submission> command, std::optional<Time> queued)
    : ObjectOf(queue->context), queue(queue), type(type), batch(command->batch), queued(queued),
      command(std::move(command)) {}

Event::~Event() {
  if (command)
    command->hasEvent = false;
}

void Event::wait() {
  batch->wait();
  if (!command)
    return;
  command->retire();
  queue->backlog.retire();
}

cl_int Event::status() const {
  if (!batch->isReached())
    return batch->start()->isReached() ? CL_RUNNING : CL_SUBMITTED;
  if (gate != nullptr)
    return userStatus;
  command->isOutcomeKnown = true;
  if (command->hasFault())
    command->retire(); // The context's callback has the cause by now.
  if (batch->outcome() == device::Status::Abandoned)
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return batch->outcome() == device::Status::Success ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

void Event::setUserStatus(cl_int status) {
  require(gate != nullptr, CL_INVALID_EVENT, "the event is a command's, and not a user's");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "{} is neither CL_COMPLETE nor an error",
          status);
  cl_int unset = CL_SUBMITTED;
  require(userStatus.compare_exchange_strong(unset, status), CL_INVALID_OPERATION,
          "the event's status has been set already");
  gate->open(status == CL_COMPLETE ? device::Status::Success : device::Status::Abandoned);
}

void Event::callAt(cl_int stage, std::function<void(cl_int)> function) {
  // The handle stays valid until the call.
  auto call = [this, owner = shared_from_this(), stage, function = std::move(function)] {
    const cl_int now = status();
    announceStatus(now);
    function(now < CL_COMPLETE ? now : stage);
  };
  if (stage == CL_SUBMITTED)
    callAfter({}, std::move(call));
  else
    callAfter(std::array{stage == CL_RUNNING ? batch->start() : batch}, std::move(call));
}

} // namespace heddle::opencl::api

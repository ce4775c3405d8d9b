// An event: a command's batch on the device, or a user's gate.

#pragma once

#include "api/opencl/Submission.h"

#include <atomic>

namespace heddle::opencl::api {

class Event final : public ObjectOf<cl_event, CL_INVALID_EVENT> {
public:
  static constexpr const char *noun = "an event";
  using Time = std::chrono::steady_clock::time_point;

  /// Of a command.
  Event(const std::shared_ptr<Queue> &queue, cl_command_type type,
        std::shared_ptr<Submission> command, std::optional<Time> queued);
  /// A user's.
  Event(std::shared_ptr<Context> context, const std::shared_ptr<device::Gate> &gate)
      : ObjectOf(std::move(context)), type(CL_COMMAND_USER), batch(gate), gate(gate.get()) {}
  ~Event() override;

  void wait();

  /// CL_COMPLETE and its kin, or an error. The program is taken to have seen it.
  [[nodiscard]] cl_int status() const;
  void setUserStatus(cl_int status);
  /// Calls `function` on a thread of the device's, once the event has come as far as `stage`.
  void callAt(cl_int stage, std::function<void(cl_int status)> function);

  const std::shared_ptr<Queue> queue; ///< Null for a user's.
  const cl_command_type type;
  const std::shared_ptr<device::Batch> batch;
  const std::optional<Time> queued; ///< Only if its queue profiles.

private:
  const std::shared_ptr<Submission> command;
  device::Gate *const gate = nullptr;
  std::atomic<cl_int> userStatus = CL_SUBMITTED;
};

} // namespace heddle::opencl::api

// A command-queue. Each command goes to the device at once, as a batch, so there is nothing to
// flush. In order, they share one of the device's queues; out of order, each chain has its own.

#pragma once

#include "api/opencl/Event.h"

#include <deque>

namespace heddle::opencl::api {

/// The last three arguments of every clEnqueue.
struct Events {
  cl_uint count = 0;
  const cl_event *awaited = nullptr;
  cl_event *result = nullptr;
};

struct Command {
  cl_command_type type;
  std::vector<device::Work> work{};
  /// What must live until the command has ended.
  std::vector<std::shared_ptr<const void>> holds{};
  bool blocks = false;
};

class Queue final : public ObjectOf<cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
  static constexpr const char *noun = "a command-queue";

  Queue(std::shared_ptr<Context> context, cl_device_id deviceHandle,
        cl_command_queue_properties flags, PropertyList properties);
  ~Queue() override;

  void enqueue(Command command, const Events &events);
  /// Refuses once if a command has failed that had no event to tell of it.
  void finish();

  /// Lets go of what the commands that have ended hold, and reports their faults.
  void retire();
  /// The same, once those that it has now have ended.
  void retireLater();

  [[nodiscard]] cl_command_queue_properties flags() const { return ownFlags; }
  /// Holds for the commands after those that it has now.
  void setFlags(cl_command_queue_properties flags);
  [[nodiscard]] bool isOnDevice() const { return (ownFlags & CL_QUEUE_ON_DEVICE) != 0; }
  // Of a queue on the device.
  [[nodiscard]] std::uint64_t valueForKernels() const {
    return reinterpret_cast<std::uintptr_t>(this);
  }
  [[nodiscard]] std::size_t deviceBytes() const {
    return properties.valueOr(CL_QUEUE_SIZE, limits::deviceQueueBytes);
  }

  _cl_device_id *const deviceHandle;
  const PropertyList properties;

private:
  struct Pending {
    std::shared_ptr<device::Batch> batch;
    std::vector<std::shared_ptr<const void>> holds;
    bool hasEvent;
  };

  [[nodiscard]] bool isOutOfOrder() const {
    return (ownFlags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  }
  /// Makes `lane` the queue for a command that comes out of order. These need `mutex` held.
  void chooseLane(cl_command_type type, std::span<const std::shared_ptr<device::Batch>> needed);
  /// When these are reached, so are all its commands.
  [[nodiscard]] std::vector<std::shared_ptr<device::Event>> ends() const;
  void reportFailure();

  std::atomic<cl_command_queue_properties> ownFlags;
  std::atomic<device::Status> unreported = device::Status::Success;

  std::mutex mutex;
  std::shared_ptr<device::Queue> lane; ///< That of the latest command.
  std::shared_ptr<device::Batch> latest;
  std::shared_ptr<device::Batch> barrier;
  std::deque<Pending> pending;
};

/// Refuses a queue that is on the device.
[[nodiscard]] std::shared_ptr<Queue> hostQueue(cl_command_queue handle);

} // namespace heddle::opencl::api

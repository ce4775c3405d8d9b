// A command that is on the device: what it keeps alive, and who knows how it ended.

#pragma once

#include "api/opencl/Context.h"

#include <atomic>

namespace heddle::opencl::api {

class Submission {
public:
  Submission(std::shared_ptr<Context> context, std::shared_ptr<device::Batch> batch,
             std::vector<std::shared_ptr<const void>> holds)
      : batch(std::move(batch)), context(std::move(context)), holds(std::move(holds)) {}

  /// Lets go of what it holds, and tells the context of a fault. Call it once the batch is reached,
  /// with no lock held: destructors and callbacks may call OpenCL. Only the first call counts.
  void retire();
  /// Whether it has failed by its own doing.
  [[nodiscard]] bool hasFault() const;

  const std::shared_ptr<device::Batch> batch;
  std::atomic<bool> hasEvent = false;
  std::atomic<bool> isOutcomeKnown = false; ///< To the program.

private:
  std::atomic<bool> isRetired = false;
  std::shared_ptr<Context> context;
  std::vector<std::shared_ptr<const void>> holds;
};

/// Calls `function` on a thread of the device's, once `events` are reached. It waits for no other
/// call.
void callAfter(std::span<const std::shared_ptr<device::Event>> events,
               std::function<void()> function);

} // namespace heddle::opencl::api

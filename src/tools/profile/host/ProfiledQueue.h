// A queue that has its launches counted, counts its copies, and puts both on the timeline.

#pragma once

#include "device/Device.h"
#include "tools/profile/host/Profiler.h"

namespace heddle::profile {

class ProfiledDevice;
class ProfiledDraw;

class ProfiledQueue final : public device::Queue {
public:
  ProfiledQueue(ProfiledDevice &device, std::shared_ptr<device::Queue> inner,
                std::shared_ptr<Timeline::Stream> stream);

  void launch(const device::Launch &launch) override;
  void copy(const device::Copy &copy) override;
  void fill(const device::Fill &fill) override;
  void compute(const device::Routine &routine) override;
  void call(std::function<void(device::Status)> function) override;
  void await(const void *word, std::function<void(device::Status)> function) override {
    inner->await(word, std::move(function));
  }
  void repeat(std::function<std::shared_ptr<device::Event>()> step) override {
    inner->repeat(std::move(step));
  }
  std::shared_ptr<device::Batch>
  submit(std::span<const device::Work> work,
         std::span<const std::shared_ptr<device::Batch>> needed) override;
  std::shared_ptr<device::Event> signal() override { return inner->signal(); }
  void waitFor(const device::Event &event) override { inner->waitFor(event); }
  void waitFor(const Queue &other) override {
    inner->waitFor(*static_cast<const ProfiledQueue &>(other).inner);
  }
  bool isIdle() const override { return inner->isIdle(); }
  void finish() override;

  ProfiledDevice &device;
  std::shared_ptr<Timeline::Stream> stream;  ///< It is set before the first command.
  std::optional<device::Movement> announced; ///< What the next batch stands for.

private:
  friend ProfiledDraw;
  struct Command;

  /// Null without a trace.
  [[nodiscard]] std::shared_ptr<const int> ownRow();

  [[nodiscard]] Command describe(const device::Launch &launch) const;
  [[nodiscard]] Command describe(const device::Copy &copy) const;
  [[nodiscard]] static Command describe(const device::Fill &fill);
  [[nodiscard]] static Command describe(const device::Routine &routine);
  [[nodiscard]] static Command describe(const std::function<void()> &function);
  [[nodiscard]] static Command describe(device::Movement movement, bool isPageable = false);

  /// Has `enqueue` add the command to the inner queue, and counts it unless that fails.
  void perform(Command command, const std::function<void(const Command &)> &enqueue);
  /// As `perform`, for a command that is not in a batch.
  void performAlone(Command command, const std::function<void(const Command &)> &enqueue);
  [[nodiscard]] device::Launch counting(const device::Launch &launch, const Command &command);

  Profiler &profiler;
  const std::shared_ptr<device::Queue> inner;
  std::once_flag rowTaken;
  std::shared_ptr<const int> row;
  ProfiledDraw *draw = nullptr; ///< The one whose commands it is being given.
};

[[nodiscard]] Activity activityOf(device::Movement movement);

/// Calls `wait`, and shows it on this thread's row unless it was over at once.
void traceWait(Timeline *timeline, const std::function<void()> &wait);

} // namespace heddle::profile

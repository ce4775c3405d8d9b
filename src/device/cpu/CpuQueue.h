// The CPU device's queues: they check each request, and hand it to the scheduler as a command.

#pragma once

#include "device/cpu/CpuDevice.h"

namespace heddle::device::cpu {

class LaunchTree;

class CpuDevice::CpuQueue final : public Queue {
public:
  explicit CpuQueue(CpuDevice &device) : device(device) {}

  void launch(const Launch &launch) override;
  void copy(const Copy &copy) override;
  void fill(const Fill &fill) override;
  void compute(const Routine &routine) override;
  void call(std::function<void(Status)> function) override;
  void await(const void *word, std::function<void(Status)> function) override;
  void repeat(std::function<std::shared_ptr<Event>()> step) override;
  std::shared_ptr<Batch> submit(std::span<const Work> work,
                                std::span<const std::shared_ptr<Batch>> needed) override;
  std::shared_ptr<Event> signal() override;
  void waitFor(const Event &event) override;
  void waitFor(const Queue &other) override;
  bool isIdle() const override;
  void finish() override;

private:
  [[nodiscard]] Point end() const { return {timeline, timeline->submitted}; }
  [[nodiscard]] bool hasCommands() const;
  /// Waits if the queue is far behind.
  Point submit(Command command);
  // These check a request. They give null if there is nothing to do.
  [[nodiscard]] std::unique_ptr<Job> jobFor(Health &scope, const Launch &launch) const;
  [[nodiscard]] static std::unique_ptr<Job> jobFor(Health &scope, const Copy &copy);
  [[nodiscard]] static std::unique_ptr<Job> jobFor(Health &scope, const Fill &fill);
  [[nodiscard]] static std::unique_ptr<Job> jobFor(Health &scope, const Routine &routine);
  /// For the grids of a range that may enqueue tasks.
  [[nodiscard]] std::unique_ptr<Job> jobWithTasks(std::span<const Work> grids, Scope &scope) const;
  [[nodiscard]] std::unique_ptr<LaunchTree> treeFor(const Launch &launch,
                                                    const LaunchPlan &plan) const;

  CpuDevice &device;
  const std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>(&device.tenant);
};

} // namespace heddle::device::cpu

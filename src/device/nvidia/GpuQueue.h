// The GPU's queues: they check each request, and issue it at once or leave it with their lane.

#pragma once

#include "device/Queue.h"
#include "device/nvidia/Marker.h"

namespace heddle::device::nvidia {

class NvidiaDevice;

class GpuQueue final : public Queue {
public:
  GpuQueue(NvidiaDevice &device, std::shared_ptr<Lane> lane);
  ~GpuQueue() override { lane->close(); }

  void launch(const Launch &launch) override { add(launch); }
  void copy(const Copy &copy) override;
  void fill(const Fill &fill) override { add(fill); }
  void compute(const Routine &routine) override;
  void call(std::function<void(Status)> function) override;
  void repeat(std::function<std::shared_ptr<Event>()> step) override;
  std::shared_ptr<Batch> submit(std::span<const Work> work,
                                std::span<const std::shared_ptr<Batch>> needed) override;
  std::shared_ptr<Event> signal() override { return std::make_shared<GpuEvent>(mark(), false); }
  void waitFor(const Event &event) override { waitFor(Marker::of(event)); }
  void waitFor(const Queue &other) override;
  bool isIdle() const override { return lane->isIdle(); }
  void finish() override;

private:
  void add(const Work &request);
  /// Holds `issue` back. It is dropped after a fault, and what it throws is one.
  void defer(std::function<void(Lane &)> issue) const;
  [[nodiscard]] std::shared_ptr<Marker> mark() const;
  void waitFor(const std::shared_ptr<Marker> &marker);

  NvidiaDevice &device;
  Gpu &gpu;
  const std::shared_ptr<Lane> lane;
};

} // namespace heddle::device::nvidia

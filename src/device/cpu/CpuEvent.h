// The CPU device's events: points on its timelines.

#pragma once

#include "device/cpu/CpuDevice.h"

namespace heddle::device::cpu {

/// What every kind of event is to a queue.
struct Marker {
  const Point point;

  [[nodiscard]] static const Marker &of(const Event &event) {
    return dynamic_cast<const Marker &>(event);
  }
};

class CpuDevice::CpuEvent final : public Event, public Marker {
public:
  /// Its calls fail with the fault of `health`, if that is given.
  CpuEvent(CpuDevice &device, const Health *health, Point point, Timestamp timestamp)
      : Marker{std::move(point)}, device(device), health(health), timestamp(std::move(timestamp)) {}

  bool isReached() const override;
  void wait() override;
  std::chrono::steady_clock::time_point time() const override;

private:
  CpuDevice &device;
  const Health *const health;
  const Timestamp timestamp;
};

/// A queue's batch is a gate that is not the host's to open.
class CpuDevice::CpuBatch final : public Gate, public Marker {
public:
  explicit CpuBatch(CpuDevice &device);
  CpuBatch(CpuDevice &device, std::shared_ptr<Scope> scope, std::uint64_t startCount,
           Scheduler::Receipt receipt);
  ~CpuBatch() override;

  bool isReached() const override { return device.isReached(point); }
  void wait() override;
  void keepPace() override;
  std::chrono::steady_clock::time_point time() const override;
  std::shared_ptr<Event> start() const override;
  Status outcome() const override { return scope->health.fault(); }
  std::chrono::steady_clock::time_point workEndTime() const override;
  void open(Status outcome) override;

  const std::shared_ptr<Scope> scope;

private:
  CpuDevice &device;
  const std::uint64_t startCount;
  const std::uint64_t pace = 0;
  std::atomic<bool> isClosed;
};

} // namespace heddle::device::cpu

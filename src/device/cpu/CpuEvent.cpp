#include "device/cpu/CpuEvent.h"

namespace heddle::device::cpu {

using Clock = std::chrono::steady_clock;

bool CpuDevice::CpuEvent::isReached() const {
  const bool reached = device.isReached(point);
  if (health != nullptr)
    health->check();
  return reached;
}

void CpuDevice::CpuEvent::wait() {
  device.wait(point);
  if (health != nullptr)
    health->check();
}

Clock::time_point CpuDevice::CpuEvent::time() const {
  if (!isReached())
    throw Failure(Status::InvalidValue);
  return *timestamp;
}

CpuDevice::CpuBatch::CpuBatch(CpuDevice &device)
    : Marker{device.scheduler.closeGate()}, scope(std::make_shared<Scope>()), device(device),
      startCount(point.count), isClosed(true) {}

CpuDevice::CpuBatch::CpuBatch(CpuDevice &device, std::shared_ptr<Scope> scope,
                              std::uint64_t startCount, Scheduler::Receipt receipt)
    : Marker{std::move(receipt.end)}, scope(std::move(scope)), device(device),
      startCount(startCount), pace(receipt.pace), isClosed(false) {}

CpuDevice::CpuBatch::~CpuBatch() {
  if (!device.health.isForked())
    open(Status::Abandoned);
}

void CpuDevice::CpuBatch::wait() {
  device.health.checkProcess();
  device.scheduler.waitAnywhere(point);
  device.output.flush();
}

void CpuDevice::CpuBatch::keepPace() {
  if (pace != 0)
    device.wait({point.timeline, pace});
}

Clock::time_point CpuDevice::CpuBatch::time() const {
  if (!isReached())
    throw Failure(Status::InvalidValue);
  return scope->end;
}

Clock::time_point CpuDevice::CpuBatch::workEndTime() const {
  const Clock::time_point end = time();
  return scope->workEnd != Clock::time_point() ? scope->workEnd : end;
}

std::shared_ptr<Event> CpuDevice::CpuBatch::start() const {
  return std::make_shared<CpuEvent>(device, nullptr, Point{point.timeline, startCount},
                                    Timestamp(scope, &scope->start));
}

void CpuDevice::CpuBatch::open(Status outcome) {
  device.health.checkProcess();
  if (!isClosed.exchange(false))
    return;
  scope->health.raise(outcome);
  scope->start = scope->end = Clock::now();
  device.scheduler.openGate(point);
}

} // namespace heddle::device::cpu

#include "device/nvidia/Marker.h"

namespace heddle::device::nvidia {

const std::shared_ptr<Marker> &Marker::of(const Event &event) {
  return dynamic_cast<const Marked &>(event).end;
}

void Marker::record(Lane &lane, Status outcome) noexcept {
  const Status fault = gpu.contain([&] { event = gpu.record(lane.stream()); });
  settle(outcome != Status::Success ? outcome : fault);
}

void Marker::settle(Status outcome) noexcept {
  status = outcome;
  epoch = gpu.epoch();
  when = Clock::now();
  const std::scoped_lock lock(gpu.mutex);
  hasSettled = true;
  gpu.progress.notify_all();
}

void Marker::awaitSettling() {
  gpu.health.checkProcess();
  if (isSettled())
    return;
  std::unique_lock lock(gpu.mutex);
  gpu.await(lock, [&] { return isSettled(); });
}

void Marker::holdUp(Lane &lane) {
  awaitSettling();
  if (event && !hasEnded && gpu.lasts(epoch))
    gpu.call(&Driver::cuStreamWaitEvent, lane.stream(), event.get(), 0);
}

bool Marker::ask(CUresult (*Driver::*question)(CUevent)) {
  if (hasEnded || !event || !gpu.lasts(epoch))
    return true;
  const CUresult answer = gpu.attempt(question, event.get());
  if (answer == CUDA_ERROR_NOT_READY)
    return false;
  Status none = Status::Success;
  status.compare_exchange_strong(none, gpu.contain([&] { std::ignore = gpu.isReady(answer); }));
  return hasEnded = true;
}

void Marker::wait() {
  awaitSettling();
  ask(&Driver::cuEventSynchronize);
}

Clock::time_point Marker::time() {
  std::call_once(timing, [&] {
    if (event && gpu.lasts(epoch) && gpu.health.fault() == Status::Success)
      when = gpu.timeOf(event);
  });
  return when;
}

bool GpuEvent::isReached() const {
  end->gpu.health.checkProcess();
  const bool reached = end->isReached();
  if (!isOfBatch)
    end->gpu.health.check();
  return reached;
}

void GpuEvent::wait() {
  if (Lane::isOwnThread() && !isReached())
    throw Failure(Status::NotPermitted);
  end->wait();
  if (!isOfBatch)
    end->gpu.health.check();
}

Clock::time_point GpuEvent::time() const {
  if (!isReached())
    throw Failure(Status::InvalidValue);
  return end->time();
}

GpuBatch::GpuBatch(Gpu &gpu) : Marked{std::make_shared<Marker>(gpu)}, first(end), isClosed(true) {
  const std::scoped_lock lock(gpu.mutex);
  ++gpu.closedGates;
}

GpuBatch::~GpuBatch() {
  if (!end->gpu.health.isForked())
    open(Status::Abandoned);
}

void GpuBatch::keepPace() {
  if (const std::shared_ptr<Lane> own = lane.lock())
    own->keepPace();
}

void GpuBatch::open(Status outcome) {
  end->gpu.health.checkProcess();
  if (!isClosed.exchange(false))
    return;
  end->settle(outcome);
  const std::scoped_lock lock(end->gpu.mutex);
  --end->gpu.closedGates;
}

} // namespace heddle::device::nvidia

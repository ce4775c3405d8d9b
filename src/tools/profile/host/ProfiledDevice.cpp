#include "tools/profile/host/ProfiledDevice.h"

#include "tools/profile/host/ProfiledDraw.h"

#include <cstring>
#include <unistd.h>

namespace heddle::profile {

ProfiledDevice::ProfiledDevice(std::vector<device::Device *> peers, std::size_t index,
                               Profiler &profiler)
    : profiler(profiler), label(peers.size() > 1 ? fmt::format("device {}: ", index) : ""),
      otherWork(
          profiler.timeline() != nullptr
              ? profiler.timeline()->addStream(label + "other work", /*isNumbered=*/false, this)
              : nullptr),
      peers(std::move(peers)), inner(*this->peers.at(index)) {}

std::shared_ptr<device::Queue> ProfiledDevice::createQueue() {
  return std::make_shared<ProfiledQueue>(*this, inner.createQueue(), otherWork);
}

void ProfiledDevice::finish() {
  traceWait(profiler.timeline(), [&] { inner.finish(); });
}

void ProfiledDevice::requireOwnProcess() const {
  if (inner.fault() == device::Status::Forked)
    throw device::Failure(device::Status::Forked);
}

std::optional<device::Allocation> ProfiledDevice::findAnywhere(const void *address) const {
  for (device::Device *peer : peers)
    if (const std::optional found = peer->memory().find(address))
      return found;
  return std::nullopt;
}

void ProfiledDevice::inspectArguments(const device::Launch &launch) {
  if (const std::scoped_lock held(mutex);
      !inspected.insert(launch.kernel->description().name).second)
    return;
  for (std::size_t at = 0; at + sizeof(void *) <= launch.arguments.size(); at += sizeof(void *)) {
    const void *address = nullptr;
    std::memcpy(static_cast<void *>(&address), &launch.arguments[at], sizeof address);
    if (const auto place = findAnywhere(address);
        place && place->kind == device::MemoryKind::Managed)
      return profiler.count(&Run::limits, "kernels use managed or shared virtual memory, whose "
                                          "migration is not among the copies");
  }
}

void Listener::queueServes(device::Queue &queue, Owner owner, const void *handle) {
  constexpr std::array nouns{"default stream", "stream", "command-queue"};
  auto &served = static_cast<ProfiledQueue &>(queue);
  if (Timeline *timeline = profiler.timeline())
    served.stream =
        timeline->addStream(served.device.label + nouns.at(static_cast<std::size_t>(owner)),
                            owner != Owner::DefaultStream, handle);
}

void Listener::queueJoins(device::Queue &queue, const device::Queue &other) {
  static_cast<ProfiledQueue &>(queue).stream = static_cast<const ProfiledQueue &>(other).stream;
}

void Listener::nextBatchMoves(device::Queue &queue, device::Movement movement) {
  static_cast<ProfiledQueue &>(queue).announced = movement;
}

void Listener::hostMoved(device::Movement movement) {
  profiler.addCopy(movement, /*isPageable=*/false);
  if (Timeline *timeline = profiler.timeline())
    timeline->mark(gettid(), activityOf(movement));
}

std::unique_ptr<device::DrawObserver> Listener::drawBegins(device::Queue &queue,
                                                           const device::DrawDescription &draw) {
  return std::make_unique<ProfiledDraw>(static_cast<ProfiledQueue &>(queue), draw);
}

} // namespace heddle::profile

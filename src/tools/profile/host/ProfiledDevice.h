// The device as a profiled program sees it: only its queues differ from the real one's.

#pragma once

#include "device/Device.h"
#include "tools/profile/host/Profiler.h"

namespace heddle::profile {

/// It is never destroyed.
class ProfiledDevice final : public device::Device {
public:
  /// It stands around one of `peers`.
  ProfiledDevice(std::vector<device::Device *> peers, std::size_t index, Profiler &profiler);

  const device::Properties &properties() const override { return inner.properties(); }
  device::Memory &memory() override { return inner.memory(); }
  device::VirtualMemory &virtualMemory() override { return inner.virtualMemory(); }
  device::SharedName share(const void *address) override { return inner.share(address); }
  std::shared_ptr<device::LoadedModule>
  load(Module module, std::span<const device::HostVariable> hostVariables) override {
    return inner.load(std::move(module), hostVariables);
  }
  void validate(const device::Launch &launch) const override { inner.validate(launch); }
  /// The code that it would compile has no probes, and would seldom run.
  void prepare(const device::Launch &launch) override { validate(launch); }
  std::shared_ptr<device::Queue> createQueue() override;
  std::shared_ptr<device::Gate> createGate() override { return inner.createGate(); }
  void finish() override;
  std::size_t limit(device::Limit limit) const override { return inner.limit(limit); }
  void setLimit(device::Limit limit, std::size_t value) override { inner.setLimit(limit, value); }
  device::Status fault() const noexcept override { return inner.fault(); }
  void reset() override { inner.reset(); }

  /// Fails in the child of a fork, where a thread of the parent's may have left a lock held.
  void requireOwnProcess() const;
  /// As Memory::find, on any of the peers.
  [[nodiscard]] std::optional<device::Allocation> findAnywhere(const void *address) const;
  /// Notes a kernel that is given memory which a GPU would reach with no copy that we could count.
  void inspectArguments(const device::Launch &launch);

  Profiler &profiler;
  /// Begins the names of its streams, as in "device 1: ". Empty if it has no peer.
  const std::string label;
  /// Stands for the queues that serve no stream, such as a graph's branches. Null without a trace.
  const std::shared_ptr<Timeline::Stream> otherWork;

private:
  const std::vector<device::Device *> peers;
  device::Device &inner;
  std::mutex mutex;
  std::set<std::string> inspected;
};

/// Hears the APIs, whose queues are all a ProfiledDevice's.
class Listener final : public device::ActivityListener {
public:
  explicit Listener(Profiler &profiler) : profiler(profiler) {}

  void queueServes(device::Queue &queue, Owner owner, const void *handle) override;
  void queueJoins(device::Queue &queue, const device::Queue &other) override;
  void nextBatchMoves(device::Queue &queue, device::Movement movement) override;
  void hostMoved(device::Movement movement) override;
  std::unique_ptr<device::DrawObserver> drawBegins(device::Queue &queue,
                                                   const device::DrawDescription &draw) override;

private:
  Profiler &profiler;
};

} // namespace heddle::profile

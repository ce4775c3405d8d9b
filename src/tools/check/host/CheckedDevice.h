// The device as a checked program sees it.

#pragma once

#include "tools/check/host/CheckedQueue.h"
#include "tools/check/host/CheckedVirtualMemory.h"

namespace heddle::check {

/// It is never destroyed.
class CheckedDevice final : public device::Device, device::Witness {
public:
  /// Puts one around each of `peers`.
  static void wrap(std::span<device::Device *> peers, device::Api api);
  /// Those of this process.
  [[nodiscard]] static std::vector<CheckedDevice *> all();

  const device::Properties &properties() const override { return ownProperties; }
  device::Memory &memory() override { return ownMemory; }
  device::VirtualMemory &virtualMemory() override { return ownVirtualMemory; }
  device::Witness *witness() override { return ownMemory.isForked() ? nullptr : this; }
  device::SharedName share(const void *address) override { return ownMemory.share(address); }
  std::shared_ptr<device::LoadedModule>
  load(Module module, std::span<const device::HostVariable> hostVariables) override;
  void validate(const device::Launch &launch) const override { inner.validate(launch); }
  /// The code that it would compile has no probes, and would never run.
  void prepare(const device::Launch &launch) override { inner.validate(launch); }
  std::shared_ptr<device::Queue> createQueue() override;
  std::shared_ptr<device::Gate> createGate() override;
  void finish() override;
  std::size_t limit(device::Limit limit) const override { return inner.limit(limit); }
  void setLimit(device::Limit limit, std::size_t value) override { inner.setLimit(limit, value); }
  device::Status fault() const noexcept override { return inner.fault(); }
  void reset() override;

  /// For the process's exit, once the program can free nothing more.
  void conclude();

  // Peers share these.
  ObjectTable &objects;
  Commands &commands;

private:
  struct Group;

  CheckedDevice(device::Device &inner, Group &group, bool hasPeers);

  void allocateIn(device::Queue &queue, std::span<std::byte> bytes) override;
  void freeIn(device::Queue *queue, const void *address) override;
  void disown(const void *address) override;
  void abandon(const void *address) override;
  void makeOpaque(const void *address) override;
  void refuseFree(const void *address) override;
  void refuseRange(const void *start, std::size_t offset, std::size_t bytes,
                   std::size_t room) override;
  void setPeerAccess(device::DeviceSet peers) override { station.peerAccess = peers; }
  void govern(std::span<std::byte> bytes, std::shared_ptr<const device::Grant> grant) override {
    objects.territories.govern(bytes, std::move(grant));
  }
  void startAfresh(device::Queue &queue) override;

  /// That of the peer whose object holds `address`.
  [[nodiscard]] CheckedMemory &memoryAt(const void *address) const;
  /// Calls `wait`, which returns once the device's commands have ended.
  void awaitAll(const std::function<void()> &wait);
  /// What a reset would release. After a fault, a peer's too, a program may be unable to free
  /// them, so there are none.
  [[nodiscard]] std::vector<Leak> leaks() const;

  device::Device &inner;
  Group &group;
  Station station;
  device::Properties ownProperties;
  CheckedMemory ownMemory;
  CheckedVirtualMemory ownVirtualMemory;
  CheckedDevice *previous = nullptr;
};

} // namespace heddle::check

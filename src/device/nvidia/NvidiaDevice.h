// The device that runs kernels on one of NVIDIA's GPUs, through its public driver API.

#pragma once

#include "device/nvidia/GpuModule.h"
#include "device/nvidia/Lane.h"

namespace heddle::device::nvidia {

/// It has to outlive its queues, events and modules.
class NvidiaDevice final : public DiscreteDevice {
public:
  explicit NvidiaDevice(const Driver &driver);

  const Properties &properties() const override { return ownProperties; }
  Memory &memory() override { return ownMemory; }
  VirtualMemory &virtualMemory() override { return ownMemory.virtualMemory; }
  SharedName share(const void *address) override { return ownMemory.share(address); }
  /// Unlike other devices, it compiles the module, and throws Error if it cannot.
  std::shared_ptr<LoadedModule> load(Module module,
                                     std::span<const HostVariable> hostVariables) override;
  void validate(const Launch &launch) const override;
  void prepare(const Launch &launch) override { validate(launch); }
  std::shared_ptr<Queue> createQueue() override;
  std::shared_ptr<Gate> createGate() override;
  void finish() override;
  std::size_t limit(Limit limit) const override;
  void setLimit(Limit limit, std::size_t value) override;
  Status fault() const noexcept override { return gpu.health.status(); }
  /// The context is made anew, so variables may move.
  void reset() override;

  void copyNow(void *destination, const void *source, std::size_t bytes) override;
  std::shared_ptr<std::byte> hold(std::size_t bytes, MemoryKind kind) override;
  Descriptor mirror(const image::Descriptor &descriptor) override;

  /// For the process's exit: lets short commands end, and has what kernels printed written out.
  void settle() noexcept;

  mutable Gpu gpu;
  GpuMemory ownMemory{gpu};

private:
  template <typename Object>
  void note(std::vector<std::weak_ptr<Object>> &list, const std::shared_ptr<Object> &object);
  template <typename Object>
  [[nodiscard]] std::vector<std::shared_ptr<Object>>
  living(const std::vector<std::weak_ptr<Object>> &list);
  void awaitIssue();

  const Properties ownProperties;
  std::mutex listMutex;
  std::vector<std::weak_ptr<Lane>> lanes;
  std::vector<std::weak_ptr<GpuModule>> modules;
  std::map<Limit, std::size_t> firstLimits;
};

} // namespace heddle::device::nvidia

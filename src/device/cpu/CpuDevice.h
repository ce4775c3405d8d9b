// The device that runs kernels on the host's cores.

#pragma once

#include "device/Device.h"
#include "device/cpu/CpuModule.h"
#include "device/cpu/LaunchPlan.h"
#include "device/cpu/Scheduler.h"

#include <shared_mutex>

namespace heddle::device::cpu {

/// It has to outlive its queues, events and modules.
class CpuDevice final : public Device {
public:
  /// Given a `peer`, which has to outlive it, it shares that one's workers and loader.
  CpuDevice(Settings settings, Properties properties, std::unique_ptr<KernelLoader> loader,
            CpuDevice *peer = nullptr);
  /// Waits for every command.
  ~CpuDevice() override;

  const Properties &properties() const override { return ownProperties; }
  Memory &memory() override { return ownMemory; }
  VirtualMemory &virtualMemory() override { return ownMemory.virtualMemory; }
  SharedName share(const void *address) override;
  void validate(const Launch &launch) const override;
  void prepare(const Launch &launch) override { std::ignore = plan(health, launch); }
  std::shared_ptr<LoadedModule> load(Module module,
                                     std::span<const HostVariable> hostVariables) override;
  std::shared_ptr<Queue> createQueue() override;
  std::shared_ptr<Gate> createGate() override;
  void finish() override;
  std::size_t limit(Limit limit) const override;
  void setLimit(Limit limit, std::size_t value) override;
  Status fault() const noexcept override { return health.status(); }
  void reset() override;

  /// For the process's exit: lets short commands end, and writes out what kernels have printed.
  void settle();

private:
  class CpuQueue;
  class CpuEvent;
  class CpuBatch;

  /// What peers share.
  struct Machine {
    /// A debugger's step belongs to one of the host's threads, so a block should stay on its
    /// worker.
    explicit Machine(const Settings &settings) : scheduler(settings.threads, !settings.debug) {}

    /// Keeps copies that bypass the queues from memory that is being moved into a shared file.
    std::shared_mutex sharingMutex;
    Scheduler scheduler;
  };

  static constexpr std::size_t defaultStackLimit = kibibyte;

  /// Validates the launch, and loads its kernel. Its fault will be raised in `scope`.
  [[nodiscard]] LaunchPlan plan(Health &scope, const Launch &launch);
  /// These two leave the device's fault to their callers.
  [[nodiscard]] bool isReached(const Point &point);
  void wait(const Point &point);

  const Settings settings;
  const Properties ownProperties;
  const std::size_t cacheBytes; ///< The CPU's own, whatever the model has.
  const std::shared_ptr<KernelLoader> loader;
  Budget tuningBudget;

  Health health;
  CpuMemory ownMemory;
  Heap heap{ownMemory};
  PrintBuffer output;
  std::atomic<std::size_t> stackLimit = defaultStackLimit;

  std::mutex modulesMutex;
  std::vector<std::weak_ptr<CpuModule>> modules;

  const Tenant tenant{health, output};
  const std::shared_ptr<Machine> machine;
  Scheduler &scheduler = machine->scheduler;
};

} // namespace heddle::device::cpu

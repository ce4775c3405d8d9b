#include "device/cpu/CpuDevice.h"

#include "device/LaunchObserver.h"
#include "device/LaunchRules.h"
#include "device/cpu/CpuEvent.h"
#include "device/cpu/CpuQueue.h"
#include "device/cpu/HostProperties.h"
#include "device/cpu/ModelRules.h"
#include "models/Occupancy.h"

namespace heddle::device::cpu {
namespace {

constexpr std::size_t maxStackLimit = 512 * kibibyte;

/// What a program that sizes its grid by the GPU counts on to run at once.
std::uint64_t residentBlocks(const Properties &gpu, const Launch &launch) {
  if (gpu.model->isHost())
    return 0;
  const auto occupancy = models::occupancyOf(
      *gpu.model, {.threads = std::uint64_t{launch.block[0]} * launch.block[1] * launch.block[2]});
  return gpu.multiprocessors * (occupancy ? occupancy->blocks : 1);
}

} // namespace

CpuDevice::CpuDevice(Settings deviceSettings, Properties properties,
                     std::unique_ptr<KernelLoader> loader, CpuDevice *peer)
    : settings(std::move(deviceSettings)), ownProperties(std::move(properties)),
      cacheBytes(ownProperties.model->isHost() ? ownProperties.cacheBytes
                                               : hostCacheBytes(settings.threads)),
      loader(peer != nullptr ? peer->loader : std::move(loader)),
      ownMemory(health, ownProperties.memoryBytes),
      machine(peer != nullptr ? peer->machine : std::make_shared<Machine>(settings)) {
  output.holdsText = !settings.debug;
  if (peer != nullptr)
    health.shareProcessWith(peer->health);
}

CpuDevice::~CpuDevice() { scheduler.waitForAll(&tenant); }

std::shared_ptr<LoadedModule> CpuDevice::load(Module module,
                                              std::span<const HostVariable> hostVariables) {
  health.checkProcess();
  if (!fitsConstantMemory(*ownProperties.model, module))
    throw Failure(Status::InvalidModule);
  auto loaded = std::make_shared<CpuModule>(std::move(module), hostVariables, ownMemory);
  const std::scoped_lock held(modulesMutex);
  std::erase_if(modules, [](const auto &other) { return other.expired(); });
  modules.push_back(loaded);
  return loaded;
}

std::shared_ptr<Queue> CpuDevice::createQueue() {
  health.claim();
  return std::make_shared<CpuQueue>(*this);
}

std::shared_ptr<Gate> CpuDevice::createGate() {
  health.claim();
  return std::make_shared<CpuBatch>(*this);
}

SharedName CpuDevice::share(const void *address) {
  if (!ownMemory.isShared(address)) {
    const auto move = [&] {
      const std::scoped_lock held(machine->sharingMutex);
      std::ignore = ownMemory.share(address);
    };
    scheduler.whenIdle(move);
  }
  return ownMemory.share(address);
}

void CpuDevice::validate(const Launch &launch) const { requireWithinLimits(launch, ownProperties); }

LaunchPlan CpuDevice::plan(Health &scope, const Launch &launch) {
  validate(launch);
  auto &kernel = static_cast<CpuKernel &>(*launch.kernel);
  CpuModule &module = kernel.module();
  if (!ownProperties.model->isHost())
    kernel.requireFeatures(*ownProperties.model, settings);

  std::shared_ptr<GridObserver> observer =
      launch.observer ? launch.observer->observe(launch) : nullptr;
  const CpuKernel::Code code = kernel.codeFor(
      launch, observer ? observer->probes() : probe::Selection{}, *loader, settings, tuningBudget);

  auto bindings = module.bindings();
  auto gridBarrier = launch.cooperative ? module.makeGridBarrier(*bindings) : nullptr;
  abi::BlockContext context{};
  context.variables = gridBarrier ? gridBarrier->variables.data() : bindings->variables.data();
  context.constants = module.constants().data();
  context.constantBytes = module.constants().size();
  context.gridSize = launch.grid;
  context.blockSize = launch.block;
  context.dynamicSharedBytes = launch.dynamicSharedBytes;
  context.workerCount = settings.threads;
  context.range = launch.range.value_or(abi::Range{});
  return {.health = scope,
          .heap = heap,
          .output = output,
          .memory = ownMemory,
          .cacheBytes = cacheBytes,
          .residentBlocks = residentBlocks(ownProperties, launch),
          .module = module.shared_from_this(),
          .bindings = std::move(bindings),
          .kernelName = kernel.description().name,
          .image = code.image,
          .tuner = code.tuner,
          .context = context,
          .arguments = {launch.arguments.begin(), launch.arguments.end()},
          .stackLimit = stackLimit,
          .seed = settings.seed,
          .gridBarrier = std::move(gridBarrier),
          .observer = std::move(observer)};
}

bool CpuDevice::isReached(const Point &point) {
  health.checkProcess();
  const bool reached = scheduler.hasReached(point);
  if (reached)
    output.flush();
  return reached;
}

void CpuDevice::wait(const Point &point) {
  health.checkProcess();
  scheduler.wait(point);
  output.flush();
}

void CpuDevice::finish() {
  health.checkProcess();
  scheduler.waitForAll(&tenant);
  output.flush();
  health.check();
}

void CpuDevice::settle() {
  if (health.isForked())
    return;
  tuningBudget.close();
  scheduler.waitForAllAtExit();
  output.flush();
}

std::size_t CpuDevice::limit(Limit limit) const {
  health.checkProcess();
  switch (limit) {
  case Limit::StackBytes:
    return stackLimit;
  case Limit::HeapBytes:
    return heap.capacity();
  case Limit::PrintBytes:
    return output.capacity;
  }
  throw Failure(Status::InvalidValue);
}

void CpuDevice::setLimit(Limit limit, std::size_t value) {
  health.checkProcess();
  switch (limit) {
  case Limit::StackBytes:
    if (value > maxStackLimit)
      throw Failure(Status::InvalidValue);
    stackLimit = value;
    return;
  case Limit::HeapBytes:
    heap.setCapacity(value);
    return;
  case Limit::PrintBytes:
    if (value > ownProperties.memoryBytes)
      throw Failure(Status::OutOfMemory);
    output.capacity = value;
    return;
  }
  throw Failure(Status::InvalidValue);
}

void CpuDevice::reset() {
  health.checkProcess();
  scheduler.waitForAll(&tenant);
  output.flush();

  heap.reset();
  ownMemory.reset();
  output.capacity = PrintBuffer::defaultCapacity;
  stackLimit = defaultStackLimit;
  {
    const std::scoped_lock held(modulesMutex);
    for (const std::weak_ptr<CpuModule> &entry : modules)
      if (const std::shared_ptr<CpuModule> module = entry.lock())
        module->initialise();
  }
  health.clear();
}

} // namespace heddle::device::cpu

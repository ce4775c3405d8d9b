// Counts one grid of a launch.

#include "models/Occupancy.h"
#include "support/Rounding.h"
#include "tools/profile/KernelCounts.h"
#include "tools/profile/kernel/Bill.h"
#include "tools/profile/kernel/BlockCount.h"

#include <algorithm>

namespace heddle::profile {
namespace {

std::uint64_t productOf(const device::Shape &shape) {
  return std::uint64_t{shape[0]} * shape[1] * shape[2];
}

/// Here a block's warps run one after another, and on a GPU at once. So that one warp still finds
/// what the last has read, each has the whole cache's room.
std::size_t cacheLinesOf(const models::Model &gpu, const BlockResources &block) {
  constexpr std::uint64_t most = 1 << 16;
  const std::uint64_t bytes =
      std::max(gpu.caches.l1Bytes.value_or(0), gpu.caches.textureBytes.value_or(0));
  const std::uint64_t warps = (productOf(block.threads) + abi::warpSize - 1) / abi::warpSize;
  const std::uint64_t lines = bytes / (gpu.access.sectorBytes * sectorsPerLine);
  return std::min(std::min(lines, most) * warps, most);
}

/// A part is at least the blocks that the GPU runs at once.
std::uint64_t blocksPerPartOf(const models::Model &gpu, const BlockResources &block,
                              std::uint64_t blocks) {
  const auto occupancy =
      models::occupancyOf(gpu, {productOf(block.threads), block.registers, block.sharedBytes});
  const std::uint64_t atOnce =
      (occupancy ? occupancy->blocks : 1) * gpu.units.multiprocessors.value_or(1);
  return std::max(atOnce, (blocks + Footprint::parts - 1) / Footprint::parts);
}

class GridCount final : public device::GridObserver {
public:
  GridCount(std::shared_ptr<const LaunchSetting> launchSetting, const device::Launch &launch,
            bool isChild)
      : setting(std::move(launchSetting)), symbol(launch.kernel->description().name),
        blocks(productOf(launch.grid)),
        isLaunch(!launch.range || launch.range->firstBlock == std::array<std::uint64_t, 3>{}),
        resources{launch.block,
                  launch.kernel->description().staticSharedBytes + launch.dynamicSharedBytes} {
    result.isChild = isChild;
    setting->progress.blocks += blocks;
  }

  ~GridCount() override {
    if (!counts.empty())
      report();
    // Only now, since the end of the process waits for this.
    setting->progress.blocksDone -= blocksDone;
    setting->progress.blocks -= blocks;
  }

  std::shared_ptr<GridObserver> observe(const device::Launch &launch) override {
    return std::make_shared<GridCount>(setting, launch, true);
  }

  probe::Selection probes() const override {
    unsigned wordBytes = 4;
    for (const models::Model *gpu : setting->models)
      wordBytes = std::max(wordBytes, gpu->access.bankBytes);
    return {.countedWordBytes = static_cast<std::uint8_t>(wordBytes)};
  }

  std::unique_ptr<device::BlockObserver> attach(const abi::KernelImage &image,
                                                const abi::BlockContext &context) override {
    const std::scoped_lock held(mutex);
    if (meterings.empty())
      begin(image);
    if (idle.empty())
      idle.push_back(&counts.emplace_back(meterings, isByThread));
    BlockCount *count = idle.back();
    idle.pop_back();
    const auto onDone = [this](std::uint64_t done) {
      blocksDone += done;
      setting->progress.blocksDone += done;
    };
    return count->attach(context, onDone, [this, count] {
      const std::scoped_lock heldAgain(mutex);
      idle.push_back(count);
      result.end = std::chrono::steady_clock::now();
    });
  }

private:
  void report() {
    for (std::size_t gpu = 0; gpu < meterings.size(); ++gpu) {
      std::vector<const Meter *> meters;
      meters.reserve(counts.size());
      for (BlockCount &count : counts)
        meters.push_back(&count.settle()[gpu]);
      KernelProfile &kernel = result.counts.emplace_back(bill(meterings[gpu], meters));
      kernel.symbol = symbol;
      kernel.stage = setting->stage;
      if (kernel.stage.empty())
        kernel.launches[resources] = {isLaunch ? 1U : 0U, blocks};
      else
        addDraw(kernel, meterings[gpu].gpu);
      kernel.isRegrouped = isByThread;
    }
    setting->onEnd(std::move(result));
  }

  /// A GPU spreads a shader's warps over all its multiprocessors, as it would blocks of a few.
  void addDraw(KernelProfile &kernel, const models::Model &gpu) const {
    constexpr std::uint32_t warpsInBlock = 2;
    BlockResources block = resources;
    block.threads = {warpsInBlock * gpu.access.warpLanes, 1, 1};
    kernel.launches[block] = {setting->continuesDraw ? 0U : 1U,
                              divideUp(kernel.warps, warpsInBlock)};
  }

  void begin(const abi::KernelImage &image) {
    result.start = std::chrono::steady_clock::now();
    isByThread = image.unit == abi::Unit::Thread;
    result.sources = &SiteMap::of(image).sources;
    resources.registers = image.probes.registers;
    resources.localBytes = image.probes.localBytes;
    const std::uint64_t blocksPerTried = std::clamp<std::uint64_t>(blocks / 32, 1, 16);
    // A kernel that polls may have thousands of resident blocks, each with tables of its own.
    const std::size_t patterns = image.polls != 0 ? 64 : 2048;
    for (const models::Model *gpu : setting->models)
      meterings.emplace_back(*gpu, SiteMap::of(image), cacheLinesOf(*gpu, resources),
                             blocksPerTried, blocksPerPartOf(*gpu, resources, blocks), patterns);
  }

  const std::shared_ptr<const LaunchSetting> setting;
  const std::string symbol;
  const std::uint64_t blocks;
  const bool isLaunch;
  std::atomic<std::uint64_t> blocksDone = 0;

  std::mutex mutex;
  BlockResources resources;
  bool isByThread = false;
  GridProfile result;
  std::deque<Metering> meterings; ///< Empty until it runs.
  std::deque<BlockCount> counts;
  std::vector<BlockCount *> idle;
};

class LaunchCount final : public device::LaunchObserver {
public:
  explicit LaunchCount(LaunchSetting setting)
      : setting(std::make_shared<const LaunchSetting>(std::move(setting))) {}

  std::shared_ptr<device::GridObserver> observe(const device::Launch &launch) override {
    return std::make_shared<GridCount>(setting, launch, false);
  }

private:
  const std::shared_ptr<const LaunchSetting> setting;
};

} // namespace

void countLaunch(device::Launch &launch, LaunchSetting setting) {
  launch.observer = std::make_shared<LaunchCount>(std::move(setting));
}

} // namespace heddle::profile

// A CPU device whose kernels are C++ functions, so that its tests need no compiler.

#pragma once

#include "device/cpu/CpuDevice.h"
#include "device/cpu/HostProperties.h"
#include "support/Error.h"

#include <gmock/gmock.h>

#include <cstring>
#include <list>
#include <thread>

namespace heddle::device::cpu {

using Context = const abi::BlockContext *;
using Body = std::function<void(Context, std::uint32_t index)>;

struct TestKernel {
  abi::Unit unit = abi::Unit::Block;
  bool polls = false;
  bool recursive = false;
};

inline constexpr TestKernel threads{abi::Unit::Thread};
inline constexpr TestKernel pollingThreads{abi::Unit::Thread, true};
inline constexpr TestKernel pollingWarps{abi::Unit::Warp, true};

/// A kernel's name is three digits, its TestKernel. Its one argument points to its Body.
class TestLoader final : public KernelLoader {
public:
  const abi::KernelImage &load(const KernelSource &kernel, const KernelVariant &variant) override {
    const std::string &name = kernel.description.name;
    const std::scoped_lock held(mutex);
    variants.push_back(variant);
    if (name.size() != 3)
      userError("no such kernel");
    const auto entry = [](Context context, std::uint32_t index) {
      (**reinterpret_cast<const Body *const *>(context->arguments))(context, index);
    };
    return images.emplace_back(entry, "", 4096, static_cast<abi::Unit>(name[0] - '0'),
                               name[2] - '0', name[1] - '0');
  }

  const abi::KernelImage *tryLoad(const KernelSource &, const KernelVariant &) noexcept override {
    return nullptr;
  }
  void remember(const KernelSource &, const KernelVariant &, std::string_view) override {}
  std::string recall(const KernelSource &, const KernelVariant &) override { return {}; }

  std::vector<KernelVariant> variants;

private:
  std::mutex mutex;
  std::list<abi::KernelImage> images;
};

class TestDevice {
  std::list<Body> bodies;
  std::mutex mutex;

public:
  static constexpr std::size_t memoryBytes = 256 * mebibyte;

  explicit TestDevice(unsigned workers = 2, std::optional<std::uint64_t> seed = std::nullopt)
      : loader(new TestLoader), device(settingsOf(workers, seed), propertiesOf(workers),
                                       std::unique_ptr<KernelLoader>(loader)) {}

  static std::string nameOf(TestKernel kind) {
    return {static_cast<char>('0' + static_cast<int>(kind.unit)), kind.polls ? '1' : '0',
            kind.recursive ? '1' : '0'};
  }

  static KernelDescription describe(std::string name) {
    return {std::move(name), {{0, sizeof(void *)}}, sizeof(void *)};
  }

  void launch(Queue &target, TestKernel kind, Shape grid, Shape block, Body body) {
    std::unique_lock held(mutex);
    const Body *kept = &bodies.emplace_back(std::move(body));
    held.unlock();
    target.launch(
        {module->findKernel(nameOf(kind)), grid, block, 0, std::as_bytes(std::span(&kept, 1))});
  }

  void launch(TestKernel kind, unsigned blocks, unsigned blockSize, Body body) {
    launch(*queue, kind, {blocks, 1, 1}, {blockSize, 1, 1}, std::move(body));
  }

  void run(TestKernel kind, unsigned blocks, unsigned blockSize, Body body) {
    launch(kind, blocks, blockSize, std::move(body));
    queue->finish();
  }

  TestLoader *loader;
  CpuDevice device;
  std::shared_ptr<Queue> queue = device.createQueue();
  std::shared_ptr<LoadedModule> module = device.load(everyKind(), {});

private:
  static Settings settingsOf(unsigned workers, std::optional<std::uint64_t> seed) {
    Settings settings;
    settings.threads = workers;
    settings.seed = seed;
    return settings;
  }

  static Properties propertiesOf(unsigned workers) {
    Properties properties = hostProperties(workers);
    properties.memoryBytes = memoryBytes;
    return properties;
  }

  static Module everyKind() {
    Module result;
    for (const abi::Unit unit : {abi::Unit::Block, abi::Unit::Warp, abi::Unit::Thread})
      for (const bool polls : {false, true})
        for (const bool recursive : {false, true})
          result.kernels.push_back(describe(nameOf({unit, polls, recursive})));
    return result;
  }
};

Status statusOf(const auto &action) {
  try {
    static_cast<void>(action());
    return Status::Success;
  } catch (const Failure &failure) {
    return failure.status();
  }
}

#define EXPECT_STATUS(status, ...) EXPECT_EQ(statusOf([&] { return __VA_ARGS__; }), Status::status)

void pollUntil(Context context, const auto &holds) {
  while (!holds())
    context->services->poll(context);
}

void spinUntil(const auto &holds) {
  while (!holds())
    std::this_thread::yield();
}

} // namespace heddle::device::cpu

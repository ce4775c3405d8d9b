// What a block needs while it is resident: its context, its windows and its stacks. A workspace
// serves one block after another, and is where their faults are caught.

#pragma once

#include "device/cpu/FaultHandler.h"
#include "device/cpu/Fiber.h"
#include "device/cpu/FiberBlock.h"
#include "device/cpu/LaunchPlan.h"
#include "device/cpu/Stacks.h"
#include "device/cpu/Tallies.h"
#include "module/DebugAbi.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace heddle::device::cpu {

class Workspace final : FaultCatcher {
public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;

  [[nodiscard]] static Workspace &of(const abi::BlockContext *context) {
    return *static_cast<const OwnedContext *>(context)->owner;
  }

  /// Prepares for blocks of `plan`. Fails with OutOfMemory.
  void bind(const LaunchPlan &plan, unsigned workerId);
  /// Between blocks, changes to another image of the plan's kernel. Returns false if memory is
  /// short, which is then the device's fault.
  [[nodiscard]] bool use(const abi::KernelImage &image) noexcept;

  /// Ends the last `bind`.
  void unbind();

  /// Blocks are numbered with x running fastest.
  void selectBlock(std::uint64_t number);
  void selectNextBlock() {
    if (++ownContext.blockId[0] < ownContext.gridSize[0])
      return;
    ownContext.blockId[0] = 0;
    if (++ownContext.blockId[1] < ownContext.gridSize[1])
      return;
    ownContext.blockId[1] = 0;
    ++ownContext.blockId[2];
  }

  /// Makes what a debugger knows of the last block's threads stale.
  void forgetThreads() { ++ownContext.records.blockSerial; }

  /// Runs `fiber` until it suspends or ends. Returns false if it faulted, which the device then
  /// knows.
  bool run(Fiber &fiber) {
    running = &fiber;
    FaultCatcher::current = this;
    fiber.resume();
    FaultCatcher::current = nullptr;
    if (fault == Status::Success)
      return true;
    reportFault();
    return false;
  }

  // For the running fiber.
  [[noreturn]] void fail(Status status, const void *address = nullptr);
  /// Fails unless the stack has room for a service. One that overflowed might hold a lock.
  void checkStack();

  [[nodiscard]] const LaunchPlan &plan() const { return *currentPlan; }
  [[nodiscard]] const abi::KernelImage &image() const { return *currentImage; }
  [[nodiscard]] const abi::BlockContext &context() const { return ownContext; }
  [[nodiscard]] std::span<std::byte> stack(unsigned index) const { return (*currentStacks)[index]; }
  [[nodiscard]] FiberBlock &fibers() { return fiberBlock; }
  /// Null unless a tool watches the launch.
  [[nodiscard]] BlockObserver *observer() const { return ownObserver.get(); }
  [[nodiscard]] Tallies &tallies() { return ownTallies; }
  /// Empty text for a service to build in. It is not lost if the service faults.
  [[nodiscard]] std::string &scratchText();

private:
  struct OwnedContext : abi::DebugContext {
    Workspace *owner;
  };

  [[noreturn]] void onSignal(int signal, const void *address) override;
  void reportFault();
  void makeRoomFor(const abi::KernelImage &image);

  OwnedContext ownContext{{}, this};
  const LaunchPlan *currentPlan = nullptr;
  const abi::KernelImage *currentImage = nullptr;
  Mapping windows;
  /// By unit, and by whether the kernel is recursive: these need stacks of very different shapes.
  std::array<std::array<Stacks, 2>, 3> stacks;
  Stacks *currentStacks = nullptr;
  FiberBlock fiberBlock{*this};
  std::string text;
  Tallies ownTallies;
  std::unique_ptr<BlockObserver> ownObserver;

  Fiber *running = nullptr;
  Status fault = Status::Success;
  const void *faultAddress = nullptr;
};

/// The right to run jobs. There are as many seats as workers, and a host thread that helps takes
/// one too. A seat keeps the workspaces that its last jobs used.
class Seat {
public:
  explicit Seat(unsigned id) : seatId(id) {}

  [[nodiscard]] unsigned id() const { return seatId; }
  /// Null if memory is short, which is then the device's fault.
  [[nodiscard]] std::unique_ptr<Workspace> takeWorkspace(const LaunchPlan &plan);
  void keep(std::unique_ptr<Workspace> workspace);

private:
  unsigned seatId;
  std::vector<std::unique_ptr<Workspace>> spares;
};

} // namespace heddle::device::cpu

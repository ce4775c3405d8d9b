// How a tool watches a launch: it asks for probes in the kernel, and answers them in each block.

#pragma once

#include "device/Queue.h"
#include "module/Probes.h"

namespace heddle::device {

/// Serves one resident block after another, on one thread at a time.
class BlockObserver : public probe::Hooks {
public:
  virtual ~BlockObserver() = default;

  /// The context has the block's coordinates.
  virtual void beginBlock() = 0;
  virtual void endBlock() = 0;
  /// The block has ended with this fault.
  virtual void onFault(Status fault) = 0;
};

class GridObserver;

class LaunchObserver {
public:
  virtual ~LaunchObserver() = default;

  /// For each time that the launch is queued. The result is dropped when the grid, and those that
  /// it started, have ended: before its queue goes on, and perhaps with the device's lock held.
  [[nodiscard]] virtual std::shared_ptr<GridObserver> observe(const Launch &launch) = 0;
};

/// It also observes the launches that its grid starts.
class GridObserver : public LaunchObserver {
public:
  [[nodiscard]] virtual probe::Selection probes() const = 0;
  /// For the blocks that will run in `context`, which outlives the result. All of a grid's images
  /// have the same probes. Called by many threads at once.
  [[nodiscard]] virtual std::unique_ptr<BlockObserver> attach(const abi::KernelImage &image,
                                                              const abi::BlockContext &context) = 0;
};

} // namespace heddle::device

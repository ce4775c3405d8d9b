// A graph, laid out for launching: its nodes in an order that its edges allow, each given to one of
// a few queues, with the events that tie those together.

#pragma once

#include "api/cudacore/Graph.h"

namespace heddle::cuda {

/// Why a graph has no schedule.
struct Unschedulable {
  cudaGraphInstantiateResult reason;
  cudaGraphNode_t node = nullptr;
};

/// A way for a graph to run commands on another device than its queue's.
class Detour {
public:
  explicit Detour(device::Device &device) : device(&device), own(device.createQueue()) {}

  /// Has `add` queue commands there, in the place in `queue` that they would have had. Their fault
  /// becomes that of `queue` too, so that nothing goes on with their results.
  void take(device::Queue &queue, const std::function<void(device::Queue &)> &add) const;

private:
  device::Device *device;
  std::shared_ptr<device::Queue> own;
};

/// It holds copies, so it needs neither the graph nor the graph lock once it is made. Copies of a
/// schedule share their queues, so only one of them runs at a time.
class Schedule {
public:
  /// More branches than this take turns.
  static constexpr std::size_t maxLanes = 16;

  struct Step {
    cudaGraphNode_t node = nullptr;
    Work work;
    /// Never changed in place: a launch in flight may have yet to enter them.
    std::vector<std::shared_ptr<const Schedule>> bodies{};
    std::vector<std::uint32_t> dependencies{};
    bool isEnabled = true;
    /// Where it runs, if it runs code on another device than the schedule's.
    std::optional<Detour> abroad{};

    std::uint8_t lane = 0;
    bool isAwaited = false;
    std::vector<std::uint32_t>
        awaited{}; ///< The dependencies that its lane's order does not imply.
  };

  /// Compiles the kernels. Throws Unschedulable, and what a launch would.
  Schedule(device::Device &device, const Graph &graph, bool isInConditional = false);

  /// Adds the commands of one run. `first` is a queue of the schedule's device. They come after
  /// what `first` holds, and before what it gets.
  void enqueue(device::Queue &first) const;

  /// The order depends only on the order of the graph's last nodes and of each node's edges, so the
  /// steps of two graphs that were built alike correspond.
  std::vector<Step> steps;
  std::vector<std::shared_ptr<UserObject>> userObjects;

private:
  void assignLanes();
  void enqueue(const Step &step, device::Queue &queue) const;

  device::Device *device;
  /// Those after the first. A conditional node's body has a first one of its own.
  std::vector<std::shared_ptr<device::Queue>> lanes;
  std::shared_ptr<device::Queue> ownQueue;
};

} // namespace heddle::cuda

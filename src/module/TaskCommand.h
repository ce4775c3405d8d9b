// The other thing that a kernel may pass to the operation heddle.enqueue, besides a DeviceCommand.
// A *task* is a range that runs a closure. Events order tasks, and their queues only limit them.
// Only the cache holds code that uses this, so it may change.

#pragma once

#include <array>
#include <cstdint>

namespace heddle {

/// OpenCL C's ndrange_t. A block size of zeros leaves the choice to the runtime.
struct TaskRange {
  std::uint32_t dimensions;
  std::array<std::uint64_t, 3> offset;
  std::array<std::uint64_t, 3> threads;
  std::array<std::uint64_t, 3> blockSize;
};

/// How a closure begins. Its kernel takes the address of a copy, and then the offset of each piece
/// of dynamic shared memory.
struct ClosureHeader {
  std::uint32_t bytes; ///< With the header's.
  std::uint32_t alignment;
};

/// Every member is a word of 64 bits. Those that a kind does not name may hold anything.
struct TaskCommand {
  static constexpr std::uint32_t firstKind = 256; ///< Past those of DeviceCommand.
  static constexpr std::uint32_t maxEvents = 1 << 20;

  enum class Kind : std::uint64_t {
    // These return a Result.
    Launch = firstKind, ///< All members. `object` is a kernel's address.
    Mark,               ///< `queue` and the events.
    // These return what they find or make, or 0.
    DefaultQueue,
    NewEvent,
    BlockThreads, ///< Of `range`.
    // For these, `object` is an event. They return whether it is one.
    TestEvent,
    RetainEvent,
    ReleaseEvent,
    SetEvent,     ///< To the status `flags`: 0, or an error.
    CaptureTimes, ///< Puts two numbers of nanoseconds at `result`, when its task has ended.
  };

  /// With OpenCL C's values.
  enum class Result : std::int16_t {
    Success = 0,
    OutOfResources = -5,
    InvalidSharedSize = -51,
    InvalidEvents = -57,
    TooManyEvents = -100,
    Failure = -101,
    InvalidQueue = -102,
    InvalidRange = -160,
    QueueFull = -161,
  };

  /// A launch's `flags`: what it waits for besides its events.
  enum Wait : std::uint8_t { Nothing, WholeRange, OwnBlock };

  Kind kind;
  std::uint64_t object;
  std::uint64_t flags;
  std::uint64_t queue;
  const TaskRange *range;
  const ClosureHeader *closure;
  std::uint64_t awaitedCount;
  const std::uint64_t *awaited;
  std::uint64_t *result; ///< For the new event. It may be null.
  std::uint64_t sharedCount;
  const std::uint64_t *sharedSizes;
};

} // namespace heddle

// Queues run their commands in order, and independently of the host and of each other. Adding a
// command returns at once, unless the queue is thousands of commands behind.
//
// Once the device has a fault, commands that are still queued are dropped, and every call here that
// adds a command, waits or asks for progress fails with that fault.

#pragma once

#include "device/LoadedModule.h"
#include "device/Status.h"
#include "module/KernelAbi.h"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace heddle::device {

using Shape = std::array<std::uint32_t, 3>;

class LaunchObserver;
struct TaskRules;

struct Launch {
  Kernel *kernel = nullptr;
  Shape grid{1, 1, 1}; ///< In blocks.
  Shape block{1, 1, 1};
  std::size_t dynamicSharedBytes = 0;
  /// Laid out as the kernel's description says. The queue makes its own copy.
  std::span<const std::byte> arguments;
  /// All the blocks are resident together, and have a barrier of their own. The caller checks that
  /// the multiprocessors hold them.
  bool cooperative = false;
  /// What the grid is a part of, from cutIntoGrids. Without it, the grid stands alone.
  std::optional<abi::Range> range{};
  /// In a batch, this lets the kernel enqueue tasks. The grids of one range share the object.
  std::shared_ptr<const TaskRules> tasks{};
  /// A tool that watches the launch through probes in the kernel.
  std::shared_ptr<LaunchObserver> observer{};
  /// For a tool: the buffers that the arguments stand for, where the API has such a thing.
  std::span<const std::span<std::byte>> buffers{};
};

/// A box of memory: `slices` of `rows` of `bytes`.
struct Extent {
  std::size_t bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;
};

/// The bytes from one row to the next, and from one slice to the next.
struct Pitch {
  std::size_t row = 0;
  std::size_t slice = 0;
};

/// The caller checks the ranges: the device takes them on trust.
struct Copy {
  void *destination = nullptr;
  const void *source = nullptr;
  Extent extent;
  Pitch destinationPitch{};
  Pitch sourcePitch{};
  /// The caller may change the source as soon as the call returns. A small source is set aside; for
  /// a large one, the call waits for the copy.
  bool captureSource = false;
};

struct Fill {
  void *destination = nullptr;
  /// 1 to 128 bytes, repeated along each row; their number divides the row's. The queue copies
  /// them.
  std::span<const std::byte> pattern;
  Extent extent;
  Pitch pitch{};
};

/// Memory that a routine accesses.
struct Operand {
  enum class Use : std::uint8_t {
    Read,
    Write,
    Signal, ///< An atomic write, which another queue or the host may wait for.
  };

  Use use = Use::Read;
  const void *start = nullptr;
  Extent extent;
  Pitch pitch{};
  bool isIndirect = false; ///< `start` holds a pointer to each slice.
};

/// A library's work, as the host's code. The device's workers share its pieces, in any order. An
/// unmapped address in one is the device's fault, as in a kernel. It may be run more than once.
struct Routine {
  const char *name = ""; ///< For messages. It lasts as long as the process.
  std::size_t pieces = 1;
  /// It never blocks, and throws nothing but std::bad_alloc.
  std::function<void(std::size_t piece)> run{};
  /// For a tool. With no pieces, a routine only says that the host may use these from here on.
  std::vector<Operand> operands{};
};

/// One point in a queue. It is reached once, when every command before it has ended.
class Event {
public:
  virtual ~Event() = default;

  [[nodiscard]] virtual bool isReached() const = 0;
  /// As isReached, for an API's own housekeeping: the program does not learn the answer.
  [[nodiscard]] virtual bool peekReached() const { return isReached(); }
  virtual void wait() = 0;
  /// When it was reached. Fails with InvalidValue before that.
  [[nodiscard]] virtual std::chrono::steady_clock::time_point time() const = 0;
};

/// The end of commands that succeed or fail as one. Their fault is theirs alone: the rest of the
/// batch is dropped, and the device goes on. Nor does the device's fault touch them. A host
/// function may wait for one.
class Batch : public Event {
public:
  /// Waits if its queue was far behind when it was added. Call it after `submit`, with no lock
  /// held.
  virtual void keepPace() = 0;
  /// Reached when its first command may begin.
  [[nodiscard]] virtual std::shared_ptr<Event> start() const = 0;
  /// Success or a fault, once it is reached.
  [[nodiscard]] virtual Status outcome() const = 0;
  /// As `time`, but it leaves out the tasks that outlasted the range which enqueued them.
  [[nodiscard]] virtual std::chrono::steady_clock::time_point workEndTime() const = 0;
};

/// A batch that the host ends. Dropping it before then ends it as Abandoned.
class Gate : public Batch {
public:
  /// Only the first call counts.
  virtual void open(Status outcome) = 0;
};

/// A command of a batch. A host function is called only if all has gone well so far, and a copy
/// does not capture its source.
using Work = std::variant<Launch, Copy, Fill, Routine, std::function<void()>>;

/// Dropping a queue does not wait: the commands that it holds still run.
class Queue {
public:
  virtual ~Queue() = default;

  /// Compiles the kernel first if need be. Fails with InvalidValue (the arguments' size),
  /// InvalidShape, ExceedsLaunchBounds, ExceedsSharedMemory or CompileFailed.
  virtual void launch(const Launch &launch) = 0;
  virtual void copy(const Copy &copy) = 0;
  virtual void fill(const Fill &fill) = 0;
  virtual void compute(const Routine &routine) = 0;
  /// Calls `function` on a thread of the device's, where it may block without holding up other
  /// queues. It is called even after a fault, and is given Device::fault.
  virtual void call(std::function<void(Status)> function) = 0;
  /// As `call`, for a function that only waits until someone has written `word`. That is null if
  /// only another process writes it.
  virtual void await(const void * /*word*/, std::function<void(Status)> function) {
    call(std::move(function));
  }
  /// Calls `step` as `call` does, and again each time that the event which it returns is reached,
  /// until it returns null or the device has a fault. It may add commands to other queues, which
  /// makes branches and loops. A Failure that it throws becomes the device's fault.
  virtual void repeat(std::function<std::shared_ptr<Event>()> step) = 0;

  /// Adds all of `work`, or fails as its commands would and adds none. It waits for the batches of
  /// `needed`, and if one of them has failed it is Abandoned. It never blocks.
  [[nodiscard]] virtual std::shared_ptr<Batch>
  submit(std::span<const Work> work, std::span<const std::shared_ptr<Batch>> needed) = 0;

  [[nodiscard]] virtual std::shared_ptr<Event> signal() = 0;
  /// Later commands wait for `event`, which is this device's or a peer's.
  virtual void waitFor(const Event &event) = 0;
  /// Later commands wait for those that `other` holds now. Nearly free when it is idle.
  virtual void waitFor(const Queue &other) = 0;

  [[nodiscard]] virtual bool isIdle() const = 0;
  /// As Event::peekReached.
  [[nodiscard]] virtual bool peekIdle() const { return isIdle(); }
  /// Waits for the commands that the queue holds now, and helps to run them. Like every wait, it
  /// then writes out what kernels have printed.
  virtual void finish() = 0;
};

} // namespace heddle::device

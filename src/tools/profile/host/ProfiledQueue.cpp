#include "tools/profile/host/ProfiledQueue.h"

#include "tools/common/Names.h"
#include "tools/profile/host/ProfiledDevice.h"
#include "tools/profile/host/ProfiledDraw.h"
#include "tools/profile/modelled/Modelled.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace heddle::profile {
namespace {

using device::MemoryKind;

/// A command's place on the timeline. It holds the row until the command has ended.
struct Slice {
  Timeline &timeline;
  std::shared_ptr<const int> row;
  Activity activity;
  std::uint64_t arrow = timeline.newId(); ///< From the call that queued it.
  Time start{};

  void end() const { timeline.slice(*row, activity, start, Clock::now(), arrow); }
};

// Commands that do not time themselves run between these two.
device::Routine opening(std::shared_ptr<Slice> slice) {
  return {.name = "the profiler",
          .run = [slice = std::move(slice)](std::size_t) { slice->start = Clock::now(); }};
}

device::Routine closing(std::shared_ptr<Slice> slice) {
  return {.name = "the profiler", .run = [slice = std::move(slice)](std::size_t) { slice->end(); }};
}

void traceGrid(Slice &slice, const GridProfile &grid, const models::Model &gpu) {
  const KernelProfile &counts = grid.counts.front();
  Activity activity = grid.isChild ? Activity{kernelName(counts.symbol), "kernel"} : slice.activity;
  if (const std::optional<KernelTime> time = modelKernel(gpu, counts).time)
    activity.details.text("modelled time",
                          fmt::format("{:.3f} µs on {}, bound by {}", time->seconds * 1e6, gpu.name,
                                      nameOf(time->bound)));
  if (grid.isChild) {
    // Children run beside their parent and each other.
    const std::uint64_t id = slice.timeline.newId();
    slice.timeline.beginSpan(id, activity, grid.start);
    slice.timeline.endSpan(id, activity, grid.end);
  } else {
    slice.timeline.slice(*slice.row, activity, grid.start, grid.end, std::exchange(slice.arrow, 0));
  }
}

std::size_t volumeOf(const device::Extent &extent) {
  return extent.bytes * extent.rows * extent.slices;
}

} // namespace

struct ProfiledQueue::Command {
  Activity activity; ///< With no name, it is not worth showing.
  bool isCountedLaunch = false;
  Tally Run::*tally = nullptr; ///< Where its name is counted.
  std::optional<device::Movement> movement{};
  bool isPageable = false;
  std::shared_ptr<Slice> slice{};

  [[nodiscard]] bool needsTiming() const { return slice && !isCountedLaunch; }
};

ProfiledQueue::ProfiledQueue(ProfiledDevice &device, std::shared_ptr<device::Queue> inner,
                             std::shared_ptr<Timeline::Stream> stream)
    : device(device), stream(std::move(stream)), profiler(device.profiler),
      inner(std::move(inner)) {}

std::shared_ptr<const int> ProfiledQueue::ownRow() {
  if (Timeline *const timeline = profiler.timeline())
    std::call_once(rowTaken, [&] { row = timeline->takeRow(stream); });
  return row;
}

ProfiledQueue::Command ProfiledQueue::describe(const device::Launch &launch) const {
  if (launch.kernel == nullptr)
    throw device::Failure(device::Status::InvalidValue);
  const std::string &symbol = launch.kernel->description().name;
  const bool isCounted = profiler.selects(symbol);
  Command command{{kernelName(symbol), "kernel"}, isCounted, isCounted ? nullptr : &Run::leftOut};
  if (profiler.timeline() != nullptr) {
    const auto spelt = [](const auto &shape) { return fmt::to_string(fmt::join(shape, " x ")); };
    Fields &details = command.activity.details;
    if (launch.range)
      details.text("range", spelt(launch.range->threads));
    else
      details.text("grid", spelt(launch.grid));
    details.text("block", spelt(launch.block));
    details.number("dynamic shared bytes", launch.dynamicSharedBytes);
  }
  return command;
}

ProfiledQueue::Command ProfiledQueue::describe(const device::Copy &copy) const {
  const std::optional to = device.findAnywhere(copy.destination);
  const std::optional from = device.findAnywhere(copy.source);
  const auto isOnDevice = [](const std::optional<device::Allocation> &place) {
    return place && (place->kind == MemoryKind::Device || place->kind == MemoryKind::Managed);
  };
  const std::size_t bytes = volumeOf(copy.extent);
  if (isOnDevice(to) == isOnDevice(from))
    return describe({isOnDevice(to) ? Route::DeviceToDevice : Route::HostToHost, bytes});
  return describe({isOnDevice(to) ? Route::HostToDevice : Route::DeviceToHost, bytes},
                  !to || !from);
}

ProfiledQueue::Command ProfiledQueue::describe(const device::Fill &fill) {
  return describe({Route::Fill, volumeOf(fill.extent)});
}

ProfiledQueue::Command ProfiledQueue::describe(device::Movement movement, bool isPageable) {
  if (movement.bytes == 0)
    return {};
  return {.activity = activityOf(movement), .movement = movement, .isPageable = isPageable};
}

ProfiledQueue::Command ProfiledQueue::describe(const device::Routine &routine) {
  if (routine.pieces == 0)
    return {};
  if (std::ranges::count(routine.operands, device::Operand::Use::Signal, &device::Operand::use) !=
      0)
    return {{routine.name, "signal"}};
  return {.activity = {routine.name, "library"}, .tally = &Run::routines};
}

ProfiledQueue::Command ProfiledQueue::describe(const std::function<void()> & /*function*/) {
  return {{"host function", "host"}};
}

void ProfiledQueue::perform(Command command, const std::function<void(const Command &)> &enqueue) {
  device.requireOwnProcess();
  Timeline *const timeline = command.activity.name.empty() ? nullptr : profiler.timeline();
  if (timeline == nullptr) {
    enqueue(command);
  } else {
    const Time start = Clock::now();
    command.slice = std::make_shared<Slice>(*timeline, ownRow(), command.activity);
    const std::uint64_t arrow = command.slice->arrow;
    enqueue(command);
    timeline->call({"queue " + command.activity.name, "call"}, start, arrow);
  }
  if (command.movement)
    profiler.addCopy(*command.movement, command.isPageable);
  if (command.tally != nullptr)
    profiler.count(command.tally, command.activity.name);
}

void ProfiledQueue::performAlone(Command command,
                                 const std::function<void(const Command &)> &enqueue) {
  perform(std::move(command), [&](const Command &placed) {
    if (placed.needsTiming())
      inner->compute(opening(placed.slice));
    enqueue(placed);
    try {
      if (placed.needsTiming())
        inner->compute(closing(placed.slice));
    } catch (const device::Failure &) { // NOLINT(bugprone-empty-catch)
      // The command itself has faulted already, which is for a later call to tell the program.
    }
  });
}

device::Launch ProfiledQueue::counting(const device::Launch &launch, const Command &command) {
  device::Launch observed = launch;
  if (!command.isCountedLaunch)
    return observed;
  device.inspectArguments(launch);
  const auto onEnd = [&device = device, slice = command.slice](const GridProfile &grid) {
    device.profiler.addGrid(grid);
    if (device::isFault(device.fault()))
      device.profiler.count(&Run::limits, "a kernel faulted, so its counts are incomplete");
    if (slice)
      traceGrid(*slice, grid, *device.profiler.models().front());
  };
  countLaunch(observed, {profiler.models(), profiler.status().progress, onEnd});
  return observed;
}

void ProfiledQueue::launch(const device::Launch &launch) {
  device.requireOwnProcess();
  performAlone(describe(launch),
               [&](const Command &command) { inner->launch(counting(launch, command)); });
}

void ProfiledQueue::copy(const device::Copy &copy) {
  performAlone(describe(copy), [&](const Command &) { inner->copy(copy); });
}

void ProfiledQueue::fill(const device::Fill &fill) {
  performAlone(describe(fill), [&](const Command &) { inner->fill(fill); });
}

void ProfiledQueue::compute(const device::Routine &routine) {
  performAlone(describe(routine), [&](const Command &) { inner->compute(routine); });
}

void ProfiledQueue::call(std::function<void(device::Status)> function) {
  // A queue that is no stream's calls functions only for an API's own ends.
  if (!function || !stream || stream == device.otherWork)
    return inner->call(std::move(function));
  perform(describe(std::function<void()>()), [&](const Command &command) {
    inner->call([slice = command.slice, function = std::move(function)](device::Status fault) {
      slice->start = Clock::now();
      function(fault);
      slice->end();
    });
  });
}

std::shared_ptr<device::Batch>
ProfiledQueue::submit(std::span<const device::Work> work,
                      std::span<const std::shared_ptr<device::Batch>> needed) {
  device.requireOwnProcess();
  if (draw != nullptr)
    return inner->submit(draw->counting(work), needed);
  // A batch is one command of the program's, such as the grids of a range.
  Command whole;
  if (const std::optional movement = std::exchange(announced, std::nullopt))
    whole = describe(*movement);
  else if (!work.empty())
    whole = std::visit([this](const auto &first) { return this->describe(first); }, work.front());

  std::shared_ptr<device::Batch> batch;
  perform(std::move(whole), [&](const Command &command) {
    std::vector<device::Work> all;
    if (command.needsTiming())
      all.emplace_back(opening(command.slice));
    for (const device::Work &part : work)
      if (const auto *launch = std::get_if<device::Launch>(&part))
        all.emplace_back(counting(*launch, command));
      else
        all.push_back(part);
    if (command.needsTiming())
      all.emplace_back(closing(command.slice));
    batch = inner->submit(all, needed);
  });
  return batch;
}

void ProfiledQueue::finish() {
  traceWait(profiler.timeline(), [&] { inner->finish(); });
}

Activity activityOf(device::Movement movement) {
  return {nameOfCommand(movement.route), "copy", Fields().number("bytes", movement.bytes)};
}

void traceWait(Timeline *timeline, const std::function<void()> &wait) {
  constexpr std::chrono::microseconds least(5);
  const Time start = Clock::now();
  wait();
  if (timeline != nullptr && Clock::now() - start >= least)
    timeline->call({"wait", "call"}, start);
}

} // namespace heddle::profile

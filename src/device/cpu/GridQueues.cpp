#include "device/cpu/GridQueues.h"

#include "device/cpu/RoutineJob.h"

#include <cstring>

namespace heddle::device::cpu {
namespace {

using Kind = DeviceCommand::Kind;

} // namespace

std::uint64_t GridQueues::perform(const DeviceCommand &command, const Shape &blockId) {
  const std::scoped_lock held(tree.mutex);
  auto code = [](Result result) { return static_cast<std::uint64_t>(result); };
  switch (command.kind) {
  case Kind::Launch:
    return code(launch(command, blocks[blockId]));
  case Kind::Copy:
  case Kind::Fill:
    return code(transfer(command, blocks[blockId]));
  case Kind::Signal:
  case Kind::Await:
    return code(useEvent(command, blocks[blockId]));
  case Kind::Destroy:
    return code(queues.erase(command.object) + events.erase(command.object) != 0
                    ? Result::Success
                    : Result::InvalidHandle);
  case Kind::NewQueue:
    return queues.try_emplace(LaunchTree::newHandle()).first->first;
  case Kind::NewEvent:
    return events.try_emplace(LaunchTree::newHandle()).first->first;
  case Kind::NewArguments: {
    if (command.object > maxArgumentBytes)
      return 0;
    // Its user may count on this alignment.
    constexpr std::size_t alignment = 64;
    Bytes room(command.object + alignment);
    const std::byte *start = alignUp(room.data(), alignment);
    arguments.emplace(start, std::move(room));
    return reinterpret_cast<std::uintptr_t>(start);
  }
  case Kind::ReadNote:
  case Kind::SwapNote: {
    const auto block = blocks.find(blockId);
    const bool isSet = block != blocks.end() && block->second.notes.contains(command.thread);
    const std::uint64_t note = isSet ? block->second.notes[command.thread] : 0;
    if (command.kind == Kind::SwapNote && command.object != note)
      blocks[blockId].notes[command.thread] = command.object;
    return note;
  }
  case Kind::DeviceOrdinal: // The CPU is one device.
    return 0;
  case Kind::DeviceCount:
    return 1;
  }
  return code(Result::InvalidValue);
}

const std::atomic<std::uint32_t> &GridQueues::unfinished(const Shape &block) {
  const std::scoped_lock held(tree.mutex);
  return *blocks[block].unfinished;
}

GridQueues::Result GridQueues::launch(const DeviceCommand &command, Block &block) {
  const auto room = arguments.extract(command.source);
  Launch launch{.kernel = tree.kernelAt(command.object),
                .grid = command.grid,
                .block = command.block,
                .dynamicSharedBytes = command.sharedBytes,
                .arguments = {}};
  if (launch.kernel == nullptr)
    return Result::InvalidKernel;
  const auto *start = static_cast<const std::byte *>(command.source);
  const std::size_t size = launch.kernel->description().argumentBytes;
  if (size != 0 && (room.empty() || start + size > std::to_address(room.mapped().end())))
    return Result::InvalidValue;
  launch.arguments = {start, size};
  try {
    tree.planner.validate(launch);
  } catch (const Failure &failure) {
    return failure.status() == Status::InvalidShape ? Result::InvalidShape : Result::InvalidValue;
  }
  auto makeJob = [&tree = tree, launch,
                  bytes = Bytes(start, start + size)](LaunchTree::Node &node) mutable {
    launch.arguments = bytes;
    return tree.makeGridJob(tree.planner.plan(launch), node);
  };
  return submit(command, block, {.start = std::move(makeJob), .heldBytes = size});
}

/// As a routine, because nobody has checked the addresses.
GridQueues::Result GridQueues::transfer(const DeviceCommand &command, Block &block) {
  Routine routine{.name = "a copy or fill that a kernel enqueued", .run = {}};
  if (__builtin_mul_overflow(command.extent[1], command.extent[2], &routine.pieces))
    return Result::InvalidValue;
  if (command.extent[0] == 0)
    routine.pieces = 0;
  routine.run = [command](std::size_t piece) {
    auto offset = [&](const auto &pitch) {
      return (piece % command.extent[1] * pitch[0]) + (piece / command.extent[1] * pitch[1]);
    };
    std::byte *row =
        static_cast<std::byte *>(command.destination) + offset(command.destinationPitch);
    if (command.kind == Kind::Fill)
      std::memset(row, static_cast<int>(command.object), command.extent[0]);
    else
      std::memmove(row,
                   static_cast<const std::byte *>(command.source) + offset(command.sourcePitch),
                   command.extent[0]);
  };
  return submit(command, block, {.start = [routine, &health = tree.health](LaunchTree::Node &) {
                  return makeRoutineJob(routine, health);
                }});
}

GridQueues::Result GridQueues::useEvent(const DeviceCommand &command, Block &block) {
  const auto event = events.find(command.object);
  if (event == events.end())
    return Result::InvalidHandle;
  if (command.queue == DeviceCommand::TailQueue || command.queue == DeviceCommand::NoQueue)
    return Result::InvalidValue;
  if (command.kind == Kind::Signal)
    return submit(command, block, {}, &event->second);
  const std::array awaited{event->second.get()};
  return submit(command, block, {.after = awaited});
}

GridQueues::Result GridQueues::submit(const DeviceCommand &command, Block &block,
                                      LaunchTree::Child child, LaunchTree::NodePointer *event) {
  LaunchTree::NodePointer none;
  LaunchTree::NodePointer *last = &none;
  if (command.queue == DeviceCommand::BlockQueue)
    last = &block.last;
  else if (command.queue == DeviceCommand::ThreadQueue)
    last = &block.lastOfThread[command.thread];
  else if (const auto queue = queues.find(command.queue); queue != queues.end())
    last = &queue->second;
  else if (command.queue != DeviceCommand::TailQueue && command.queue != DeviceCommand::NoQueue)
    return Result::InvalidHandle;

  if (!tree.hasRoom(1, child.heldBytes))
    return Result::TooManyCommands;
  const std::array after{last->get(), child.after.empty() ? nullptr : child.after.front()};
  child.after = after;
  child.isTail = command.queue == DeviceCommand::TailQueue;
  child.counter = block.unfinished;
  const LaunchTree::NodePointer node = tree.add(grid, std::move(child));
  *last = node;
  if (event != nullptr)
    *event = node;
  return Result::Success;
}

} // namespace heddle::device::cpu

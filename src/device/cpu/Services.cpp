// A service runs on the kernel's stack, and a fault abandons it. So it reads what the kernel points
// to before it takes any lock, and holds nothing that needs destroying meanwhile.

#include "device/cpu/Services.h"

#include "device/cpu/GridQueues.h"
#include "device/cpu/PrintFormat.h"
#include "device/cpu/Tasks.h"
#include "device/cpu/Workspace.h"
#include "module/PrintArguments.h"
#include "support/Thread.h"

#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <thread>

namespace heddle::device::cpu {
namespace {

using abi::BlockContext;
using Clock = std::chrono::steady_clock;

/// For services that call into libraries.
Workspace &enter(const BlockContext *context) {
  Workspace &workspace = Workspace::of(context);
  workspace.checkStack();
  return workspace;
}

FiberBlock &fibersOf(const BlockContext *context) { return Workspace::of(context).fibers(); }

std::int32_t print(const BlockContext *context, const char *format, const void *arguments) {
  Workspace &workspace = enter(context);
  if (format == nullptr)
    return -1;
  std::string &text = workspace.scratchText();
  int result = 0;
  if (std::string_view(format) != heddle::print::describedFormat)
    result = formatPrint(text, format, arguments);
  else if (!formatDescribed(text, arguments))
    result = -1;
  workspace.plan().output.append(text);
  return result;
}

void *allocate(const BlockContext *context, std::uint64_t bytes) {
  return enter(context).plan().heap.allocate(bytes);
}

void release(const BlockContext *context, void *address) {
  Workspace &workspace = enter(context);
  if (address != nullptr && !workspace.plan().heap.release(address))
    workspace.fail(Status::IllegalAddress, address);
}

void reportAssertion(const BlockContext *context, std::uint32_t thread, const char *condition,
                     const char *file, std::uint32_t line, const char *function) {
  const auto view = [](const char *text) { return std::string_view(text != nullptr ? text : ""); };
  std::string &text = enter(context).scratchText();
  const auto [x, y, z] = context->blockId;
  const auto [width, height, depth] = context->blockSize;
  fmt::format_to(std::back_inserter(text),
                 "{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                 view(file), line, view(function), x, y, z, thread % width, thread / width % height,
                 thread / width / height, view(condition));
  std::fputs(text.c_str(), stderr);
}

void trap(const BlockContext *context, abi::Trap reason) {
  Workspace &workspace = Workspace::of(context);
  switch (reason) {
  case abi::Trap::Assertion:
    workspace.fail(Status::Assertion);
  case abi::Trap::InvalidFunction:
    workspace.fail(Status::InvalidFunction);
  case abi::Trap::MissedMeeting:
    workspace.fail(Status::MissedMeeting);
  case abi::Trap::OutsideImage:
    workspace.fail(Status::IllegalAddress);
  case abi::Trap::PartialWarp:
    workspace.fail(Status::PartialWarp);
  case abi::Trap::Deadlock:
    workspace.fail(Status::Deadlock);
  case abi::Trap::Instruction:
    break;
  }
  workspace.fail(Status::Trap);
}

std::uint64_t nanoseconds(const BlockContext * /*context*/) {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

void sleep(const BlockContext *context, std::uint32_t nanoseconds) {
  using namespace std::chrono_literals;
  Workspace &workspace = enter(context);
  const auto duration = std::min<std::chrono::nanoseconds>(nanoseconds * 1ns, 1ms); // PTX's bound.
  const auto end = Clock::now() + duration;

  if (workspace.image().unit != abi::Unit::Block) {
    // Fibers sleep side by side. A sleep may be short, and under a seed time must decide nothing.
    do
      workspace.fibers().poll();
    while (!workspace.plan().seed && Clock::now() < end);
  } else if (duration >= 100us) {
    std::this_thread::sleep_until(end);
  } else {
    while (Clock::now() < end)
      relax();
  }
}

std::uint64_t performForTask(Workspace &workspace, const TaskCommand &command) {
  const RunningTask *task = workspace.plan().task.get();
  if (task == nullptr) // A constructor of variables has no queues and no events.
    workspace.fail(Status::IllegalInstruction);
  const TaskRequest request(command, workspace.scratchText());
  const TaskReply reply = task->family->perform(request, *task);
  std::copy_n(reply.words.begin(), reply.count, command.result);
  return reply.value;
}

std::uint64_t enqueue(const BlockContext *context, const void *address) {
  Workspace &workspace = enter(context);
  std::uint32_t kind = 0;
  std::memcpy(&kind, address, sizeof kind);
  try {
    if (kind >= TaskCommand::firstKind)
      return performForTask(workspace, *static_cast<const TaskCommand *>(address));
    const DeviceCommand command = *static_cast<const DeviceCommand *>(address);
    return workspace.plan().queues->perform(command, context->blockId);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
    // The failure does not return, so it must wait until the exception is gone.
  }
  workspace.fail(Status::LaunchOutOfMemory);
}

void awaitEnqueued(const BlockContext *context) {
  Workspace &workspace = enter(context);
  for (const auto &count = workspace.plan().queues->unfinished(context->blockId); count != 0;)
    workspace.fibers().poll();
}

} // namespace

const abi::Services services{
    .print = print,
    .allocate = allocate,
    .release = release,
    .reportAssertion = reportAssertion,
    .trap = trap,
    .nanoseconds = nanoseconds,
    .sleep = sleep,
    .enqueue = enqueue,
    .tally = [](const BlockContext *context, std::uint64_t key,
                std::uint64_t amount) { Workspace::of(context).tallies().begin(key, amount); },
    .requireStack = [](const BlockContext *context) { enter(context); },
    .barrier = [](const BlockContext *context,
                  std::uint32_t count) { return fibersOf(context).barrier(count); },
    .barrierAmong =
        [](const BlockContext *context, std::uint32_t number, std::uint32_t threads,
           std::uint32_t waits, std::uint32_t votes) {
          return fibersOf(context).barrierAmong({number, threads, waits != 0, votes});
        },
    .poll = [](const BlockContext *context) { fibersOf(context).poll(); },
    .awaitEnqueued = awaitEnqueued,
    .step = [](const BlockContext *context) { fibersOf(context).step(); },
    .warp =
        [](const BlockContext *context, abi::WarpOperation operation, std::uint32_t members,
           std::uint64_t value, std::uint32_t operand) {
          return fibersOf(context).meet({operation, members, value, operand});
        },
    .exit = [](const BlockContext *context) { fibersOf(context).exit(); },
};

} // namespace heddle::device::cpu

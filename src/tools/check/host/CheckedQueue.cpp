#include "tools/check/host/CheckedQueue.h"

#include "tools/check/KernelChecks.h"
#include "tools/check/host/CheckedDraw.h"
#include "tools/check/host/CheckedEvent.h"
#include "tools/check/host/Transfers.h"
#include "tools/check/report/IgnoredErrors.h"
#include "tools/check/report/Symbolizer.h"

#include <utility>

namespace heddle::check {
namespace {

using device::Operand;
using device::Status;
using enum Command::Kind;

/// The function may tell the program that it has been called, and may wait for the program.
void callAsHost(Commands::Ticket &ticket, const std::function<void()> &function) {
  const Command &command = *ticket.command;
  const Clock earlier = command.clock.before(command.moment);
  ticket.commands.learn(&earlier);
  {
    const Commands::Inside inside(earlier);
    function();
  }
  ticket.endWaitFor();
}

} // namespace

CheckedQueue::Ticket CheckedQueue::begin(Command::Kind kind, std::string name) {
  Ticket ticket = commands.begin(clock, kind, std::move(name));
  ticket->command->visitor = station.visitor();
  tellStation();
  return ticket;
}

void CheckedQueue::merge(const Clock &other) {
  commands.merge(clock, other);
  tellStation();
}

void CheckedQueue::tellStation() {
  if (station.hasPeers)
    commands.merge(station.all, clock);
}

CheckedQueue::Checked<device::Launch> CheckedQueue::observed(const device::Launch &launch) {
  if (launch.kernel == nullptr)
    throw device::Failure(Status::InvalidValue);
  const Ticket ticket = begin(Launch, kernelName(launch.kernel->description().name));
  IgnoredErrors::noteLaunch(ticket->command->name, ticket->command->stack);
  device::Launch checked = launch;
  const device::DrawnShader *shader =
      draw != nullptr ? draw->description.shaderOf(launch) : nullptr;
  if (shader != nullptr)
    checked.buffers = shader->buffers;
  const auto views =
      checked.buffers.empty() ? nullptr : std::make_shared<LaunchObjects>(objects, checked.buffers);
  checkLaunch(
      checked,
      {.objects = views ? static_cast<Objects &>(*views) : objects,
       .reporter = reporter(),
       .launchedAt = ticket->command->stack,
       .visitor = ticket->command->visitor,
       .mayBeReleased = [ticket] { return ticket->mayBeReleased(); },
       .onEnd = [ticket, views](Footprint footprint) { ticket->endLaunch(std::move(footprint)); },
       .isShader = commands.servesVulkan(),
       .isOpenGls = commands.servesOpenGl(),
       .shader = shader,
       .draw = draw != nullptr ? draw->number : 0});
  return {ticket->command, std::move(checked)};
}

CheckedQueue::Checked<device::Routine>
CheckedQueue::ending(Command::Kind kind, std::string name,
                     std::function<void(Commands::Ticket &)> run) {
  const Ticket ticket = begin(kind, std::move(name));
  const auto step = [ticket, run = std::move(run)](std::size_t) {
    try {
      run(*ticket);
    } catch (const device::Failure &) {
      throw std::bad_alloc();
    }
  };
  return {ticket->command, {.name = "the checker", .run = step}};
}

// Outside batches, the host has done with its own memory when a call returns.
CheckedQueue::Checked<device::Routine> CheckedQueue::checkOf(const device::Copy &copy,
                                                             bool isInBatch) {
  return ending(Transfer, "a copy",
                [&objects = objects, copy, isInBatch](Commands::Ticket &ticket) {
                  endCopy(ticket, objects, copy, isInBatch);
                });
}

CheckedQueue::Checked<device::Routine> CheckedQueue::checkOf(const device::Fill &fill,
                                                             bool isInBatch) {
  const Operand box{Operand::Use::Write, fill.destination, fill.extent, fill.pitch};
  return ending(Transfer, "a fill", [&objects = objects, box, isInBatch](Commands::Ticket &ticket) {
    endAccesses(ticket, objects, {&box, 1}, isInBatch);
  });
}

CheckedQueue::Checked<device::Routine> CheckedQueue::checkOf(const device::Routine &routine,
                                                             bool isInBatch) {
  return ending(routine.pieces == 0 ? Mapping : Routine, routine.name,
                [&objects = objects, boxes = routine.operands, isInBatch](
                    Commands::Ticket &ticket) { endAccesses(ticket, objects, boxes, isInBatch); });
}

void CheckedQueue::follow(Checked<device::Routine> check) {
  inner->compute(std::exchange(check.request, {}));
  commands.guardMemory(check.command.get());
}

void CheckedQueue::launch(const device::Launch &launch) {
  Checked checked = observed(launch);
  // The launch ends only when the last copy of its observer is dropped.
  inner->launch(std::exchange(checked.request, {}));
  commands.guardMemory(checked.command.get());
}

void CheckedQueue::copy(const device::Copy &copy) {
  Checked check = checkOf(copy, /*isInBatch=*/false);
  if (copy.captureSource)
    commands.block(&check.command->clock, [&] { inner->copy(copy); });
  else
    inner->copy(copy);
  follow(std::move(check));
}

void CheckedQueue::fill(const device::Fill &fill) {
  Checked check = checkOf(fill, /*isInBatch=*/false);
  inner->fill(fill);
  follow(std::move(check));
}

void CheckedQueue::compute(const device::Routine &routine) {
  Checked check = checkOf(routine, /*isInBatch=*/false);
  inner->compute(routine);
  follow(std::move(check));
}

void CheckedQueue::insert(Command::Kind kind, std::string name,
                          std::function<void(Commands::Ticket &)> run) {
  follow(ending(kind, std::move(name), std::move(run)));
}

void CheckedQueue::call(std::function<void(Status)> function) {
  if (!function)
    throw device::Failure(Status::InvalidValue);
  inner->call([ticket = begin(HostFunction), function = std::move(function)](Status fault) {
    callAsHost(*ticket, [&] { function(fault); });
  });
}

void CheckedQueue::await(const void *word, std::function<void(Status)> function) {
  inner->await(word, [ticket = begin(word != nullptr ? Wait : Rendezvous), word,
                      function = std::move(function)](Status fault) {
    function(fault);
    ticket->endWaitFor(word);
  });
}

void CheckedQueue::repeat(std::function<std::shared_ptr<device::Event>()> step) {
  if (!step)
    throw device::Failure(Status::InvalidValue);
  Ticket ticket = begin(Loop);
  const std::shared_ptr<const Command> command = ticket->command;
  inner->repeat([ticket = std::move(ticket), step = std::move(step),
                 reached = command->clock]() mutable -> std::shared_ptr<device::Event> {
    const Commands::Inside inside(reached);
    const std::shared_ptr<device::Event> event = step();
    if (!event) {
      ticket->endWaitFor(reached);
      return nullptr;
    }
    ticket->commands.merge(reached, Stamp::of(*event).clock);
    return Stamp::of(*event).event;
  });
  commands.guardMemory(command.get());
}

std::shared_ptr<device::Batch>
CheckedQueue::submit(std::span<const device::Work> work,
                     std::span<const std::shared_ptr<device::Batch>> needed) {
  std::vector<std::shared_ptr<device::Batch>> innerNeeded;
  for (const std::shared_ptr<device::Batch> &batch : needed) {
    const auto &checked = static_cast<const CheckedBatch &>(*batch);
    merge(checked.clock);
    innerNeeded.push_back(checked.batch());
  }
  Clock start = commands.copyOf(clock);

  std::vector<device::Work> innerWork;
  std::shared_ptr<const Command> last;
  const auto add = [&](auto checked) {
    last = std::move(checked.command);
    innerWork.emplace_back(std::move(checked.request));
  };
  const auto addRequest = [&]<typename Request>(const Request &request) {
    if constexpr (std::is_same_v<Request, device::Launch>) {
      add(observed(request));
    } else if constexpr (std::is_invocable_v<Request>) {
      innerWork.emplace_back(
          [ticket = begin(NativeKernel), request] { callAsHost(*ticket, request); });
    } else {
      innerWork.emplace_back(request);
      add(checkOf(request, /*isInBatch=*/true));
    }
  };
  for (const device::Work &request : work) {
    const auto *launch = std::get_if<device::Launch>(&request);
    if (draw != nullptr && (launch == nullptr || draw->description.shaderOf(*launch) == nullptr))
      innerWork.push_back(request); // It is the pipeline's own.
    else
      std::visit(addRequest, request);
  }
  return std::make_shared<CheckedBatch>(
      commands, Stamp{inner->submit(innerWork, innerNeeded), commands.copyOf(clock)},
      std::move(start), std::move(last));
}

std::shared_ptr<device::Event> CheckedQueue::signal() {
  return std::make_shared<CheckedEvent>(commands, Stamp{inner->signal(), commands.copyOf(clock)});
}

void CheckedQueue::waitFor(const device::Event &event) {
  const Stamp &stamp = Stamp::of(event);
  inner->waitFor(*stamp.event);
  merge(stamp.clock);
}

void CheckedQueue::waitFor(const Queue &other) {
  const auto &queue = static_cast<const CheckedQueue &>(other);
  inner->waitFor(*queue.inner);
  merge(queue.clock);
}

bool CheckedQueue::isIdle() const {
  const Clock end = commands.copyOf(clock);
  if (!inner->isIdle())
    return false;
  commands.learn(&end);
  commands.guardMemory();
  return true;
}

void CheckedQueue::finish() {
  const Clock end = commands.copyOf(clock);
  commands.block(&end, [&] { inner->finish(); });
  commands.learn(&end);
  commands.guardMemory();
}

} // namespace heddle::check

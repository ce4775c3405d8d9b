#include "api/nccl/Launch.h"

#include "api/cudacore/Capture.h"
#include "support/Settings.h"

#include <algorithm>
#include <ranges>

namespace heddle::nccl {
namespace {

using namespace std::chrono_literals;
using device::Operand;

/// How long a failed call holds up its stream, for the program to notice.
constexpr auto grace = 1s;

/// Calls `add`, whose commands then follow the communicators' earlier calls.
std::shared_ptr<device::Event> inTurn(const Exchange &exchange, device::Queue &queue,
                                      const std::function<void()> &add) {
  std::vector<std::unique_lock<std::mutex>> locks;
  for (const auto &communicator : std::views::keys(exchange)) {
    locks.emplace_back(communicator->orderMutex);
    if (communicator->lastQueued)
      queue.waitFor(*communicator->lastQueued);
  }
  add();
  std::shared_ptr<device::Event> end = queue.signal();
  for (const auto &communicator : std::views::keys(exchange))
    communicator->lastQueued = end;
  return end;
}

/// A program that watches ncclCommGetAsyncError can abort and go on. Any other would compute with
/// what never came, so its device gets a fault. Returns whether that is due.
bool runAndJudge(const Exchange &exchange, const device::Device &device) {
  const std::vector<Communicator *> failed = run(exchange);
  const auto isUnnoticed = [&] {
    return device.fault() == device::Status::Success &&
           !std::ranges::all_of(failed, &Communicator::isFailureKnown);
  };
  for (const auto end = std::chrono::steady_clock::now() + grace;
       isUnnoticed() && std::chrono::steady_clock::now() < end;)
    std::this_thread::sleep_for(1ms);
  return isUnnoticed();
}

std::vector<Operand> operandsOf(const Exchange &exchange) {
  std::vector<Operand> operands;
  for (const Call &call : exchange | std::views::values | std::views::join) {
    operands.push_back({Operand::Use::Read, call.input.data(), {call.input.size()}});
    operands.push_back({Operand::Use::Write, call.output.data(), {call.output.size()}});
    if (call.scale && call.scale->onDevice != nullptr)
      operands.push_back({Operand::Use::Read, call.scale->onDevice, {sizeOf(call.scale->type)}});
  }
  return operands;
}

void enqueueInPlace(const char *name, const std::shared_ptr<const Exchange> &exchange,
                    device::Device &device, device::Queue &queue) {
  const auto mustFault = std::make_shared<bool>();
  // The buffers are in use from before the wait, whose end follows all that the host has done.
  std::vector<Operand> operands;
  if (device.witness() != nullptr) {
    operands = operandsOf(*exchange);
    queue.compute({.name = name, .run = [](std::size_t) {}, .operands = operands});
  }
  queue.await(nullptr,
              [=, &device](device::Status) { *mustFault = runAndJudge(*exchange, device); });
  queue.compute({.name = name,
                 .run =
                     [mustFault](std::size_t) {
                       if (*mustFault)
                         throw device::Failure(device::Status::Trap);
                     },
                 .operands = std::move(operands)});
}

/// The host cannot reach a real GPU's memory, so the calls run on copies.
void enqueueStaged(const Exchange &exchange, device::Device &device, device::Queue &queue) {
  struct Staged {
    Exchange exchange;
    std::list<std::vector<std::byte>> buffers{};
    bool mustFault = false;
  };
  const auto staged = std::make_shared<Staged>(exchange);
  const auto fetch = [&](const void *source, std::size_t bytes) {
    std::vector<std::byte> &copy = staged->buffers.emplace_back(bytes);
    queue.copy({copy.data(), source, {bytes}});
    return std::span(copy);
  };
  std::vector<device::Copy> results;
  for (Call &call : staged->exchange | std::views::values | std::views::join) {
    call.input = fetch(call.input.data(), call.input.size());
    if (call.scale && call.scale->onDevice != nullptr)
      call.scale->onDevice = fetch(call.scale->onDevice, sizeOf(call.scale->type)).data();
    std::vector<std::byte> &output = staged->buffers.emplace_back(call.output.size());
    results.push_back({call.output.data(), output.data(), {output.size()}});
    call.output = output;
  }
  queue.await(nullptr, [staged, &device](device::Status) {
    staged->mustFault = runAndJudge(staged->exchange, device);
  });
  for (const device::Copy &result : results)
    queue.copy(result);
  queue.repeat([staged]() -> std::shared_ptr<device::Event> {
    if (staged->mustFault)
      throw device::Failure(device::Status::Trap);
    return nullptr;
  });
}

void follow(const std::shared_ptr<cuda::Stream> &later, cuda::Stream &earlier) {
  const auto event = std::make_shared<cuda::Event>(earlier.context, /*isTimed=*/false);
  cuda::recordEvent(earlier, event, /*isExternal=*/false);
  cuda::waitForEvent(later, event, /*isExternal=*/false);
}

/// A communicator's nodes in one graph get edges, so that every rank runs them in the same order.
void capture(const Exchange &exchange, const std::shared_ptr<cuda::Stream> &stream,
             cuda::Recorder &recorder, cuda::LibraryWork work) {
  const auto end = std::make_shared<cuda::Event>(stream->context, /*isTimed=*/false);
  for (const auto &communicator : std::views::keys(exchange)) {
    const std::scoped_lock held(communicator->orderMutex);
    const std::shared_ptr<cuda::Event> last = std::exchange(communicator->lastCaptured, end);
    const std::shared_ptr<const cuda::CapturedPoint> point = last ? last->capturedPoint() : nullptr;
    const cuda::GraphLock lock = cuda::lockGraphs();
    if (point && point->capture.lock() == recorder.capture)
      recorder.frontier.add(point->frontier);
  }
  recorder.add(std::move(work));
  cuda::recordEvent(*stream, end, /*isExternal=*/false);
}

struct DeviceWork {
  const char *name = nullptr;
  std::shared_ptr<Exchange> exchange = std::make_shared<Exchange>();
  std::vector<std::shared_ptr<cuda::Stream>> streams;
};

void launchOn(device::Device &device, const DeviceWork &work) {
  static const bool isStaged = Settings::fromEnvironment().device == Hardware::Nvidia;
  const auto enqueue = [name = work.name, exchange = work.exchange, &device](device::Queue &queue) {
    inTurn(*exchange, queue, [&] {
      if (isStaged)
        enqueueStaged(*exchange, device, queue);
      else
        enqueueInPlace(name, exchange, device, queue);
    });
  };
  const std::shared_ptr<cuda::Stream> &first = work.streams.front();
  const std::span others = std::span(work.streams).subspan(1);
  for (const std::shared_ptr<cuda::Stream> &other : others)
    follow(first, *other);
  if (cuda::Recorder *recorder = first->recorder)
    capture(*work.exchange, first, *recorder, {work.name, enqueue});
  else
    enqueue(first->next());
  for (const std::shared_ptr<cuda::Stream> &other : others)
    follow(other, *first);
}

} // namespace

void launch(std::span<const Request> requests) {
  // Streams that are being captured cannot wait for other captures, so each goes by itself.
  std::map<std::pair<device::Device *, const void *>, DeviceWork> parts;
  for (const auto &[communicator, stream, call] : requests) {
    const cuda::Recorder *const recorder = stream->recorder;
    DeviceWork &work = parts[{&communicator->context.device,
                              recorder != nullptr ? recorder->capture.get() : nullptr}];
    const char *const name = nameOf(call.shape.operation);
    work.name = work.name == nullptr || work.name == name ? name : "a group of NCCL's calls";
    (*work.exchange)[communicator].push_back(call);
    if (std::ranges::count(work.streams, stream) == 0)
      work.streams.push_back(stream);
  }
  for (const auto &[key, work] : parts)
    launchOn(*key.first, work);
  // Now that all the parts are queued, a tool may wait for them.
  for (const auto &[key, work] : parts)
    if (cuda::Stream &stream = *work.streams.front(); key.first->witness() && !stream.recorder)
      stream.next().compute({.name = work.name, .pieces = 0});
}

std::shared_ptr<device::Event> launchAside(const std::shared_ptr<Communicator> &communicator,
                                           std::vector<Call> calls,
                                           std::shared_ptr<const void> owner) {
  const Exchange exchange{{communicator, std::move(calls)}};
  const std::shared_ptr<device::Queue> queue = communicator->context.device.createQueue();
  return inTurn(exchange, *queue, [&] {
    queue->await(nullptr, [exchange, owner = std::move(owner)](device::Status) { run(exchange); });
  });
}

} // namespace heddle::nccl

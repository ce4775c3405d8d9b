#include "api/cudacore/MemoryOperation.h"

#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "device/DiscreteDevice.h"

#include <atomic>
#include <thread>

namespace heddle::cuda {
namespace {

using enum MemoryOperation::Kind;

template <typename Word>
bool perform(const MemoryOperation &operation) {
  const std::atomic_ref word(*static_cast<Word *>(operation.address));
  const auto value = static_cast<Word>(operation.value);
  switch (operation.kind) {
  case Write:
    word = value;
    return true;
  case WaitAtLeast:
    return static_cast<std::make_signed_t<Word>>(word - value) >= 0;
  case WaitEqual:
    return word == value;
  case WaitAnd:
    return (word & value) != 0;
  case WaitNor:
    return static_cast<Word>(~(word | value)) != 0;
  case Barrier:
    break;
  }
  return true;
}

} // namespace

void MemoryOperation::validate() const {
  if (kind == Barrier)
    return;
  const auto allocation = findMemory(address);
  require(allocation && reinterpret_cast<std::uintptr_t>(address) % bytes == 0 &&
          fits(static_cast<std::byte *>(address) - allocation->base, bytes, allocation->size) &&
          (kind != Write || !allocation->isReadOnly));
}

void MemoryOperation::enqueue(device::Device &device, device::Queue &queue) const {
  // Every command already ends with its writes visible to all.
  if (kind == Barrier)
    return;
  device::DiscreteDevice *discrete = device::DiscreteDevice::of(device);
  const auto attempt = [discrete, operation = *this] {
    MemoryOperation reachable = operation;
    std::uint64_t word = 0;
    if (discrete != nullptr) {
      reachable.address = &word;
      try {
        discrete->copyNow(&word, operation.address, operation.bytes);
      } catch (const std::exception &) {
        return true; // There is nothing left to wait for.
      }
    }
    return operation.bytes == 4 ? perform<std::uint32_t>(reachable)
                                : perform<std::uint64_t>(reachable);
  };
  if (kind == Write && discrete != nullptr)
    queue.copy(
        {.destination = address, .source = &value, .extent = {bytes}, .captureSource = true});
  else if (kind == Write)
    queue.compute({.name = "a stream's write",
                   .run = [attempt](std::size_t) { attempt(); },
                   .operands = {{device::Operand::Use::Signal, address, {bytes}}}});
  else
    queue.await(address, [&device, attempt](device::Status) { pollUntil(device, attempt); });
}

void pollUntil(const device::Device &device, const std::function<bool()> &holds) {
  using namespace std::chrono_literals;
  for (auto pause = 1us; device.fault() == device::Status::Success && !holds();
       pause = std::min(pause + 1us, 500us))
    std::this_thread::sleep_for(pause);
}

} // namespace heddle::cuda

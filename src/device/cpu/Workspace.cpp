#include "device/cpu/Workspace.h"

#include "device/Demangle.h"
#include "device/ErrorListener.h"
#include "device/LaunchObserver.h"
#include "device/cpu/Services.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <mutex>

/// Where a debugger stops for a kernel's fault, on the stack of the thread that has it.
extern "C" [[gnu::noinline]] void heddle_kernel_fault(const char *message) {
  asm volatile("" : : "r"(message));
}

namespace heddle::device::cpu {
namespace {

/// Returns whether the fault is the first. A listener hears of that one before the program can.
bool raiseAndAnnounce(const LaunchPlan &plan, Status fault) {
  ErrorListener *listener = errorListener();
  if (listener == nullptr)
    return plan.health.raise(fault);
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (plan.health.fault() == Status::Success)
    listener->kernelFaulted(fault, plan.kernelName);
  return plan.health.raise(fault);
}

// The windows' mapping: a guard, the arguments and a debugger's records, a guard, shared memory, a
// guard.
constexpr std::size_t guardBytes = 16 * mebibyte;
constexpr std::size_t argumentOffset = granule;
constexpr std::size_t recordOffset = argumentOffset + granule;
constexpr std::size_t recordBytes = 2 * granule;
constexpr std::size_t sharedOffset = recordOffset + recordBytes + guardBytes;
static_assert(abi::maxThreadsPerBlock * sizeof(abi::DebugThread) <= recordBytes);
static_assert(maxArgumentBytes <= granule && abi::sharedWindowBytes % granule == 0 &&
              abi::sharedSlackBytes % granule == 0);

/// Keeps the first variables in shared memory out of the cache sets of the arguments.
constexpr std::size_t argumentStagger = 3 * abi::windowAlignment;

} // namespace

Workspace::Workspace() : windows(sharedOffset + abi::sharedWindowBytes + guardBytes) {
  Mapping::open(windows.bytes().subspan(argumentOffset, granule + recordBytes));
  ownContext.records.threads = reinterpret_cast<abi::DebugThread *>(&windows.bytes()[recordOffset]);
  Mapping::open(windows.bytes().subspan(sharedOffset - abi::sharedSlackBytes,
                                        abi::sharedSlackBytes + abi::sharedWindowBytes));
}

Workspace::~Workspace() = default;

void Workspace::unbind() { ownObserver.reset(); }

void Workspace::bind(const LaunchPlan &plan, unsigned workerId) {
  currentPlan = &plan;
  std::byte *arguments = &windows.bytes()[argumentOffset + argumentStagger];
  std::ranges::copy(plan.arguments, arguments);
  static_cast<abi::BlockContext &>(ownContext) = plan.context;
  ownContext.services = &services;
  ownContext.arguments = arguments;
  ownContext.shared = &windows.bytes()[sharedOffset];
  ownContext.tallies = ownTallies.data();
  ownContext.workerId = workerId;
  makeRoomFor(plan.image);
  if (plan.observer) {
    ownObserver = plan.observer->attach(plan.image, ownContext);
    ownContext.hooks = ownObserver.get();
  }
}

bool Workspace::use(const abi::KernelImage &image) noexcept {
  try {
    if (&image != currentImage)
      makeRoomFor(image);
    return true;
  } catch (const std::exception &) {
    plan().health.raise(Status::LaunchOutOfMemory);
    return false;
  }
}

void Workspace::makeRoomFor(const abi::KernelImage &image) {
  const unsigned fiberCount = plan().fibersPerBlock(image.unit);
  currentImage = &image;
  currentStacks = &stacks[static_cast<std::size_t>(image.unit)][image.recursive != 0 ? 1 : 0];
  currentStacks->reserve(image, fiberCount, plan().stackLimit);
  if (image.unit != abi::Unit::Block)
    fiberBlock.reserve(fiberCount);
  ownContext.stacks = currentStacks->all().data();
  ownContext.stackBytes = currentStacks->all().size();
}

void Workspace::selectBlock(std::uint64_t number) {
  const std::uint64_t row = number / ownContext.gridSize[0];
  ownContext.blockId = {static_cast<std::uint32_t>(number % ownContext.gridSize[0]),
                        static_cast<std::uint32_t>(row % ownContext.gridSize[1]),
                        static_cast<std::uint32_t>(row / ownContext.gridSize[1])};
}

void Workspace::fail(Status status, const void *address) {
  heddle_kernel_fault(Failure(status).what());
  fault = status;
  faultAddress = address;
  running->end();
}

void Workspace::checkStack() {
  const auto *frame = static_cast<const std::byte *>(__builtin_frame_address(0));
  if (frame < running->stack().data() + Stacks::serviceBytes * 3 / 4)
    fail(Status::StackOverflow);
}

void Workspace::onSignal(int signal, const void *address) {
  if (signal == SIGILL)
    fail(Status::IllegalInstruction);
  fail(Stacks::isJustBelow(running->stack(), address) ? Status::StackOverflow
                                                      : Status::IllegalAddress,
       address);
}

void Workspace::reportFault() {
  const Status status = std::exchange(fault, Status::Success);
  if (ownObserver)
    ownObserver->onFault(status);
  // An assertion has had its message.
  if (!raiseAndAnnounce(plan(), status) || status == Status::Assertion)
    return;
  const auto [x, y, z] = ownContext.blockId;
  // The processor also gives null for an address that is beyond all memory.
  const std::string where = status == Status::IllegalAddress && faultAddress != nullptr
                                ? fmt::format(", address {}", faultAddress)
                                : "";
  std::fputs(fmt::format("heddle: error: {}: {}, block [{},{},{}]{}\n", Failure(status).what(),
                         demangle(plan().kernelName), x, y, z, where)
                 .c_str(),
             stderr);
}

std::string &Workspace::scratchText() {
  text.clear();
  return text;
}

std::unique_ptr<Workspace> Seat::takeWorkspace(const LaunchPlan &plan) {
  try {
    if (spares.empty())
      spares.push_back(std::make_unique<Workspace>());
    spares.back()->bind(plan, seatId);
  } catch (const std::exception &) {
    plan.health.raise(Status::LaunchOutOfMemory);
    return nullptr;
  }
  std::unique_ptr<Workspace> workspace = std::move(spares.back());
  spares.pop_back();
  return workspace;
}

void Seat::keep(std::unique_ptr<Workspace> workspace) {
  constexpr std::size_t maxSpares = 4;
  workspace->unbind();
  // A runaway recursion leaves all of a stack committed.
  if (spares.size() < maxSpares && workspace->plan().health.fault() != Status::StackOverflow)
    spares.push_back(std::move(workspace));
}

} // namespace heddle::device::cpu

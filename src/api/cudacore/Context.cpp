#include "api/cudacore/Context.h"

#include "api/cudacore/Draining.h"
#include "api/cudacore/Environment.h"
#include "api/cudacore/GraphMemory.h"
#include "api/cudacore/Imports.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Pools.h"
#include "device/DiscreteDevice.h"
#include "support/Error.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <utility>

namespace heddle::cuda {

struct Context::DeviceState {
  DeviceState(int ordinal, unsigned slot, device::Device &device)
      : slot(slot), device(device), modules(ordinal, device), pools(ordinal, device),
        graphMemory(ordinal, device), imports(device) {}

  unsigned slot;
  device::Device &device;
  Modules modules;
  MemoryHints memoryHints;
  Pools pools;
  GraphMemory graphMemory;
  Imports imports;
  /// Held while a context of the device begins or ends.
  std::mutex lifeMutex;

  std::mutex memoryMutex;
  std::unordered_map<const void *, Origin> origins;
  std::unordered_set<const void *> pendingReleases;
};

namespace {

struct Covered {
  Context *context;
  Covered *below;
};

/// The thread's stack of contexts. It is plain pointers so that static destructors, which run after
/// the thread's, can still use it.
thread_local Context *top = nullptr;
thread_local Covered *covered = nullptr;

std::atomic<bool> hasContexts = false;

} // namespace

Context::Context(int ordinal, DeviceState &state, Context *primary)
    : ordinal(ordinal), slot(state.slot), device(state.device),
      primary(primary != nullptr ? *primary : *this), modules(state.modules),
      memoryHints(state.memoryHints), pools(state.pools), graphMemory(state.graphMemory),
      imports(state.imports), state(state) {}

std::span<Context *const> Context::all() {
  static cudaError_t whyNone = cudaErrorNoDevice;
  static const auto &contexts = *[] {
    auto *made = new std::vector<Context *>;
    try {
      // The devices are alike, so the first ones serve. Tools then number them as the program does.
      const std::span devices = device::devices();
      for (const unsigned slot : visibleAmong(devices)) {
        const int ordinal = static_cast<int>(made->size());
        made->push_back(
            new Context(ordinal, *new DeviceState(ordinal, slot, *devices[ordinal]), nullptr));
      }
    } catch (const device::NoDevice &error) {
      std::fprintf(stderr, "%s\n", error.what());
    } catch (const Error &error) {
      std::fprintf(stderr, "%s\n", error.what());
      whyNone = cudaErrorInitializationError;
    }
    hasContexts = !made->empty();
    return made;
  }();
  require(!contexts.empty(), whyNone);
  return contexts;
}

bool Context::isInitialized() { return hasContexts; }

std::vector<Context *> Context::everyOne() {
  std::vector<Context *> contexts;
  for (Context *first : all())
    for (Context *context = first; context != nullptr; context = context->next)
      contexts.push_back(context);
  return contexts;
}

Context &Context::of(int ordinal) {
  const auto contexts = all();
  require(ordinal >= 0 && std::cmp_less(ordinal, contexts.size()), cudaErrorInvalidDevice);
  Context &context = *contexts[ordinal];
  require(!context.isForked(), errorOf(device::Status::Forked));
  return context;
}

Context &Context::find(CUctx_st *handle) {
  for (Context *first : all()) {
    for (Context *context = first; context != nullptr; context = context->next) {
      if (context->handle() != handle)
        continue;
      require(!context->isForked(), errorOf(device::Status::Forked));
      require(context->isPrimary() || context->isActive(), cudaErrorContextIsDestroyed);
      return *context;
    }
  }
  throw Refusal{cudaErrorDeviceUninitialized};
}

Context &Context::current() {
  if (top == nullptr) {
    require(!DriverCall::isActive(), cudaErrorDeviceUninitialized);
    top = &of(0);
  }
  Context &context = *top;
  require(!context.isForked(), errorOf(device::Status::Forked));
  if (!context.isPrimary())
    require(context.isActive(), cudaErrorContextIsDestroyed);
  else if (!DriverCall::isActive())
    context.holdForRuntime();
  return context;
}

void Context::holdForRuntime() {
  if (isUsedByRuntime)
    return;
  const std::scoped_lock lock(state.lifeMutex);
  isUsedByRuntime = true;
}

Context *Context::bound() { return top; }

void Context::makeCurrent() { top = this; }

void Context::push() {
  if (top != nullptr)
    covered = new Covered{top, covered};
  top = this;
}

Context *Context::pop() {
  const std::unique_ptr<Covered> uncovered(covered);
  covered = uncovered ? uncovered->below : nullptr;
  return std::exchange(top, uncovered ? uncovered->context : nullptr);
}

Context &Context::create() {
  const std::scoped_lock lock(state.lifeMutex);
  Context *context = &primary;
  do {
    if (context->next == nullptr)
      context->next = new Context(ordinal, state, &primary);
    context = context->next;
  } while (context->isActive());
  ++context->users;
  return *context;
}

void Context::retain() {
  const std::scoped_lock lock(state.lifeMutex);
  ++users;
}

void Context::dismiss() {
  const std::scoped_lock lock(state.lifeMutex);
  require(users != 0, cudaErrorDeviceUninitialized);
  if (--users == 0 && !isUsedByRuntime)
    end();
}

void Context::reset() {
  const std::scoped_lock lock(state.lifeMutex);
  end();
}

bool Context::isAlone() const {
  for (const Context *other = &primary; other != nullptr; other = other->next)
    if (other != this && other->isActive())
      return false;
  return true;
}

bool Context::hasCommonMemory() const {
  const std::scoped_lock lock(state.memoryMutex);
  return std::ranges::any_of(state.origins, [&](const auto &origin) {
    const auto allocation = device.memory().find(origin.first);
    return allocation && allocation->kind != device::MemoryKind::Device;
  });
}

void Context::end() {
  if (all().size() > 1)
    awaitVisitors(*this, hasCommonMemory() ? everyDevice : pools.users() | graphMemory.users());
  dropPeerAccess(*this);
  // Resetting the device is the only way to clear a fault, but it takes every context's memory.
  if (isAlone() && (isPrimary() || device.fault() != device::Status::Success)) {
    device.reset();
    for (Context *context = &primary; context != nullptr; context = context->next)
      forgetError(context->reportedFault.exchange(cudaSuccess));
    modules.resetAttributes();
    memoryHints.clear();
    pools.clear();
    graphMemory.clear();
    imports.clear();
    const std::scoped_lock lock(state.memoryMutex);
    state.origins.clear();
    state.pendingReleases.clear();
  } else {
    releaseOwnMemory();
  }
  AnyHandleTable::removeEverywhere(*this);
  streams.clear();
  isUsedByRuntime = false;
  id = newId();
  changeHints([](Hints &hints) { hints = {}; });
}

void Context::releaseOwnMemory() {
  drain(device);
  std::vector<device::Allocation> own;
  std::unique_lock lock(state.memoryMutex);
  for (const auto &[base, origin] : state.origins)
    if (origin.context == this && !state.pendingReleases.contains(base))
      if (const auto allocation = device.memory().find(base))
        own.push_back(*allocation);
  lock.unlock();
  for (const device::Allocation &allocation : own)
    if (allocation.kind == device::MemoryKind::Registered)
      unregisterHost(allocation.base);
    else
      abandon(allocation);
}

void Context::abandon(const device::Allocation &allocation) {
  if (device::Witness *witness = device.witness())
    witness->abandon(allocation.base);
  endRelease(allocation);
}

void Context::requireUsable() const {
  if (const device::Status fault = device.fault(); fault != device::Status::Success)
    throw device::Failure(fault);
}

Context::Hints Context::hints() const {
  const std::scoped_lock lock(mutex);
  return currentHints;
}

void Context::requireValidFlags(unsigned flags) {
  constexpr unsigned coreDumps = 0x60; // The driver API's alone.
  requireFlags(flags, cudaDeviceScheduleMask | cudaDeviceMapHost | cudaDeviceLmemResizeToMax |
                          cudaDeviceSyncMemops | (DriverCall::isActive() ? coreDumps : 0));
  require(std::popcount(flags & cudaDeviceScheduleMask) <= 1);
}

void Context::setFlags(unsigned flags) {
  requireValidFlags(flags);
  changeHints([&](Hints &hints) { hints.flags = flags; });
}

void *Context::allocate(std::size_t bytes, device::MemoryKind kind, unsigned flags) {
  void *base = device.memory().allocate(bytes, kind, flags);
  const std::scoped_lock lock(state.memoryMutex);
  state.origins[base] = {this, newId()};
  return base;
}

void Context::registerHost(void *base, std::size_t bytes, unsigned flags) {
  const std::scoped_lock lock(state.memoryMutex);
  device.memory().registerHost(base, bytes, flags);
  state.origins[base] = {this, newId()};
}

void Context::unregisterHost(void *base) {
  const std::scoped_lock lock(state.memoryMutex);
  device.memory().unregisterHost(base);
  state.origins.erase(base);
}

std::optional<Context::Origin> Context::originOf(const device::Allocation &allocation) const {
  const std::scoped_lock lock(state.memoryMutex);
  const auto found = state.origins.find(allocation.base);
  return found != state.origins.end() ? std::optional(found->second) : std::nullopt;
}

void Context::beginRelease(const device::Allocation &allocation) {
  const std::scoped_lock lock(state.memoryMutex);
  require(state.pendingReleases.insert(allocation.base).second);
}

void Context::endRelease(const device::Allocation &allocation) {
  if (allocation.kind == device::MemoryKind::Managed)
    memoryHints.forget({allocation.base, allocation.size});
  // One step, because another thread may be given the address as soon as it is free.
  const std::scoped_lock lock(state.memoryMutex);
  device.memory().release(allocation.base);
  state.origins.erase(allocation.base);
  state.pendingReleases.erase(allocation.base);
}

void Context::cancelRelease(const device::Allocation &allocation) {
  const std::scoped_lock lock(state.memoryMutex);
  state.pendingReleases.erase(allocation.base);
}

bool Context::hasPendingReleases() const {
  const std::scoped_lock lock(state.memoryMutex);
  return !state.pendingReleases.empty();
}

} // namespace heddle::cuda

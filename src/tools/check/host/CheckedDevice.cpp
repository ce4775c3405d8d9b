#include "tools/check/host/CheckedDevice.h"

#include "tools/check/Reporter.h"
#include "tools/check/host/CheckedEvent.h"
#include "tools/check/host/Transfers.h"

#include <algorithm>
#include <pthread.h>

namespace heddle::check {
namespace {

std::mutex creationMutex;
std::atomic<CheckedDevice *> lastDevice = nullptr;

/// An allocation or a free conflicts with every access.
std::vector<Touch> writingAll(const std::shared_ptr<Tracked> &object) {
  if (!object)
    return {};
  Touch touch{object};
  touch.bytes.at(static_cast<std::size_t>(Access::Write)) =
      AddressSet::ofBox(object->begin(), {object->size}, {}, object->end());
  return {std::move(touch)};
}

} // namespace

struct CheckedDevice::Group {
  Group(std::span<device::Device *const> inner, device::Api api)
      : objects(inner), commands(objects, api) {}

  ObjectTable objects;
  Commands commands;
  std::vector<CheckedDevice *> members;
};

CheckedDevice::CheckedDevice(device::Device &inner, Group &group, bool hasPeers)
    : objects(group.objects), commands(group.commands), inner(inner), group(group),
      station{static_cast<unsigned>(group.members.size()), hasPeers},
      ownProperties(inner.properties()), ownMemory(inner, station.index, objects, commands),
      ownVirtualMemory(inner.virtualMemory(), ownMemory, objects) {
  // Most GPUs cannot, so a program that asks takes the way that it would on them.
  ownProperties.reachesHostMemory = !reporter().checks().memory;
}

void CheckedDevice::wrap(std::span<device::Device *> peers, device::Api api) {
  // The reporter's own handlers for a fork are then older, so its lock is taken after ours.
  std::ignore = reporter();
  const std::scoped_lock held(creationMutex);
  Group &group = *new Group(peers, api);
  for (device::Device *&peer : peers)
    peer = group.members.emplace_back(new CheckedDevice(*peer, group, peers.size() > 1));
  const bool isFirst = lastDevice == nullptr;
  for (CheckedDevice *made : group.members) {
    made->previous = lastDevice;
    lastDevice = made;
  }
  if (isFirst) {
    const auto prepareFork = [] {
      creationMutex.lock();
      for (CheckedDevice *each = lastDevice; each != nullptr; each = each->previous)
        if (each->station.index == 0)
          each->commands.prepareFork();
    };
    const auto endFork = [] {
      for (CheckedDevice *each = lastDevice; each != nullptr; each = each->previous)
        if (each->station.index == 0)
          each->commands.endFork();
      creationMutex.unlock();
    };
    pthread_atfork(prepareFork, endFork, endFork);
  }
}

std::vector<CheckedDevice *> CheckedDevice::all() {
  std::vector<CheckedDevice *> devices;
  for (CheckedDevice *each = lastDevice; each != nullptr; each = each->previous)
    if (!each->ownMemory.isForked())
      devices.push_back(each);
  return devices;
}

std::shared_ptr<device::LoadedModule>
CheckedDevice::load(Module module, std::span<const device::HostVariable> hostVariables) {
  std::shared_ptr<device::LoadedModule> loaded = inner.load(std::move(module), hostVariables);
  objects.addVariables(station.index, loaded, hostVariables);
  return loaded;
}

std::shared_ptr<device::Queue> CheckedDevice::createQueue() {
  return std::make_shared<CheckedQueue>(inner.createQueue(), station, objects, commands);
}

std::shared_ptr<device::Gate> CheckedDevice::createGate() {
  const std::shared_ptr<device::Gate> gate = inner.createGate();
  Clock own;
  return std::make_shared<CheckedBatch>(gate, commands.begin(own, Command::Kind::Gate));
}

CheckedMemory &CheckedDevice::memoryAt(const void *address) const {
  return group.members[station.hasPeers ? objects.wholeAt(address)->device : 0]->ownMemory;
}

void CheckedDevice::awaitAll(const std::function<void()> &wait) {
  const Clock own = commands.copyOf(station.all);
  const Clock *const end = station.hasPeers ? &own : nullptr;
  commands.block(end, wait);
  commands.learn(end);
}

void CheckedDevice::finish() {
  awaitAll([&] { inner.finish(); });
  commands.guardMemory();
}

void CheckedDevice::reset() {
  try {
    finish();
  } catch (const device::Failure &failure) {
    if (!device::isFault(failure.status()))
      throw;
  }
  reportLeaks(leaks(), "when the device was reset");
  awaitAll([&] { inner.reset(); });
  ownMemory.reset();
}

std::vector<Leak> CheckedDevice::leaks() const {
  // OpenGL's memory is the driver's, which keeps it for as long as it likes.
  const auto hasFault = [](const CheckedDevice *each) {
    return each->fault() != device::Status::Success;
  };
  if (std::ranges::any_of(group.members, hasFault) || commands.servesOpenGl())
    return {};
  std::vector<Leak> leaks = ownMemory.held();
  for (const std::shared_ptr<Tracked> &block : objects.heapBlocks(station.index))
    leaks.push_back({block->allocated, block->size});
  return leaks;
}

void CheckedDevice::conclude() {
  commands.conclude();
  reportLeaks(leaks(), "at exit");
  if (inner.fault() == device::Status::Success)
    reportLeaks(ownVirtualMemory.held(), "at exit");
}

void CheckedDevice::allocateIn(device::Queue &queue, std::span<std::byte> bytes) {
  Location allocated = hostLocation("allocated", countOf(bytes.size()));
  memoryAt(bytes.data()).hold(bytes, allocated);
  static_cast<CheckedQueue &>(queue).insert(
      Command::Kind::Allocation, "an allocation",
      [this, bytes, allocated = std::move(allocated)](Commands::Ticket &ticket) {
        ticket.end(writingAll(memoryAt(bytes.data()).revive(bytes, allocated)));
      });
}

void CheckedDevice::freeIn(device::Queue *queue, const void *address) {
  Location freed = hostLocation("freed");
  if (!memoryAt(address).giveUp(address, freed))
    return;
  const auto free = [this, address, freed = std::move(freed)](Commands::Ticket &ticket) {
    const std::shared_ptr<Tracked> object = objects.wholeAt(address);
    if (object == objects.hostMemory)
      return;
    objects.markFreed(*object, freed);
    ticket.end(writingAll(object));
  };
  if (queue != nullptr)
    return static_cast<CheckedQueue &>(*queue).insert(Command::Kind::Free, "a free", free);
  Clock own;
  free(*commands.begin(own, Command::Kind::Free, "a free"));
  if (station.hasPeers)
    commands.merge(station.all, own);
}

void CheckedDevice::disown(const void *address) {
  std::ignore = memoryAt(address).giveUp(address, hostLocation("freed"));
}

void CheckedDevice::abandon(const void *address) {
  const std::optional<Leak> leak =
      memoryAt(address).giveUp(address, hostLocation("freed", "with its context"));
  if (leak && inner.fault() == device::Status::Success)
    reportLeaks({&*leak, 1}, "when the context ended");
}

void CheckedDevice::makeOpaque(const void *address) {
  objects.makeAlwaysDefined(*objects.wholeAt(address));
}

void CheckedDevice::refuseFree(const void *address) {
  if (!reporter().checks().memory)
    return;
  const std::shared_ptr<Tracked> object = objects.wholeAt(address);
  // The right pointer in the wrong call is only an error of the API's.
  if (object->base != address || object->kind == Object::Kind::Registered)
    reportWrongFree(objects, address);
  else if (const std::optional<Location> first = memoryAt(address).givenUpAt(address))
    reportSecondFree(*object, *first);
  else if (object->isFreed && !object->freed.role.empty())
    reportSecondFree(*object, object->freed);
}

void CheckedDevice::refuseRange(const void *start, std::size_t offset, std::size_t bytes,
                                std::size_t room) {
  if (!reporter().checks().memory)
    return;
  std::shared_ptr<Tracked> object = objects.wholeAt(start);
  if (object == objects.hostMemory && room == SIZE_MAX)
    object = std::static_pointer_cast<Tracked>(objects.nearest(start));
  if (!object)
    return;
  // The free may still be in its queue.
  const std::optional<Location> freed =
      object->isFreed ? object->freed : memoryAt(start).givenUpAt(start);
  Tracked seen;
  seen.base = room != SIZE_MAX ? static_cast<std::byte *>(const_cast<void *>(start)) : object->base;
  seen.size = room != SIZE_MAX ? room : object->size;
  seen.kind = object->kind;
  seen.name = object->name;
  seen.allocated = object->allocated;
  if (freed && room == SIZE_MAX)
    seen.markFreed(*freed);
  reportBadRange(seen, addressOf(start) + offset, bytes, "the call is for", hostLocation("call"));
}

void CheckedDevice::startAfresh(device::Queue &queue) {
  static_cast<CheckedQueue &>(queue).startAfresh();
}

} // namespace heddle::check

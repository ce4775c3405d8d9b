#include "api/opencl/Context.h"

#include "api/opencl/Queue.h"
#include "support/Settings.h"

namespace heddle::opencl::api {
namespace {

void addTo(std::vector<std::weak_ptr<Queue>> &list, const std::shared_ptr<Queue> &queue) {
  if (list.size() == list.capacity())
    std::erase_if(list, [](const auto &other) { return other.expired(); });
  list.push_back(queue);
}

std::vector<std::shared_ptr<Queue>> livingOf(const std::vector<std::weak_ptr<Queue>> &list) {
  std::vector<std::shared_ptr<Queue>> living;
  for (const std::weak_ptr<Queue> &entry : list)
    if (std::shared_ptr<Queue> queue = entry.lock())
      living.push_back(std::move(queue));
  return living;
}

} // namespace

Context::~Context() {
  if (device::Witness *witness = theDevice().witness())
    for (const auto &[address, allocation] : shared)
      witness->abandon(address);
}

void Context::notify(const std::string &sentence) const {
  static const bool explains = Settings::fromEnvironment().explain;
  if (explains)
    std::fprintf(stderr, "heddle: %s\n", sentence.c_str());
  if (callback != nullptr)
    callback(sentence.c_str(), nullptr, 0, callbackData);
}

void Context::requireOwn(cl_device_id device) const {
  require(std::ranges::count(devices, device) != 0, CL_INVALID_DEVICE,
          "{} is not a device of the context", static_cast<const void *>(device));
}

void Context::requireOwn(std::span<const cl_device_id> list) const {
  for (cl_device_id device : list)
    requireOwn(device);
}

void Context::addQueue(const std::shared_ptr<Queue> &queue) {
  const std::scoped_lock held(mutex);
  addTo(ownQueues, queue);
}

std::vector<std::shared_ptr<Queue>> Context::queues() const {
  const std::scoped_lock held(mutex);
  return livingOf(ownQueues);
}

void Context::addDeviceQueue(const std::shared_ptr<Queue> &queue) {
  const std::scoped_lock held(mutex);
  addTo(ownDeviceQueues, queue);
}

std::vector<std::shared_ptr<Queue>> Context::deviceQueues() const {
  const std::scoped_lock held(mutex);
  return livingOf(ownDeviceQueues);
}

std::shared_ptr<Queue> Context::defaultDeviceQueue() const {
  const std::scoped_lock held(mutex);
  return deviceQueue.lock();
}

void Context::setDefaultDeviceQueue(const std::shared_ptr<Queue> &queue) {
  const std::scoped_lock held(mutex);
  deviceQueue = queue;
}

void *Context::allocateShared(std::size_t bytes, std::size_t alignment) {
  std::size_t room = bytes + (alignment > device::Memory::alignment ? alignment : 0);
  std::shared_ptr<std::byte> storage = allocateStorage(room, device::MemoryKind::Managed);
  void *start = storage.get();
  std::align(alignment, bytes, start, room);
  const std::scoped_lock held(mutex);
  shared[start] = {{static_cast<std::byte *>(start), bytes}, std::move(storage)};
  return start;
}

void Context::freeShared(const void *address) {
  const std::scoped_lock held(mutex);
  if (device::Witness *witness = theDevice().witness(); witness != nullptr && address != nullptr) {
    if (shared.contains(address))
      witness->freeIn(nullptr, address);
    else
      witness->refuseFree(address);
  }
  shared.erase(address);
}

std::span<std::byte> Context::findShared(const void *address) const {
  const std::scoped_lock held(mutex);
  const auto after = shared.upper_bound(address);
  if (after == shared.begin())
    return {};
  const std::span<std::byte> bytes = std::prev(after)->second.bytes;
  return address < bytes.data() + bytes.size() ? bytes : std::span<std::byte>();
}

std::shared_ptr<std::byte> Context::allocateStorage(std::size_t bytes,
                                                    device::MemoryKind kind) const {
  device::Memory &memory = theDevice().memory();
  const auto release = [&memory](std::byte *base) {
    if (!isForked())
      memory.release(base);
  };
  for (const bool isFirstTry : {true, false}) {
    try {
      return {static_cast<std::byte *>(memory.allocate(bytes, kind)), release};
    } catch (const device::Failure &failure) {
      if (failure.status() != device::Status::OutOfMemory)
        throw;
    }
    if (isFirstTry)
      for (const std::shared_ptr<Queue> &queue : queues())
        queue->backlog.retire(/*thorough=*/true);
  }
  refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device has no room for {} more bytes", bytes);
}

} // namespace heddle::opencl::api

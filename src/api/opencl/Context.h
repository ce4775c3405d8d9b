// A context: whose objects may be used together, and who hears of their errors.

#pragma once

#include "api/opencl/Object.h"
#include "api/opencl/Platform.h"

#include <map>

namespace heddle::opencl::api {

class Queue;

class Context final : public ObjectOf<cl_context, CL_INVALID_CONTEXT> {
public:
  static constexpr const char *noun = "a context";
  using Callback = void(CL_CALLBACK *)(const char *, const void *, size_t, void *);

  Context(std::vector<cl_device_id> devices, PropertyList properties, Callback callback,
          void *callbackData)
      : ObjectOf(nullptr), devices(std::move(devices)), properties(std::move(properties)),
        callback(callback), callbackData(callbackData) {}

  ~Context() override;

  void notify(const std::string &sentence) const;
  [[nodiscard]] bool hasCallback() const { return callback != nullptr; }
  /// These refuse a device that is not one of its own.
  void requireOwn(cl_device_id device) const;
  void requireOwn(std::span<const cl_device_id> list) const;

  void addQueue(const std::shared_ptr<Queue> &queue);
  [[nodiscard]] std::vector<std::shared_ptr<Queue>> queues() const;
  void addDeviceQueue(const std::shared_ptr<Queue> &queue);
  [[nodiscard]] std::vector<std::shared_ptr<Queue>> deviceQueues() const;
  [[nodiscard]] std::shared_ptr<Queue> defaultDeviceQueue() const;
  void setDefaultDeviceQueue(const std::shared_ptr<Queue> &queue);

  /// Device memory, which is released with its last owner.
  [[nodiscard]] std::shared_ptr<std::byte> allocateStorage(std::size_t bytes,
                                                           device::MemoryKind kind) const;

  /// Shared virtual memory. The context owns it until it is freed.
  [[nodiscard]] void *allocateShared(std::size_t bytes, std::size_t alignment);
  /// Ignores an address that is not the start of an allocation.
  void freeShared(const void *address);
  /// The allocation that holds `address`; empty if there is none.
  [[nodiscard]] std::span<std::byte> findShared(const void *address) const;

  const std::vector<cl_device_id> devices;
  const PropertyList properties;

private:
  struct Shared {
    std::span<std::byte> bytes;
    std::shared_ptr<std::byte> storage;
  };

  const Callback callback;
  void *const callbackData;

  mutable std::mutex mutex;
  std::vector<std::weak_ptr<Queue>> ownQueues;
  std::vector<std::weak_ptr<Queue>> ownDeviceQueues;
  std::weak_ptr<Queue> deviceQueue;
  std::map<const void *, Shared> shared;
};

} // namespace heddle::opencl::api

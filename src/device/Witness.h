// What an API knows of its program, and the device's calls do not show. A tool may ask to be told.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace heddle::device {

class Queue;

/// A bit for each device, by its place among its peers.
using DeviceSet = std::uint64_t;

/// Who may use memory that peer access does not govern.
struct Grant {
  const unsigned home;    ///< The device whose memory it is.
  const char *const call; ///< What a program calls to add a device.
  std::atomic<DeviceSet> devices;
};

/// None of these calls changes what the device does, or waits. An address or a queue may be a
/// peer's.
class Witness {
public:
  /// Memory of a pool or a LazyBuffer becomes the program's at this point of the queue.
  virtual void allocateIn(Queue &queue, std::span<std::byte> bytes) = 0;
  /// The program frees what holds `address` at this point of the queue, or with none, now.
  virtual void freeIn(Queue *queue, const void *address) = 0;
  /// The program has let go of it, and the API will release it once no command uses it.
  virtual void disown(const void *address) = 0;
  /// The API is about to release what the program never freed.
  virtual void abandon(const void *address) = 0;
  /// What holds `address` is no plain array of bytes: it is an image, or has a layout of the API's.
  virtual void makeOpaque(const void *address) = 0;

  /// The API refuses to free `address`, for whatever reason.
  virtual void refuseFree(const void *address) = 0;
  /// It refuses `bytes` at `offset` from `start`. `room` is the size of what begins at `start`, if
  /// the API knows better than Memory::find.
  virtual void refuseRange(const void *start, std::size_t offset, std::size_t bytes,
                           std::size_t room = SIZE_MAX) = 0;

  /// The device's later commands may use the memory of these peers.
  virtual void setPeerAccess(DeviceSet peers) = 0;
  /// It holds until the memory is released, or is given another. Null takes it away.
  virtual void govern(std::span<std::byte> bytes, std::shared_ptr<const Grant> grant) = 0;

  /// The queue's commands have ended, and the program does not count on later ones following them.
  virtual void startAfresh(Queue &queue) = 0;

protected:
  ~Witness() = default;
};

} // namespace heddle::device

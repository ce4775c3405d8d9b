// A device: the one runtime under every API. All its objects are safe to call from many threads at
// once, and report failure by throwing Failure. In the child of a fork, every call on a device that
// the parent had used fails with Forked, and dropping its objects is harmless.

#pragma once

#include "device/LoadedModule.h"
#include "device/Memory.h"
#include "device/Queue.h"
#include "device/Status.h"
#include "device/VirtualMemory.h"
#include "device/Witness.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace heddle::models {
struct Model;
} // namespace heddle::models

namespace heddle::device {

struct Properties {
  /// The GPU that the rest describes. It outlives the device, and is never null.
  const models::Model *model = nullptr;
  std::string name;
  std::array<std::uint8_t, 16> uuid{};
  unsigned capabilityMajor = 0; ///< The compute capability whose limits these are.
  unsigned capabilityMinor = 0;
  unsigned multiprocessors = 0;
  unsigned workers = 0; ///< How many blocks really run at a time.
  unsigned clockKilohertz = 0;
  unsigned warpSize = 0;

  std::size_t memoryBytes = 0;
  std::size_t cacheBytes = 0; ///< The last level's.
  std::size_t constantBytes = 0;
  std::size_t maxArgumentBytes = 0;
  bool reachesHostMemory = true; ///< Kernels may use what the device has not been told about.

  Shape maxGrid{};
  Shape maxBlock{};
  unsigned maxThreadsPerBlock = 0;
  unsigned registersPerBlock = 0;
  /// What a block may use unless its program asks for more. It is for the API to enforce.
  std::size_t defaultSharedBytesPerBlock = 0;
  std::size_t maxSharedBytesPerBlock = 0;

  unsigned maxThreadsPerMultiprocessor = 0;
  unsigned maxBlocksPerMultiprocessor = 0;
  unsigned registersPerMultiprocessor = 0;
  std::size_t sharedBytesPerMultiprocessor = 0;

  /// For one of several devices that are alike.
  [[nodiscard]] std::array<std::uint8_t, 16> uuidOf(unsigned slot) const {
    std::array own = uuid;
    own[0] ^= slot;
    return own;
  }
};

enum class Limit : std::uint8_t {
  StackBytes, ///< Of each thread, as a GPU would count them.
  HeapBytes,  ///< For kernels' malloc. It cannot change once a kernel has allocated.
  PrintBytes, ///< How much of kernels' output is held back until the host waits.
};

class Device {
public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const Properties &properties() const = 0;
  [[nodiscard]] virtual Memory &memory() = 0;
  [[nodiscard]] virtual VirtualMemory &virtualMemory() = 0;
  /// Null unless a tool stands around the device.
  [[nodiscard]] virtual Witness *witness() { return nullptr; }
  /// Names the allocation of device memory that holds `address`, for VirtualMemory::openShared in
  /// another process. It may first have to wait for every queue. Fails with InvalidValue.
  [[nodiscard]] virtual SharedName share(const void *address) = 0;

  /// Gives the variables their addresses and first values; it compiles nothing, starts no thread
  /// and does not count as use before a fork. Fails with InvalidModule or OutOfMemory.
  [[nodiscard]] virtual std::shared_ptr<LoadedModule>
  load(Module module, std::span<const HostVariable> hostVariables = {}) = 0;

  /// These fail as Queue::launch would, and run nothing. Only `prepare` compiles the kernel.
  virtual void validate(const Launch &launch) const = 0;
  virtual void prepare(const Launch &launch) = 0;

  [[nodiscard]] virtual std::shared_ptr<Queue> createQueue() = 0;
  [[nodiscard]] virtual std::shared_ptr<Gate> createGate() = 0;
  /// Queue::finish for every queue, those that have been dropped too.
  virtual void finish() = 0;

  [[nodiscard]] virtual std::size_t limit(Limit limit) const = 0;
  /// Holds for later launches. Fails with InvalidValue or OutOfMemory.
  virtual void setLimit(Limit limit, std::size_t value) = 0;

  /// The first fault of a kernel since the last reset, or Forked, or Success. It takes no lock.
  [[nodiscard]] virtual Status fault() const noexcept = 0;

  /// Waits for the queues, then clears the fault, releases all memory and restores the limits.
  /// Queues and modules stay usable; variables keep their addresses and take their first values.
  virtual void reset() = 0;
};

/// The process's devices, as its settings describe them. They are made on the first call, cheaply,
/// and are never destroyed, so exit handlers may use them. Throws heddle::Error for a bad setting.
///
/// They are peers. Each has its own memory, modules and fault, and Memory::find knows only its own;
/// but they share the workers and one address space, and their queues may wait for each other.
[[nodiscard]] std::span<Device *const> devices();
/// A device like them and apart from them, for an API that must not share its faults and resets.
[[nodiscard]] Device &separateDevice();

} // namespace heddle::device

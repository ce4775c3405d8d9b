// Sharing with other processes: the 64 bytes that programs pass between them, and the memory of
// theirs that this process has opened.

#pragma once

#include "device/Device.h"

#include <map>
#include <mutex>
#include <unordered_map>

namespace heddle::cuda {

enum class Shared : std::uint8_t { Memory, PoolMemory, Event };

using IpcHandle = std::array<std::byte, 64>;

/// `pool` is the identity of the pool that the memory came from, if any.
[[nodiscard]] IpcHandle encodeHandle(Shared what, const device::SharedName &name,
                                     std::uint64_t pool = 0);
/// Fails with cudaErrorInvalidValue for anything else, or another pool's or version's.
[[nodiscard]] device::SharedName decodeHandle(Shared what, const IpcHandle &handle,
                                              std::uint64_t pool = 0);

class Imports {
public:
  explicit Imports(device::Device &device) : device(device) {}

  /// Opening it again gives the same address, and needs another `close`.
  [[nodiscard]] void *open(Shared what, const device::SharedName &name);
  [[nodiscard]] bool holds(Shared what, const void *base);
  /// The memory stays mapped while the result lives.
  [[nodiscard]] std::shared_ptr<std::byte> close(Shared what, const void *base);
  void clear();

private:
  using Key = std::tuple<Shared, std::uint64_t, std::uint64_t, std::uint64_t>;
  struct Import {
    Key key;
    std::shared_ptr<std::byte> data;
    std::size_t openings = 0;
  };

  device::Device &device;
  std::mutex mutex;
  std::map<Key, const void *> addresses;
  std::unordered_map<const void *, Import> imports;
};

} // namespace heddle::cuda

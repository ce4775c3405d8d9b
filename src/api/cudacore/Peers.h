// What devices are to each other: whose an address is, who may use whose memory, and who has to be
// waited for before it goes.

#pragma once

#include "api/cudacore/Context.h"

namespace heddle::cuda {

using device::DeviceSet;

inline constexpr DeviceSet everyDevice = ~DeviceSet{0};
[[nodiscard]] constexpr DeviceSet deviceBit(int ordinal) { return DeviceSet{1} << ordinal; }

struct Located : device::Allocation {
  Context *home; ///< The primary context of its device.
};

/// Memory::find and Memory::reserves, over every device.
[[nodiscard]] std::optional<Located> findMemory(const void *address);
[[nodiscard]] bool isReserved(const void *address);
/// The home of the memory at `address`. If no device knows it, `otherwise`, which will refuse it.
[[nodiscard]] Context &homeOf(const void *address, Context &otherwise);

[[nodiscard]] bool canBePeers(const Context &one, const Context &other);
/// It is one way: the kernels of `context` may then use the memory of `peer`.
void enablePeerAccess(Context &context, const Context &peer);
void disablePeerAccess(Context &context, const Context &peer);
[[nodiscard]] bool hasPeerAccess(const Context &context, const Context &home);
/// For a context that ends: in both ways.
void dropPeerAccess(const Context &context);

/// The command that `stream` has just been given uses memory of another device, `home`.
void noteVisit(Stream &stream, const Context &home);
/// Waits for what other devices may be doing with the memory of `home`: the commands that were
/// noted, and all those of the devices that have peer access or are among `users`.
void awaitVisitors(const Context &home, DeviceSet users = 0);

} // namespace heddle::cuda

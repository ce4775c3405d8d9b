// How ranks find each other. A unique id names a host: a thread of the process that made the id.
//
//   1. Each rank listens, and greets the host with its address.
//   2. When all have come, the host sends each the list of addresses.
//   3. Each rank connects to those below it, accepts those above it, and says that it is done.
//   4. When all are, the host lets them go.
//
// So the host sees any rank that ends on the way, and tells the others.

#pragma once

#include "api/nccl/Sockets.h"

namespace heddle::nccl {

inline constexpr int maxRanks = 4096;
/// Of the library's own threads.
inline constexpr std::size_t threadStackBytes = std::size_t{1} << 20;

/// Starts a host. Unless it `reachesNetwork`, only ranks on this machine can come.
[[nodiscard]] ncclUniqueId hostMeeting(bool reachesNetwork);
/// Ends the host of an id of this process's that will not be used.
void cancelMeeting(const ncclUniqueId &id);

/// Fails if it is no id.
[[nodiscard]] bool reachesNetwork(const ncclUniqueId &id);

/// Returns a socket for each other rank.
[[nodiscard]] std::vector<File> meet(const ncclUniqueId &id, int rank, int ranks,
                                     const Patience &patience);

} // namespace heddle::nccl

// From a group's calls to commands in streams. The calls on one device become one Exchange, which
// follows all their streams and is followed by them. It blocks one of the device's threads for host
// functions, and no worker.

#pragma once

#include "api/nccl/Exchange.h"

namespace heddle::nccl {

struct Request {
  std::shared_ptr<Communicator> communicator;
  std::shared_ptr<cuda::Stream> stream;
  Call call;
};

void launch(std::span<const Request> requests);

/// For the library's own calls, on the host's memory, which `owner` keeps. They take their turn
/// among the communicator's, in no stream. Returns their end.
[[nodiscard]] std::shared_ptr<device::Event>
launchAside(const std::shared_ptr<Communicator> &communicator, std::vector<Call> calls,
            std::shared_ptr<const void> owner);

} // namespace heddle::nccl

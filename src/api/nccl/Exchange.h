// Calls that make progress together, as a group's must. A communicator's sends and receives all
// start at once, and its collective calls run beside them, one after another.

#pragma once

#include "api/nccl/Communicator.h"

namespace heddle::nccl {

/// In the order of the communicators' addresses, which is that of their locks.
using Exchange = std::map<std::shared_ptr<Communicator>, std::vector<Call>>;

/// Blocks until each communicator's calls have ended or it has failed. Returns those that have.
std::vector<Communicator *> run(const Exchange &exchange);

} // namespace heddle::nccl

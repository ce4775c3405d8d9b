// The wording of races between commands, and between the host and a command.

#pragma once

#include "tools/check/host/Command.h"

namespace heddle::check {

/// One of the two accesses of a race.
struct Side {
  std::shared_ptr<const Record> record;
  Access access = Access::Read;
};

/// If either side is a free, it is a use after that.
void reportRace(const Side &one, const Side &other, Address address, device::Api api);
void reportHostRace(const Side &command, Address address, bool hostWrites, HostStack stack,
                    device::Api api);

} // namespace heddle::check

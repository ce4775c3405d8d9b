// What copies, fills and the libraries' routines do to the objects that they access.

#pragma once

#include "tools/check/host/Commands.h"

namespace heddle::check {

// Each of these runs in the queue just after its command, and ends that. They report an access
// outside its object or to a freed one, and update the shadows.

/// Only `withHostMemory` does the footprint include memory of no object.
void endCopy(Commands::Ticket &ticket, ObjectTable &objects, const device::Copy &copy,
             bool withHostMemory);
void endAccesses(Commands::Ticket &ticket, ObjectTable &objects,
                 std::span<const device::Operand> operands, bool withHostMemory);

/// `what` is as in "a copy writes".
void reportBadRange(const Tracked &object, Address start, std::size_t bytes, std::string_view what,
                    Location where);

} // namespace heddle::check

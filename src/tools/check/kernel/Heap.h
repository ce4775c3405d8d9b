// A kernel's malloc and free, on the device's own heap. What is freed waits a while before it goes
// back there, so that a stale pointer does not find a new owner at once.

#pragma once

#include "module/KernelAbi.h"
#include "tools/check/Objects.h"

namespace heddle::check {

/// Null if the heap has no room.
[[nodiscard]] void *allocateOnHeap(Objects &objects, const abi::BlockContext &context,
                                   std::uint64_t bytes, Location allocated);
void freeOnHeap(Objects &objects, const abi::BlockContext &context,
                const std::shared_ptr<Object> &object, Location freed);

} // namespace heddle::check

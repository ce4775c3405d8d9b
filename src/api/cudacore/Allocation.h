// Allocating and freeing memory, with CUDA's rules for empty sizes, failures and pitches.

#pragma once

#include "api/cudacore/Context.h"

namespace heddle::cuda {

/// No bytes give a null pointer, and so does a failure.
void allocate(Context &context, void **result, std::size_t bytes, device::MemoryKind kind,
              unsigned flags = 0);

/// Returns the pitch.
std::size_t allocatePitched(Context &context, void **result, const cudaExtent &extent);

/// Calls `attempt`. If memory runs out, it takes back what pools, graphs and frees in flight hold,
/// as a GPU would, and calls it again.
void withMemory(Context &context, const std::function<void()> &attempt);

/// Frees what begins at `base` and is of one of `kinds`, whichever call and device
/// allocated it. With no stream it waits first, because any command in flight may be using it.
void release(Context &context, void *base, std::initializer_list<device::MemoryKind> kinds,
             Stream *stream);

} // namespace heddle::cuda

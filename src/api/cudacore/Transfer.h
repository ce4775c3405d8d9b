// Copies and sets of any shape: their range checks, and when the host waits for them.

#pragma once

#include "api/cudacore/Streams.h"

namespace heddle::cuda {

/// Which form of a call was made. The kinds of memory decide whether the host really waits.
enum class Call : std::uint8_t { Synchronous, Asynchronous };

[[nodiscard]] inline device::Copy linear(void *destination, const void *source, std::size_t bytes) {
  return {.destination = destination, .source = source, .extent = {.bytes = bytes}};
}

[[nodiscard]] inline device::Extent extentOf(const cudaExtent &extent) {
  return {.bytes = extent.width, .rows = extent.height, .slices = extent.depth};
}

struct Corner {
  void *address;
  device::Pitch pitch;
};

/// Where the box at `position` begins. A pitch or a height that the box never crosses is ignored.
[[nodiscard]] Corner cornerOf(const cudaPitchedPtr &memory, const cudaPos &position,
                              const cudaExtent &extent, cudaError_t pitchError);

/// A part of a module's variable. `withHost` is the direction that the copy has if its other side
/// is the host.
[[nodiscard]] std::byte *symbolRange(Context &context, const void *symbol, std::size_t offset,
                                     std::size_t count, const cudaMemcpyKind &kind,
                                     cudaMemcpyKind withHost);

/// The checks of `copy` and `set`, for a graph's node, which may not be empty.
void requireValidCopy(Context &context, const device::Copy &copy, const cudaMemcpyKind &kind);
void requireValidSet(Context &context, const device::Fill &fill);

void copy(Stream &stream, device::Copy copy, const cudaMemcpyKind &kind, Call call);

/// For the calls that name both devices. A synchronous one between two comes after all their
/// earlier commands, and before all their later ones.
void copyBetweenPeers(Stream &stream, device::Copy box, const cudaMemcpyKind &kind, Call call);

void set(Stream &stream, const device::Fill &fill, Call call);

} // namespace heddle::cuda

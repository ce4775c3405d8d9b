// Where the bytes of a transfer lie, in a buffer or on the host.

#pragma once

#include "api/opencl/Memory.h"

namespace heddle::opencl::api {

/// A box of bytes, placed by its origin in something with pitches.
struct Rectangle {
  Rectangle(const size_t *origin, const size_t *region, device::Pitch given) {
    require(origin != nullptr && region != nullptr, CL_INVALID_VALUE,
            "an origin or the region is null");
    extent = {region[0], region[1], region[2]};
    require(extent.bytes != 0 && extent.rows != 0 && extent.slices != 0, CL_INVALID_VALUE,
            "the region is empty");
    pitch.row = given.row != 0 ? given.row : extent.bytes;
    require(pitch.row >= extent.bytes, CL_INVALID_VALUE,
            "the row pitch {} is less than the region's width {}", pitch.row, extent.bytes);
    const size_t plane = offsetOf(0, extent.rows, 0);
    pitch.slice = given.slice != 0 ? given.slice : plane;
    require(pitch.slice >= plane, CL_INVALID_VALUE,
            "the slice pitch {} is less than the {} bytes of a slice's rows", pitch.slice, plane);
    offset = offsetOf(origin[0], origin[1], origin[2]);
    span = offsetOf(extent.bytes, extent.rows - 1, extent.slices - 1);
  }

  [[nodiscard]] std::byte *in(const Buffer &buffer) const { return buffer.at(offset, span); }

  device::Extent extent;
  device::Pitch pitch;
  size_t offset;
  size_t span; ///< From its first byte to its last.

private:
  [[nodiscard]] size_t offsetOf(size_t x, size_t y, size_t z) const {
    const bool overflows = __builtin_mul_overflow(y, pitch.row, &y) ||
                           __builtin_mul_overflow(z, pitch.slice, &z) ||
                           __builtin_add_overflow(x, y, &x) || __builtin_add_overflow(x, z, &x);
    require(!overflows, CL_INVALID_VALUE, "the region lies beyond every address");
    return x;
  }
};

template <typename Byte>
Byte *hostBytes(Byte *pointer, size_t offset = 0) {
  require(pointer != nullptr, CL_INVALID_VALUE, "the host's pointer is null");
  return reinterpret_cast<Byte *>(reinterpret_cast<std::uintptr_t>(pointer) + offset);
}

} // namespace heddle::opencl::api

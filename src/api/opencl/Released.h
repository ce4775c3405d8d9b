// Tells a tool what becomes of memory objects. The device knows them only by their addresses, so
// the handles that were released lately are kept here with those.

#pragma once

namespace heddle::opencl::api {

/// Comes before a release. Returns false if `handle` is known to have no reference left.
[[nodiscard]] bool witnessRelease(const void *handle);
/// For a handle that stands for no object.
void witnessStaleUse(const void *handle);

} // namespace heddle::opencl::api

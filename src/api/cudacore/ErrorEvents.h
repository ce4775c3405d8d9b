// CUDA's errors, as the device's ErrorListener hears of them.

#pragma once

#include <driver_types.h>

namespace heddle::cuda {

/// The current entry point is about to return `error`, which its API calls `name`.
void announceFailure(cudaError_t error, const char *name) noexcept;

/// The program has been handed this thread's last error, or a stream's. It may be cudaSuccess.
void announceFetch(cudaError_t error) noexcept;

} // namespace heddle::cuda

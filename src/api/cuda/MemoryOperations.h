// The driver API's description of a stream's memory operations.

#pragma once

#include "api/cudacore/DriverTypes.h"
#include "api/cudacore/Work.h"

namespace heddle::cuda::driver {

[[nodiscard]] MemoryWork memoryWorkOf(const CUstreamBatchMemOpParams *operations, unsigned count,
                                      unsigned flags);

} // namespace heddle::cuda::driver

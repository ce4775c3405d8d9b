// The part of the CUDA client that `heddle cc` compiles.

#pragma once

#include "Episode.h"

#include <cuda_runtime.h>

namespace soak {

void launchAdvance(const Plan &plan, Step step, Word *data, cudaStream_t stream);

} // namespace soak

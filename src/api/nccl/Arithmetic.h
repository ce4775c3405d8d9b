// Reductions. Operands are taken in the order of their ranks, so a result never depends on timing,
// on the buffer's size or on who computes it. Floats of 8 and 16 bits are combined as floats of 32,
// and rounded once; those of 8 saturate. Integers wrap, before an average's division too.

#pragma once

#include "api/nccl/Call.h"

namespace heddle::nccl {

/// `output` may be one of `inputs`, which are as long.
void reduce(const Shape &shape, std::span<const std::byte *const> inputs,
            std::span<std::byte> output);
void multiply(const Scale &scale, const std::byte *input, std::span<std::byte> output);

} // namespace heddle::nccl

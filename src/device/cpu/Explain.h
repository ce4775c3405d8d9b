// What --explain says of a variant of a kernel.

#pragma once

#include "device/cpu/KernelLoader.h"

namespace heddle::device::cpu {

/// Writes to standard error. `note` is one more remark, unless it is empty.
void explainVariant(const KernelSource &kernel, const KernelVariant &variant,
                    const abi::KernelImage &image, std::string_view note = {});

} // namespace heddle::device::cpu

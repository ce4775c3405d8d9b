// The way from a module's code to one kernel's shared object.

#pragma once

#include "module/KernelVariant.h"
#include "module/Module.h"

namespace heddle {

/// As Compiler::compileForCpu.
[[nodiscard]] std::string compileForCpu(const Module &module, std::string_view kernelName,
                                        const KernelVariant &variant,
                                        const std::vector<std::string> &dumpStages);

} // namespace heddle

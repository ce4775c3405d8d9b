// Reads SPIR-V into the kernel form. Both functions throw Error, which names the instruction.

#pragma once

#include "frontend/opencl/Translation.h"

namespace heddle::spirv {

/// For a module of the OpenCL environment.
[[nodiscard]] opencl::Translation translateKernels(const opencl::Unit &unit,
                                                   llvm::LLVMContext &context);

/// The specialisation constants, with their default values. It refuses an invalid module, but
/// leaves what is only unsupported to the build, which has a log to explain it in.
[[nodiscard]] std::vector<opencl::Specialization> specializationsOf(std::string_view bytes);

} // namespace heddle::spirv

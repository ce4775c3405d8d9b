// SPIR-V from OpenCL C, and one kernel from a unit that has several.

#pragma once

#include "module/OpenClProgram.h"

#include <optional>

namespace heddle {

/// `bitcode` is what clang made of OpenCL C. The result has been validated. Its version is by
/// default the lowest that can say the code.
[[nodiscard]] std::string compileToSpirV(std::string_view bitcode, bool withLines,
                                         std::optional<unsigned> minorVersion);

/// The unit is clang's bitcode or SPIR-V, and has been checked.
[[nodiscard]] opencl::Unit keepKernel(opencl::Unit unit, std::string_view kernel);

} // namespace heddle

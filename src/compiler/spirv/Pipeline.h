// SPIR-V from OpenCL C, and one kernel from a unit that has several.

#pragma once

#include "module/OpenClProgram.h"

namespace heddle {

/// `bitcode` is what clang made of OpenCL C. The result has been validated.
[[nodiscard]] std::string compileToSpirV(std::string_view bitcode, bool withLines);

/// The unit is clang's bitcode or SPIR-V, and has been checked.
[[nodiscard]] opencl::Unit keepKernel(opencl::Unit unit, std::string_view kernel);

} // namespace heddle

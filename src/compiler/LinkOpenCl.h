// From an OpenCL program's units to what the runtime loads.

#pragma once

#include "module/OpenClProgram.h"

namespace heddle {

void checkOpenCl(const opencl::Unit &unit);
[[nodiscard]] opencl::Executable linkOpenCl(const std::vector<opencl::Unit> &units);

} // namespace heddle

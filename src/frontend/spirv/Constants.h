// The values of scalar constants, as a specialisation gives them.

#pragma once

#include "frontend/spirv/Binary.h"

namespace heddle::spirv {

/// The bytes of an instruction that defines a Boolean or a number. A Boolean has one.
[[nodiscard]] std::string bytesOfConstant(const Instruction &constant, const Binary &binary);

} // namespace heddle::spirv

// Pipes. Their instructions have the operands of the functions that clang calls.

#include "frontend/spirv/Step.h"

using namespace llvm;

namespace heddle::spirv::meaning {

Value *askPipe(Step &step) {
  const bool isWritten = step.typeOf(0).access == spv::AccessQualifier::WriteOnly;
  return step.forward(step.row.detail.name + (isWritten ? "_wo" : "_ro"));
}

Value *callAsGroup(Step &step) {
  return step.forward("__" + step.groupOf(0) + "_" + step.row.detail.name, 1);
}

} // namespace heddle::spirv::meaning

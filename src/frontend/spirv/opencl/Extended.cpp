// The extended instructions of OpenCL.std, which are OpenCL C's functions under nearly their names.

#include "frontend/spirv/opencl/KernelEnvironment.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace heddle::spirv {
namespace {

constexpr std::size_t first = 2;

/// Spells the name of a load or a store, and takes off the literal that goes into it.
std::string nameOfAccess(Step &step, StringRef name, std::size_t &end) {
  const bool isLoad = name.starts_with("vload");
  StringRef rounding;
  if (name.consume_back("_r"))
    rounding = roundingSuffix(step.instruction, --end);
  if (!name.consume_back("n"))
    return (name + rounding).str();
  const unsigned width = (isLoad ? step.result() : step.typeOf(first)).width();
  if (isLoad && step.word(--end) != width)
    step.instruction.invalid("its result does not have {} components", step.word(end));
  // vloada_half and vstorea_half of one element are written with these too.
  return (name + (width == 1 ? "" : std::to_string(width)) + rounding).str();
}

} // namespace

Value *KernelEnvironment::callExtended(Step &step, StringRef set) const {
  if (set != "OpenCL.std")
    step.instruction.unsupported("the extended instructions of " + set.str());
  const std::string spelled = spell(Enumeration::OpenClStd, step.word(1));
  if (isDigit(spelled.front()))
    step.instruction.invalid("OpenCL.std has no instruction {}", spelled);
  if (!step.result().isConcrete() && step.result().kind != Op::OpTypeVoid)
    step.instruction.invalid("there are no values of its result's type");

  StringRef stem = spelled;
  const bool isSigned = stem.consume_front("s_") || !stem.consume_front("u_");
  std::size_t end = step.size();
  const std::string name = stem.starts_with("vload") || stem.starts_with("vstore")
                               ? nameOfAccess(step, stem, end)
                               : StringSwitch<StringRef>(stem)
                                     .Case("fclamp", "clamp")
                                     .Case("fmin_common", "min")
                                     .Case("fmax_common", "max")
                                     .Default(stem)
                                     .str();
  SmallVector<opencl::Operand> operands;
  for (std::size_t index = first; index < end; ++index)
    operands.push_back(step.operand(index, isSigned));
  return step.call(name, step.result().ir, operands);
}

} // namespace heddle::spirv

// Branches, returns and calls.

#include "frontend/spirv/Step.h"

using namespace llvm;

namespace heddle::spirv::meaning {
namespace {

BasicBlock *target(Step &step, std::size_t index) {
  return &step.translator.block(step.word(index), step.instruction);
}

} // namespace

Value *phi(Step &step) { return step.translator.createPhi(step.instruction, step.result().ir); }

Value *callFunction(Step &step) {
  Function &callee = step.translator.function(step.word(0), step.instruction);
  if (step.size() - 1 != callee.arg_size())
    step.instruction.invalid("it has {} arguments for {} parameters", step.size() - 1,
                             callee.arg_size());
  if (callee.getReturnType() != step.result().ir)
    step.instruction.invalid("its result's type is not the function's");
  SmallVector<Value *> arguments;
  for (const Argument &parameter : callee.args()) {
    arguments.push_back(step[parameter.getArgNo() + 1]);
    if (arguments.back()->getType() != parameter.getType())
      step.instruction.invalid("%{} is not of its parameter's type", step.word(arguments.size()));
  }
  CallInst *call = step.builder.CreateCall(&callee, arguments);
  call->setAttributes(callee.getAttributes());
  return call;
}

Value *callExtended(Step &step) {
  const std::string set =
      step.translator.binary.definition(step.word(0), Op::OpExtInstImport, step.instruction)
          .string(0);
  if (isNonSemantic(set))
    return nullptr;
  if (!step.translator.isInFunction())
    step.instruction.invalid("it may not stand outside a function");
  return step.translator.environment.callExtended(step, set);
}

Value *callWithOperands(Step &step) { return step.forward(step.row.detail.name); }

Value *branch(Step &step) { return step.builder.CreateBr(target(step, 0)); }

Value *branchIf(Step &step) {
  return step.builder.CreateCondBr(step[0], target(step, 1), target(step, 2));
}

Value *branchOnValue(Step &step) {
  const unsigned bits = step.typeOf(0).ir->getIntegerBitWidth();
  SwitchInst *choice = step.builder.CreateSwitch(step[0], target(step, 1));
  SmallPtrSet<ConstantInt *, 16> seen;
  for (std::size_t next = 2; next < step.size(); ++next) {
    std::uint64_t literal = step.word(next++);
    if (bits == 64)
      literal |= std::uint64_t{step.word(next++)} << 32;
    ConstantInt *value = step.builder.getInt(APInt(64, literal).trunc(bits));
    if (!seen.insert(value).second)
      step.instruction.invalid("it has the case {} twice", literal);
    choice->addCase(value, target(step, next));
  }
  return choice;
}

Value *returnFromFunction(Step &step) {
  Value *value = step.size() == 0 ? nullptr : step[0];
  if (step.builder.getCurrentFunctionReturnType() !=
      (value ? value->getType() : step.builder.getVoidTy()))
    step.instruction.invalid("it does not give what the function's type says");
  return value ? step.builder.CreateRet(value) : step.builder.CreateRetVoid();
}

Value *unreachable(Step &step) { return step.builder.CreateUnreachable(); }

} // namespace heddle::spirv::meaning

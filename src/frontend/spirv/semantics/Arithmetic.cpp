// Arithmetic, logic and comparison. The kernel form defines every shift and division.

#include "frontend/spirv/Step.h"

using namespace llvm;

namespace heddle::spirv::meaning {
namespace {

using Binop = llvm::Instruction::BinaryOps;

Binop operatorOf(const Step &step) { return static_cast<Binop>(step.row.detail.number); }

/// The environment takes `contract` away again where an entry point forbids it.
Value *decorated(Step &step, Binop operation, Value *left, Value *right) {
  Value *value = step.builder.CreateBinOp(operation, left, right);
  auto *made = dyn_cast<BinaryOperator>(value);
  if (made && isa<OverflowingBinaryOperator>(made)) {
    made->setHasNoSignedWrap(step.decoration(Decoration::NoSignedWrap) != nullptr);
    made->setHasNoUnsignedWrap(step.decoration(Decoration::NoUnsignedWrap) != nullptr);
  } else if (made && is_contained({Binop::FAdd, Binop::FSub, Binop::FMul}, operation)) {
    made->setHasAllowContract(!step.decoration(Decoration::NoContraction));
  }
  return value;
}

Value *foldComponents(IRBuilder<> &builder, Binop operation, Value *vector, unsigned width) {
  Value *total = builder.CreateExtractElement(vector, std::uint64_t{0});
  for (const unsigned index : seq(1U, width))
    total = builder.CreateBinOp(operation, total, builder.CreateExtractElement(vector, index));
  return total;
}

Value *pairOf(Step &step, Value *first, Value *second) {
  const Type &pair = step.result();
  if (pair.kind != Op::OpTypeStruct || pair.members.size() != 2 ||
      *pair.members[0] != step.typeOf(0) || *pair.members[1] != step.typeOf(0))
    step.instruction.invalid("its result is not a structure of two like its operands");
  Value *half = step.builder.CreateInsertValue(Constant::getNullValue(pair.ir), first, 0);
  return step.builder.CreateInsertValue(half, second, 1);
}

Value *isNegative(IRBuilder<> &builder, Value *real) {
  llvm::Type *type = real->getType();
  return builder.CreateIsNeg(builder.CreateBitCast(
      real, type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()))));
}

} // namespace

Value *binary(Step &step) {
  Value *right = step[1];
  if (llvm::Instruction::isShift(operatorOf(step)))
    right = step.builder.CreateZExtOrTrunc(right, step.result().ir);
  return decorated(step, operatorOf(step), step[0], right);
}

Value *signedModulo(Step &step) {
  IRBuilder<> &builder = step.builder;
  Value *rest = builder.CreateSRem(step[0], step[1]);
  Value *signsDiffer = builder.CreateIsNeg(builder.CreateXor(rest, step[1]));
  Value *moves = builder.CreateAnd(signsDiffer, builder.CreateIsNotNull(rest));
  return builder.CreateSelect(moves, builder.CreateAdd(rest, step[1]), rest);
}

Value *negateInteger(Step &step) {
  return decorated(step, Binop::Sub, Constant::getNullValue(step.result().ir), step[0]);
}

Value *withCarry(Step &step) {
  IRBuilder<> &builder = step.builder;
  Value *low = builder.CreateBinOp(operatorOf(step), step[0], step[1]);
  Value *carries = operatorOf(step) == Binop::Add ? builder.CreateICmpULT(low, step[0])
                                                  : builder.CreateICmpULT(step[0], step[1]);
  return pairOf(step, low, builder.CreateZExt(carries, low->getType()));
}

Value *wideProduct(Step &step) {
  const bool isSigned = step.row.detail.name == "s";
  Value *low = step.builder.CreateMul(step[0], step[1]);
  return pairOf(
      step, low,
      step.call("mul_hi", low->getType(), {step.operand(0, isSigned), step.operand(1, isSigned)}));
}

Value *integerDot(Step &step) {
  const Type &given = step.typeOf(0);
  if (step.result().kind != Op::OpTypeInt || (!given.isVector() && !given.ir->isIntegerTy(32)))
    step.instruction.invalid("it takes vectors or packed words, and gives an integer");
  llvm::Type *vector =
      given.isVector() ? given.ir : FixedVectorType::get(step.builder.getInt8Ty(), 4);
  SmallVector<opencl::Operand, 3> operands;
  for (auto [index, sign] : enumerate(step.row.detail.name))
    operands.push_back({step.builder.CreateBitCast(step[index], vector), sign == 's'});
  if (step.instruction.opcode < Op::OpSDotAccSat)
    return step.call("dot", step.result().ir, operands);
  operands.push_back(step.operand(2));
  return step.call("dot_acc_sat", step.result().ir, operands);
}

Value *realRemainder(Step &step) {
  if (isa<Constant>(step[0]) && isa<Constant>(step[1]))
    if (Value *folded = ConstantFolder().FoldBinOp(Binop::FRem, step[0], step[1]))
      return folded;
  return step.call("fmod", step.result().ir, {step.operand(0), step.operand(1)});
}

Value *realModulo(Step &step) {
  IRBuilder<> &builder = step.builder;
  Value *rest = realRemainder(step);
  Value *isZero = builder.CreateFCmpOEQ(rest, Constant::getNullValue(rest->getType()));
  Value *moved = builder.CreateFAdd(rest, step[1]);
  moved = builder.CreateSelect(isZero, builder.CreateFNeg(rest), moved);
  Value *restIsNegative = isNegative(builder, rest);
  return builder.CreateSelect(builder.CreateXor(restIsNegative, isNegative(builder, step[1])),
                              moved, rest);
}

Value *negateReal(Step &step) { return step.builder.CreateFNeg(step[0]); }

Value *scale(Step &step) {
  const Type &vector = step.result();
  if (!vector.isVector())
    step.instruction.invalid("its result is not a vector");
  return decorated(step, Binop::FMul, step[0],
                   step.builder.CreateVectorSplat(vector.count, step.valueOf(1, *vector.element)));
}

Value *realDot(Step &step) {
  constexpr unsigned widestInOpenClC = 4;
  const Type &vector = step.typeOf(0);
  if (vector.width() <= widestInOpenClC)
    return step.call("dot", vector.scalar().ir, {step.operand(0), step.operand(1)});
  return foldComponents(step.builder, Binop::FAdd, step.builder.CreateFMul(step[0], step[1]),
                        vector.width());
}

Value *invert(Step &step) { return step.builder.CreateNot(step[0]); }

Value *countBits(Step &step) {
  return step.asResult(step.call("popcount", step.typeOf(0).ir, step.operand(0)));
}

Value *compare(Step &step) {
  return step.builder.CreateCmp(static_cast<CmpInst::Predicate>(step.row.detail.number), step[0],
                                step[1]);
}

Value *reduce(Step &step) {
  if (!step.typeOf(0).isVector())
    step.instruction.invalid("%{} is not a vector", step.word(0));
  return foldComponents(step.builder, operatorOf(step), step[0], step.typeOf(0).width());
}

Value *classify(Step &step) {
  const Type &type = step.typeOf(0);
  llvm::Type *answer =
      step.builder.getIntNTy(type.isVector() ? type.ir->getScalarSizeInBits() : 32);
  return step.asResult(
      step.call(step.row.detail.name, type.ir->getWithNewType(answer), step.operand(0)));
}

} // namespace heddle::spirv::meaning

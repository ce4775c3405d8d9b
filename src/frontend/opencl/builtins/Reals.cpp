#include "frontend/opencl/builtins/Reals.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

/// The real that is nearest to a number, and the side of that number on which it lies.
struct Nearest {
  Value *value;
  Value *isAbove;
  Value *isBelow;
};

Nearest nearestToReal(IRBuilderBase &builder, Value *real, Type *type) {
  Value *nearest = builder.CreateFPTrunc(real, type);
  Value *back = builder.CreateFPExt(nearest, real->getType());
  return {nearest, builder.CreateFCmpOGT(back, real), builder.CreateFCmpOLT(back, real)};
}

/// For an integer of at least 32 bits.
Nearest nearestToInteger(IRBuilderBase &builder, const Operand &from, Value *nearest) {
  Type *type = from.value->getType();
  Value *back = truncateToInteger(builder, nearest, type, from.isSigned);
  const auto above = from.isSigned ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT;
  const int valueBits = static_cast<int>(type->getScalarSizeInBits()) - (from.isSigned ? 1 : 0);
  Value *isOutOfRange = builder.CreateFCmpOGE(
      nearest, ConstantFP::get(nearest->getType(), std::ldexp(1.0, valueBits)));
  return {nearest, builder.CreateOr(builder.CreateICmp(above, back, from.value), isOutOfRange),
          builder.CreateICmp(above, from.value, back)};
}

/// The bits of the neighbour that a directed mode asks for. Neighbours' bits differ by one, and
/// that holds for zeros and infinities too.
Value *directedBits(IRBuilderBase &builder, const Nearest &nearest, Rounding mode) {
  Value *bits = bitsOf(builder, nearest.value);
  Type *type = bits->getType();
  Value *isNegative = builder.CreateIsNeg(bits);
  if (mode == Rounding::TowardZero) {
    Value *isTooFar = builder.CreateSelect(isNegative, nearest.isBelow, nearest.isAbove);
    return builder.CreateSub(bits, builder.CreateZExt(isTooFar, type));
  }
  Value *upward = builder.CreateOr(builder.CreateSExt(isNegative, type), 1);
  return mode == Rounding::Up
             ? builder.CreateSelect(nearest.isBelow, builder.CreateAdd(bits, upward), bits)
             : builder.CreateSelect(nearest.isAbove, builder.CreateSub(bits, upward), bits);
}

/// A float that rounds to the same half in every mode: an odd last bit stands for what was lost.
Value *roundToOddFloat(IRBuilderBase &builder, Value *real) {
  Type *floats = real->getType()->getWithNewType(builder.getFloatTy());
  const Nearest nearest = nearestToReal(builder, real, floats);
  Value *bits = directedBits(builder, nearest, Rounding::TowardZero);
  Value *isInexact = builder.CreateOr(nearest.isAbove, nearest.isBelow);
  return builder.CreateBitCast(
      builder.CreateOr(bits, builder.CreateZExt(isInexact, bits->getType())), floats);
}

Value *integerToReal(IRBuilderBase &builder, const Operand &from, Type *type, Rounding mode) {
  Value *nearest = builder.CreateCast(from.isSigned ? Instruction::SIToFP : Instruction::UIToFP,
                                      from.value, type);
  const int bits = static_cast<int>(from.value->getType()->getScalarSizeInBits());
  if (mode == Rounding::Nearest || bits <= type->getFPMantissaWidth())
    return nearest;
  return builder.CreateBitCast(
      directedBits(builder, nearestToInteger(builder, from, nearest), mode), type);
}

} // namespace

std::optional<Rounding> roundingOf(StringRef name) {
  return StringSwitch<std::optional<Rounding>>(name)
      .EndsWith("_rte", Rounding::Nearest)
      .EndsWith("_rtz", Rounding::TowardZero)
      .EndsWith("_rtp", Rounding::Up)
      .EndsWith("_rtn", Rounding::Down)
      .Default(std::nullopt);
}

Value *convertToReal(IRBuilderBase &builder, const Operand &from, Type *type, Rounding mode) {
  Value *real = from.value;
  if (real->getType() == type)
    return real;
  // Halves go by way of floats. An integer that a float does not hold is beyond every half.
  if (real->getType()->isIntOrIntVectorTy())
    real = integerToReal(builder, from, withoutHalves(type), mode);
  else if (type->getScalarType()->isHalfTy() && real->getType()->getScalarType()->isDoubleTy())
    real = roundToOddFloat(builder, real);
  real = withoutHalves(builder, real);

  if (mode == Rounding::Nearest ||
      real->getType()->getScalarSizeInBits() <= type->getScalarSizeInBits())
    return builder.CreateFPCast(real, type);
  return builder.CreateBitCast(directedBits(builder, nearestToReal(builder, real, type), mode),
                               type);
}

Value *truncateToInteger(IRBuilderBase &builder, Value *real, Type *type, bool isSigned) {
  // The builder would fold a constant that is out of range into poison.
  return builder.Insert(
      CastInst::Create(isSigned ? Instruction::FPToSI : Instruction::FPToUI, real, type));
}

Type *withoutHalves(Type *type) {
  return type->getScalarType()->isHalfTy()
             ? type->getWithNewType(Type::getFloatTy(type->getContext()))
             : type;
}

Value *withoutHalves(IRBuilderBase &builder, Value *value) {
  Type *type = withoutHalves(value->getType());
  return type == value->getType() ? value : builder.CreateFPExt(value, type);
}

Value *emitInFloats(const Call &call, function_ref<Value *(Call &)> emit) {
  Call widened = call;
  widened.result = withoutHalves(call.result);
  for (Operand &operand : widened.operands)
    operand.value = withoutHalves(call.builder, operand.value);
  Value *result = emit(widened);
  if (result->getType() != widened.result)
    call.refuse();
  return widened.result == call.result ? result : call.builder.CreateFPTrunc(result, call.result);
}

Value *bitsOf(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  return builder.CreateBitCast(
      value, type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits())));
}

Values elementsOf(IRBuilderBase &builder, Value *value) {
  if (!value->getType()->isVectorTy())
    return {value};
  return map_to_vector<4>(seq(widthOf(value->getType())), [&](unsigned index) {
    return builder.CreateExtractElement(value, index);
  });
}

Values valuesOf(const Call &call) {
  return map_to_vector<4>(call.operands, [](const Operand &operand) { return operand.value; });
}

Value *createVariable(IRBuilderBase &builder, Type *type) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type, space::generic);
}

Value *callMaths(IRBuilderBase &builder, StringRef name, Type *real, Type *result,
                 ArrayRef<Value *> operands) {
  const auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  const FunctionCallee function = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      ("__heddle_" + name + (real->isFloatTy() ? "f" : "")).str(),
      FunctionType::get(result, types, false));
  return builder.CreateCall(function, operands);
}

} // namespace heddle::opencl

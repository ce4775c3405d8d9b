// The relational functions. A scalar's truth is 1. In a vector, truth is written with every bit
// set, and read from the highest.

#include "frontend/opencl/builtins/Reals.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

Value *truth(Call &call, Value *condition) {
  return call.builder.CreateIntCast(condition, call.result, call.result->isVectorTy());
}

/// A lone operand is compared with itself.
template <CmpInst::Predicate predicate>
Value *compare(Call &call) {
  return truth(call, call.builder.CreateFCmp(predicate, call[0], call.operands.back().value));
}

/// The magnitude of the first operand, against a number of its format.
Value *magnitudeIs(Call &call, CmpInst::Predicate predicate,
                   APFloat (*limit)(const fltSemantics &, bool isNegative)) {
  IRBuilder<> &builder = call.builder;
  Type *type = call[0]->getType();
  Value *magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, withoutHalves(builder, call[0]));
  Constant *bound = ConstantFP::get(type, limit(type->getScalarType()->getFltSemantics(), false));
  return builder.CreateFCmp(predicate, magnitude, withoutHalves(builder, bound));
}

template <CmpInst::Predicate predicate>
Value *againstInfinity(Call &call) {
  return truth(call, magnitudeIs(call, predicate, APFloat::getInf));
}

Value *isNormal(Call &call) {
  Value *isFinite = magnitudeIs(call, CmpInst::FCMP_OLT, APFloat::getInf);
  Value *isLarge = magnitudeIs(call, CmpInst::FCMP_OGE, APFloat::getSmallestNormalized);
  return truth(call, call.builder.CreateAnd(isFinite, isLarge));
}

Value *signBit(Call &call) {
  return truth(call, call.builder.CreateIsNeg(bitsOf(call.builder, call[0])));
}

template <Instruction::BinaryOps operation>
Value *reduce(Call &call) {
  Value *bits = nullptr;
  for (Value *element : elementsOf(call.builder, call[0]))
    bits = bits ? call.builder.CreateBinOp(operation, bits, element) : element;
  return truth(call, call.builder.CreateIsNeg(bits));
}

Value *selectBits(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *first = bitsOf(builder, call[0]);
  Value *differing = builder.CreateXor(first, bitsOf(builder, call[1]));
  Value *changes = builder.CreateAnd(differing, bitsOf(builder, call[2]));
  return builder.CreateBitCast(builder.CreateXor(first, changes), call.result);
}

Value *selectElements(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *condition =
      call.result->isVectorTy() ? builder.CreateIsNeg(call[2]) : builder.CreateIsNotNull(call[2]);
  return builder.CreateSelect(condition, call[1], call[0]);
}

constexpr Builtin table[] = {
    {"isequal", "UFF", inFloats<compare<CmpInst::FCMP_OEQ>>},
    {"isnotequal", "UFF", inFloats<compare<CmpInst::FCMP_UNE>>},
    {"isgreater", "UFF", inFloats<compare<CmpInst::FCMP_OGT>>},
    {"isgreaterequal", "UFF", inFloats<compare<CmpInst::FCMP_OGE>>},
    {"isless", "UFF", inFloats<compare<CmpInst::FCMP_OLT>>},
    {"islessequal", "UFF", inFloats<compare<CmpInst::FCMP_OLE>>},
    {"islessgreater", "UFF", inFloats<compare<CmpInst::FCMP_ONE>>},
    {"isordered", "UFF", inFloats<compare<CmpInst::FCMP_ORD>>},
    {"isunordered", "UFF", inFloats<compare<CmpInst::FCMP_UNO>>},
    {"isnan", "UF", inFloats<compare<CmpInst::FCMP_UNO>>},
    {"isfinite", "UF", againstInfinity<CmpInst::FCMP_OLT>},
    {"isinf", "UF", againstInfinity<CmpInst::FCMP_OEQ>},
    {"isnormal", "UF", isNormal},
    {"signbit", "UF", signBit},
    {"any", "wI", reduce<Instruction::Or>},
    {"all", "wI", reduce<Instruction::And>},
    {"bitselect", "TTTT", selectBits},
    {"select", "TTTU", selectElements},
};

} // namespace

ArrayRef<Builtin> relationalBuiltins() { return table; }

} // namespace heddle::opencl

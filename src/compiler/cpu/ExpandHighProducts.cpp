// Builds the high half of a product of 64 bits, and with it division by a constant, from products
// of 32 bits. CPUs have those for vectors, and LLVM would go lane by lane.
//
// Before:
//   %h = trunc (lshr (mul (zext <8 x i64> %a to i128), (zext %b)), 64) to i64
//   %q = udiv <8 x i64> %n, splat (10)
// After:
//   %h = %a.high * %b.high + the carries of the three other products
//   %q = lshr (the same for %n and 0xcccccccccccccccd), 3
//
// Leaves: scalars, and vectors of two elements, for which scalar products are faster.

#include "compiler/cpu/Lowering.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

class Expansion : IRBuilder<> {
public:
  explicit Expansion(Instruction &instruction) : IRBuilder(&instruction), original(instruction) {}

  /// These two give null if the instruction is something else.
  Value *halfOfProduct();
  Value *division();

private:
  Value *highProduct(Value *a, Value *b, bool isSigned);
  Value *unsignedQuotient(Value *dividend, const APInt &divisor);
  Value *signedQuotient(Value *dividend, const APInt &divisor);

  Instruction &original;
};

Value *Expansion::highProduct(Value *a, Value *b, bool isSigned) {
  const auto low = [&](Value *x) { return CreateAnd(x, UINT32_MAX); };
  const auto high = [&](Value *x) { return CreateLShr(x, 32); };
  const std::array ofA{low(a), high(a)};
  const std::array ofB{low(b), high(b)};
  Value *carry = high(CreateMul(ofA[0], ofB[0]));
  Value *first = CreateAdd(CreateMul(ofA[1], ofB[0]), carry);
  carry = low(first);
  Value *second = CreateAdd(CreateMul(ofA[0], ofB[1]), carry);
  Value *result = CreateMul(ofA[1], ofB[1]);
  for (Value *middle : {first, second})
    result = CreateAdd(result, high(middle));
  if (isSigned)
    for (const auto &[factor, other] : {std::pair(a, b), std::pair(b, a)})
      result = CreateSub(result, CreateAnd(CreateAShr(factor, 63), other));
  return result;
}

Value *Expansion::halfOfProduct() {
  Value *wide = nullptr;
  if (!match(&original, m_Trunc(m_Value(wide))) || !wide->getType()->isIntOrIntVectorTy(128))
    return nullptr;
  const bool isHigh = match(wide, m_Shr(m_Value(), m_SpecificInt(64)));
  std::array<Value *, 2> factors{};
  if (!match(isHigh ? cast<User>(wide)->getOperand(0) : wide,
             m_Mul(m_Value(factors[0]), m_Value(factors[1]))))
    return nullptr;
  const DataLayout &layout = original.getDataLayout();
  const bool isSigned = any_of(
      factors, [&](Value *x) { return computeKnownBits(x, layout).countMaxActiveBits() > 64; });
  if (isSigned &&
      any_of(factors, [&](Value *x) { return ComputeMaxSignificantBits(x, layout) > 64; }))
    return nullptr;

  Type *type = original.getType();
  for (Value *&factor : factors) {
    Value *narrow = nullptr;
    const bool wasExtended =
        match(factor, m_ZExtOrSExt(m_Value(narrow))) && narrow->getType() == type;
    factor = CreateFreeze(wasExtended ? narrow : CreateTrunc(factor, type));
  }
  return isHigh ? highProduct(factors[0], factors[1], isSigned) : CreateMul(factors[0], factors[1]);
}

Value *Expansion::unsignedQuotient(Value *dividend, const APInt &divisor) {
  const auto recipe = UnsignedDivisionByConstantInfo::get(divisor);
  Value *result = highProduct(CreateLShr(dividend, recipe.PreShift),
                              ConstantInt::get(dividend->getType(), recipe.Magic), false);
  if (recipe.IsAdd)
    result = CreateAdd(CreateLShr(CreateSub(dividend, result), 1), result);
  return CreateLShr(result, recipe.PostShift);
}

Value *Expansion::signedQuotient(Value *dividend, const APInt &divisor) {
  const auto recipe = SignedDivisionByConstantInfo::get(divisor);
  Value *result = highProduct(dividend, ConstantInt::get(dividend->getType(), recipe.Magic), true);
  if (recipe.Magic.isNegative() != divisor.isNegative())
    result = divisor.isNegative() ? CreateSub(result, dividend) : CreateAdd(result, dividend);
  result = CreateAShr(result, recipe.ShiftAmount);
  return CreateAdd(result, CreateLShr(result, 63));
}

Value *Expansion::division() {
  const unsigned opcode = original.getOpcode();
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const APInt *divisor = nullptr;
  if (!original.isIntDivRem() || !match(original.getOperand(1), m_APInt(divisor)) ||
      (isSigned ? divisor->abs() : *divisor).popcount() < 2)
    return nullptr;
  Value *dividend = CreateFreeze(original.getOperand(0));
  Value *quotient =
      isSigned ? signedQuotient(dividend, *divisor) : unsignedQuotient(dividend, *divisor);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
    return quotient;
  return CreateSub(dividend, CreateMul(quotient, original.getOperand(1)));
}

} // namespace

void expandHighProducts(Function &function, const Machine &machine) {
  if (machine.vectorBytes() <= 16)
    return;
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction &instruction : instructions(function)) {
    const auto *type = dyn_cast<FixedVectorType>(instruction.getType());
    if (!type || !type->isIntOrIntVectorTy(64) || type->getNumElements() <= 2)
      continue;
    Expansion expansion(instruction);
    if (Value *result =
            isa<TruncInst>(instruction) ? expansion.halfOfProduct() : expansion.division()) {
      instruction.replaceAllUsesWith(result);
      replaced.emplace_back(&instruction);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

} // namespace heddle

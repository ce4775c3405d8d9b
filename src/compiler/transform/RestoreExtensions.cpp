// Spells the sign extension of an index that was cut to 32 bits as what it is. LLVM writes it as
// shifts, through which no shape passes.
//
// Before (from `int i = get_global_id(0); p[i + 1]`):
//   %w = ashr (add (shl i64 %id, 32), 1 << 32), 32
// After:
//   %w = sext (add (trunc %id to i32), 1) to i64

#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

constexpr unsigned half = 32;

/// The upper half of a value whose lower half is zero by its form; else null.
Value *upperHalf(IRBuilder<> &builder, Value *value, unsigned depth = 4) {
  Type *word = builder.getInt32Ty();
  const APInt *constant = nullptr;
  Value *source = nullptr;
  if (match(value, m_APInt(constant)))
    return constant->countr_zero() >= half ? builder.getInt(constant->extractBits(half, half))
                                           : nullptr;
  if (match(value, m_Shl(m_Value(source), m_APInt(constant))) && constant->uge(half) &&
      constant->ult(2 * half)) {
    Value *narrow = builder.CreateTrunc(source, word);
    return *constant == half ? narrow : builder.CreateShl(narrow, constant->getZExtValue() - half);
  }
  auto *operation = dyn_cast<BinaryOperator>(value);
  if (!operation || depth == 0)
    return nullptr;
  auto upperOf = [&](unsigned index) {
    return upperHalf(builder, operation->getOperand(index), depth - 1);
  };
  if (operation->getOpcode() == Instruction::Mul) {
    for (const unsigned index : {0, 1})
      if (Value *factor = upperOf(index))
        return builder.CreateMul(builder.CreateTrunc(operation->getOperand(1 - index), word),
                                 factor);
  } else if (is_contained({Instruction::Add, Instruction::Sub}, operation->getOpcode())) {
    Value *left = upperOf(0);
    if (Value *right = left ? upperOf(1) : nullptr)
      return builder.CreateBinOp(operation->getOpcode(), left, right);
  }
  return nullptr;
}

} // namespace

void restoreExtensions(Function &function) {
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &shift : instructions(function)) {
    Value *source = nullptr;
    const APInt *count = nullptr;
    if (!shift.getType()->isIntegerTy(2 * half) ||
        !match(&shift, m_AShr(m_Value(source), m_APInt(count))) || count->ugt(half))
      continue;
    IRBuilder<> builder(&shift);
    Value *narrow = upperHalf(builder, source);
    if (!narrow)
      continue;
    Value *wide = builder.CreateSExt(narrow, shift.getType());
    shift.replaceAllUsesWith(
        *count == half ? wide : builder.CreateShl(wide, half - count->getZExtValue()));
    unused.emplace_back(&shift);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace heddle

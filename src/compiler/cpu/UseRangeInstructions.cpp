// Has AVX-512's vrange take minima and maxima. Like a GPU, it prefers a number to a quiet NaN and
// puts -0 below +0, for which LLVM takes six instructions.
//
// Before (%x was loaded, and so may be a signalling NaN):
//   %m = call <16 x float> @llvm.maximumnum(%sum, %x)
// After:
//   %m = call <16 x float> @llvm.x86.avx512.mask.range.ps.512(%sum, canonicalize(%x), max, ...)
//
// Leaves: those with a constant, which LLVM does in one or two instructions.

#include "compiler/Vectors.h"
#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr unsigned registerBits = 512;
// The immediates: which to take, with its own sign; and the current rounding mode.
constexpr unsigned takesLesser = 4;
constexpr unsigned takesGreater = 5;
constexpr unsigned roundsAsSet = 4;

Intrinsic::ID intrinsicOf(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

bool isMinOrMax(const Value *value) {
  return is_contained({Intrinsic::minimumnum, Intrinsic::maximumnum}, intrinsicOf(value));
}

/// Arithmetic makes no signalling NaN. LLVM's analysis of that does not follow a loop's phi.
bool maySignal(const Value *operand) {
  constexpr unsigned maxInspected = 16;
  SmallSetVector<const Value *, maxInspected> sources;
  sources.insert(operand);
  for (unsigned next = 0; next < sources.size(); ++next) {
    const Value *source = sources[next];
    if (next == maxInspected)
      return true;
    if (const auto *phi = dyn_cast<PHINode>(source))
      sources.insert_range(phi->operand_values());
    else if (const auto *select = dyn_cast<SelectInst>(source))
      sources.insert_range(drop_begin(select->operand_values()));
    else if (!isa<BinaryOperator, SIToFPInst, UIToFPInst>(source) && !isMinOrMax(source) &&
             intrinsicOf(source) != Intrinsic::fma &&
             !PatternMatch::match(source, PatternMatch::m_NonNaN()))
      return true;
  }
  return false;
}

void quietenOperands(CallInst &call) {
  for (Use &operand : call.args())
    if (maySignal(operand))
      operand = IRBuilder<>(&call).CreateUnaryIntrinsic(Intrinsic::canonicalize, operand);
}

void replaceWithRange(CallInst &call) {
  IRBuilder<> builder(&call);
  const auto *type = cast<FixedVectorType>(call.getType());
  const unsigned length = registerBits / type->getScalarSizeInBits();
  const unsigned choice = intrinsicOf(&call) == Intrinsic::minimumnum ? takesLesser : takesGreater;
  SmallVector<Value *> results;
  for (unsigned first = 0; first < type->getNumElements(); first += length) {
    Value *left = sliceOf(builder, call.getOperand(0), first, length);
    Value *right = sliceOf(builder, call.getOperand(1), first, length);
    results.push_back(builder.CreateIntrinsic(
        type->getElementType()->isFloatTy() ? Intrinsic::x86_avx512_mask_range_ps_512
                                            : Intrinsic::x86_avx512_mask_range_pd_512,
        {left, right, builder.getInt32(choice), left,
         Constant::getAllOnesValue(builder.getIntNTy(length)), builder.getInt32(roundsAsSet)}));
  }
  replaceInstruction(call, joinSlices(builder, results));
}

} // namespace

void useRangeInstructions(Function &function, const Machine &machine) {
  if (!machine.hasMaskRegisters())
    return;
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function)) {
    const Type *type = instruction.getType();
    if (isMinOrMax(&instruction) && type->getScalarSizeInBits() >= 32 &&
        type->getPrimitiveSizeInBits() % registerBits == 0 &&
        none_of(cast<CallInst>(instruction).args(), IsaPred<Constant>))
      calls.push_back(cast<CallInst>(&instruction));
  }
  for (CallInst *call : calls)
    quietenOperands(*call);
  for (CallInst *call : calls)
    replaceWithRange(*call);
}

} // namespace heddle

// Keeps masks as whole words, on CPUs with no mask registers. That is what comparisons give and
// blends take; LLVM would pack a mask into bytes between blocks, and unpack it for each use.
//
// Before:
//   %m = phi <8 x i1> ...
//   %n = and <8 x i1> %m, (fcmp olt %x, %y)
//   %v = select %n, %a, %b
// After:
//   %m = phi <8 x i32> ...
//   %n = and <8 x i32> %m, (sext (fcmp olt %x, %y))
//   %v = select (icmp slt %n, 0), %a, %b          ; one blend by the sign bit
//
// Needs: vectors that are split into registers. No pass of LLVM's optimiser may follow.

#include "compiler/cpu/Lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

class MaskWidener {
public:
  MaskWidener(Function &function, const Machine &machine)
      : function(function), builder(function.getContext()),
        narrow(FixedVectorType::get(builder.getInt1Ty(), machine.vectorBytes() / 4)),
        wide(narrow->getWithNewBitWidth(32)) {}

  void run();

private:
  Value *wordsOf(Value *mask);
  Value *computeInWords(Instruction &instruction);
  Value *resized(Value *mask, Type *like);
  Value *replaceUser(Instruction &user);

  Function &function;
  IRBuilder<> builder;
  Type *narrow;
  Type *wide;
  DenseMap<Value *, Value *> words;
};

Value *MaskWidener::wordsOf(Value *mask) {
  if (Value *known = words.lookup(mask))
    return known;
  // The back end takes a whole constant for undefined more readily than the optimiser does.
  if (auto *constant = dyn_cast<Constant>(mask))
    mask = Constant::replaceUndefsWith(constant, builder.getFalse());
  return builder.CreateSExt(isa<UndefValue>(mask) ? Constant::getNullValue(narrow) : mask, wide);
}

/// For an instruction that makes a mask from others.
Value *MaskWidener::computeInWords(Instruction &instruction) {
  auto operand = [&](unsigned index) { return wordsOf(instruction.getOperand(index)); };
  if (instruction.isBitwiseLogicOp())
    return builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), operand(0),
                               operand(1));
  if (isa<FreezeInst>(instruction))
    return builder.CreateFreeze(operand(0));
  if (isa<SelectInst>(instruction)) {
    if (instruction.getOperand(0)->getType() != narrow)
      return builder.CreateSelect(instruction.getOperand(0), operand(1), operand(2));
    return builder.CreateOr(
        builder.CreateAnd(builder.CreateFreeze(operand(1)), operand(0)),
        builder.CreateAnd(builder.CreateFreeze(operand(2)), builder.CreateNot(operand(0))));
  }
  Value *flag = nullptr;
  if (match(&instruction,
            m_Shuffle(m_InsertElt(m_Value(), m_Value(flag), m_Zero()), m_Value(), m_ZeroMask())))
    return builder.CreateVectorSplat(cast<VectorType>(wide)->getElementCount(),
                                     builder.CreateSExt(flag, builder.getInt32Ty()));
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
      shuffle && shuffle->getOperand(0)->getType() == narrow)
    return builder.CreateShuffleVector(operand(0), operand(1), shuffle->getShuffleMask());
  return nullptr;
}

/// With elements of the size that `like` has.
Value *MaskWidener::resized(Value *mask, Type *like) {
  const unsigned bits = function.getDataLayout().getTypeSizeInBits(like->getScalarType());
  return builder.CreateSExtOrTrunc(wordsOf(mask), wide->getWithNewBitWidth(bits));
}

/// For an instruction that takes a mask. Returns what replaces it, or else changes its operands.
Value *MaskWidener::replaceUser(Instruction &user) {
  Type *type = user.getType();
  Value *first = user.getOperand(0);
  // Beside its comparison, LLVM finds such things as minima.
  const auto *comparison = dyn_cast<CmpInst>(first);
  if (comparison && comparison->getParent() == user.getParent() && isa<SelectInst, CastInst>(user))
    return nullptr;

  if (isa<SExtInst>(user))
    return resized(first, type);
  if (isa<ZExtInst>(user))
    return builder.CreateNeg(resized(first, type));
  Value *kept = nullptr;
  const bool clearsOthers = match(&user, m_Select(m_Value(), m_Value(kept), m_Zero()));
  if (first->getType() == narrow && type->getScalarSizeInBits() == 32 &&
      (clearsOthers || match(&user, m_Select(m_Value(), m_Zero(), m_Value(kept))))) {
    Value *bits = builder.CreateBitCast(builder.CreateFreeze(kept), wide);
    return builder.CreateBitCast(
        builder.CreateAnd(bits, clearsOthers ? wordsOf(first) : builder.CreateNot(wordsOf(first))),
        type);
  }
  for (Use &operand : user.operands())
    if (words.contains(operand))
      operand =
          builder.CreateIsNeg(isa<SelectInst>(user) ? resized(operand, type) : wordsOf(operand));
  return nullptr;
}

void MaskWidener::run() {
  SmallVector<Instruction *> originals;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(originals, make_pointer_range(*block));

  SmallVector<PHINode *> phis;
  SmallVector<WeakTrackingVH> unused;
  for (Instruction *instruction : originals) {
    builder.SetInsertPoint(instruction);
    const bool isMask = instruction->getType() == narrow;
    Value *result = nullptr;
    if (auto *phi = dyn_cast<PHINode>(instruction); phi && isMask)
      result = builder.CreatePHI(wide, phis.emplace_back(phi)->getNumIncomingValues());
    else if (isMask)
      result = computeInWords(*instruction);

    if (!result &&
        any_of(instruction->operands(), [&](Value *operand) { return words.contains(operand); })) {
      Value *replacement = replaceUser(*instruction);
      if (replacement) {
        instruction->replaceAllUsesWith(replacement);
        unused.emplace_back(instruction);
      }
    }
    if (!isMask)
      continue;
    if (!result) {
      builder.SetInsertPoint(instruction->getNextNode());
      result = builder.CreateSExt(instruction, wide);
    }
    words[instruction] = result;
    unused.emplace_back(instruction);
    unused.emplace_back(result);
  }

  for (PHINode *phi : phis) {
    for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks())) {
      builder.SetInsertPoint(block->getTerminator());
      cast<PHINode>(words.at(phi))->addIncoming(wordsOf(incoming), block);
    }
  }
  for (PHINode *phi : phis)
    for (Use &incoming : phi->incoming_values())
      incoming = PoisonValue::get(narrow);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace

void widenMasks(Function &function, const Machine &machine) {
  if (!machine.hasMaskRegisters())
    MaskWidener(function, machine).run();
}

} // namespace heddle

// Computes an index in 64 bits where that spares the run-time test of a guarded shape.
//
// Before (lane n of %i may have wrapped round where lane 0 has not, for all the shapes can tell):
//   %i = add nsw i32 %row, %column
//   %w = sext i32 %i to i64
// After (the same in every active lane, since `nsw` rules out overflow there):
//   %w = add i64 (sext %row), (sext %column)
//
// Leaves: varying indices, since gathers are faster with 32-bit ones; and a phi that would need a
// new guard in each turn, since it would carry every lane's value round its loop.

#include "compiler/analysis/Evolution.h"
#include "compiler/analysis/ShapeAnalysis.h"
#include "compiler/analysis/ShapeRules.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include <bit>
#include <utility>

using namespace llvm;

namespace heddle {
namespace {

bool commutesWithExtension(const Instruction &instruction, bool isSigned) {
  if (const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&instruction))
    return disjoint->isDisjoint();
  return isa<BinaryOperator>(instruction) && isa<OverflowingBinaryOperator>(instruction) &&
         (isSigned ? instruction.hasNoSignedWrap() : instruction.hasNoUnsignedWrap());
}

/// Whether each group lies within one unit of its base's alignment, and so cannot wrap round.
bool isAligned(const Shape &shape) {
  return !shape.isGuarded() && all_of(seq(shape.lanes()), [&](unsigned lane) {
    const std::int64_t offset = shape.offset(lane);
    return offset >= 0 &&
           std::cmp_less_equal(std::bit_width<std::uint64_t>(offset), shape.alignment());
  });
}

class Widener {
public:
  Widener(Function &function, const ShapeAnalysis &shapes)
      : shapes(shapes), builder(function.getContext()), entry(function.getEntryBlock()) {}

  Value *widen(Value *value, bool isSigned) {
    if (Value *known = widened.lookup({value, isSigned}))
      return known;
    auto *instruction = dyn_cast<Instruction>(value);
    Value *wide = nullptr;
    if (instruction && mayWrap(value)) {
      if (auto *phi = dyn_cast<PHINode>(instruction); phi && widensWhole(*phi, isSigned))
        return widenPhi(*phi, isSigned);
      if (commutesWithExtension(*instruction, isSigned))
        wide = widenArithmetic(*instruction, isSigned);
    }
    if (!wide) {
      builder.SetInsertPoint(instruction ? instruction->getInsertionPointAfterDef().value_or(
                                               entry.getFirstInsertionPt())
                                         : entry.getFirstInsertionPt());
      wide = builder.CreateIntCast(value, builder.getInt64Ty(), isSigned);
    }
    return widened[{value, isSigned}] = wide;
  }

private:
  [[nodiscard]] bool mayWrap(const Value *value) const {
    return shapes.of(value).hasSpread() && !shapes.of(value).isConstant();
  }

  /// Whether the phi's wide form would need no guard, but for one that is settled before its loop.
  [[nodiscard]] bool widensWhole(PHINode &phi, bool isSigned) const {
    const Loop *loop = shapes.order().loops().getLoopFor(phi.getParent());
    const bool isInduction = loop && loop->getHeader() == phi.getParent();
    SmallSetVector<Instruction *, 8> sources;
    sources.insert(&phi);
    for (unsigned next = 0; next < sources.size(); ++next) {
      Instruction &source = *sources[next];
      if (isInduction && !loop->contains(&source))
        continue;
      if (isa<PHINode>(source) || commutesWithExtension(source, isSigned)) {
        for (Value *operand : source.operand_values())
          if (isa<Instruction>(operand) && mayWrap(operand))
            sources.insert(cast<Instruction>(operand));
      } else if (!isAligned(shapes.of(&source))) {
        return false;
      }
    }
    return true;
  }

  Value *widenPhi(PHINode &phi, bool isSigned) {
    auto *wide = PHINode::Create(builder.getInt64Ty(), 2, "wide", phi.getIterator());
    widened[{&phi, isSigned}] = wide;
    for (auto [incoming, block] : zip(phi.incoming_values(), phi.blocks()))
      wide->addIncoming(widen(incoming, isSigned), block);
    return wide;
  }

  Value *widenArithmetic(Instruction &narrow, bool isSigned) {
    Value *left = widen(narrow.getOperand(0), isSigned);
    Value *right = widen(narrow.getOperand(1), isSigned);
    // The operands may have come round a loop to this instruction.
    if (Value *known = widened.lookup({&narrow, isSigned}))
      return known;
    auto opcode = cast<BinaryOperator>(narrow).getOpcode();
    builder.SetInsertPoint(&narrow);
    return builder.CreateBinOp(opcode == Instruction::Or ? Instruction::Add : opcode, left, right);
  }

  const ShapeAnalysis &shapes;
  IRBuilder<> builder;
  BasicBlock &entry;
  DenseMap<std::pair<Value *, unsigned>, Value *> widened;
};

/// Marks the extensions whose operands have a narrow range, as they do once sizes are constants.
void ruleOutWraps(Function &function) {
  constexpr std::int64_t limit = (std::int64_t{1} << 31) - (std::int64_t{1} << farBits);
  Evolution analyses(function);
  for (Instruction &extension : make_early_inc_range(instructions(function))) {
    if (!isa<SExtInst, ZExtInst>(extension) || !extension.getType()->isIntegerTy(64) ||
        !isa<Instruction>(extension.getOperand(0)) ||
        !extension.getOperand(0)->getType()->isIntegerTy(32))
      continue;
    const ConstantRange range =
        analyses.scalars.getSignedRange(analyses.scalars.getSCEV(extension.getOperand(0)));
    if (range.getSignedMax().sge(limit) ||
        range.getSignedMin().slt(isa<SExtInst>(extension) ? -limit : 0))
      continue;
    auto *marked =
        new SExtInst(extension.getOperand(0), extension.getType(), "", extension.getIterator());
    ruleOutWrap(*marked);
    replaceInstruction(extension, marked);
  }
}

} // namespace

void widenIndices(Function &function, unsigned lanes) {
  const ShapeAnalysis shapes(function, lanes);
  SmallVector<Instruction *> extensions;
  for (Instruction &instruction : instructions(function))
    if (isa<SExtInst, ZExtInst>(instruction) && instruction.getType()->isIntegerTy(64) &&
        shapes.of(&instruction).isGuarded())
      extensions.push_back(&instruction);

  Widener widener(function, shapes);
  for (Instruction *extension : extensions) {
    Value *narrow = extension->getOperand(0);
    // A valid index into the shared window is small, and a signed one is known not to wrap.
    if (narrow->getType()->isIntegerTy(32) && isSharedIndex(*extension))
      extension->replaceAllUsesWith(
          IRBuilder<>(extension).CreateSExt(narrow, extension->getType()));
    else
      extension->replaceAllUsesWith(
          widener.widen(narrow, isa<SExtInst>(extension) || extension->hasNonNeg()));
  }
  for (Instruction *extension : extensions)
    extension->eraseFromParent();
  if (!extensions.empty())
    ruleOutWraps(function);
}

} // namespace heddle

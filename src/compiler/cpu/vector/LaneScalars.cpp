#include "compiler/cpu/vector/LaneScalars.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr unsigned maxDepth = 4;

/// Repeats the instruction in each lane, if it has one operand that differs between them.
LaneScalars repeat(LaneBuilder &builder, Value *vector, Value *mask, unsigned depth) {
  auto *instruction = dyn_cast<Instruction>(vector);
  if (depth == maxDepth || !isa_and_nonnull<GetElementPtrInst, SExtInst, ZExtInst>(instruction))
    return scalarsOf(builder, vector, mask);

  SmallVector<Value *> operands;
  std::optional<unsigned> varying;
  for (Use &operand : instruction->operands()) {
    Value *scalar = operand->getType()->isVectorTy() ? getSplatValue(operand) : operand;
    if (!scalar && (varying || operand->getType()->getScalarSizeInBits() % 8 != 0))
      return scalarsOf(builder, vector, mask);
    if (!scalar)
      varying = operand.getOperandNo();
    operands.push_back(scalar);
  }
  if (!varying)
    return scalarsOf(builder, vector, mask);

  return
      [=, &builder, source = repeat(builder, instruction->getOperand(*varying), mask, depth + 1)](
          unsigned lane) {
        SmallVector<Value *> ours = operands;
        ours[*varying] = source(lane);
        if (auto *address = dyn_cast<GetElementPtrInst>(instruction))
          return builder.CreateGEP(address->getSourceElementType(), ours[0],
                                   ArrayRef(ours).drop_front());
        return builder.CreateCast(cast<CastInst>(instruction)->getOpcode(), ours[0],
                                  instruction->getType()->getScalarType());
      };
}

} // namespace

Value *fillInactive(LaneBuilder &builder, Value *vector, Value *mask) {
  if (isFull(mask))
    return vector;
  return builder.CreateSelect(mask, vector, builder.splat(builder.lastActive(vector, mask)));
}

LaneScalars scalarsOf(LaneBuilder &builder, Value *vector, Value *mask) {
  if (Value *scalar = getSplatValue(vector))
    return [scalar](unsigned) { return scalar; };
  vector = fillInactive(builder, vector, mask);
  if (isa<Constant>(vector))
    return [&builder, vector](unsigned lane) { return builder.CreateExtractElement(vector, lane); };
  AllocaInst *table = builder.createScratch(vector->getType());
  // Volatile, or the back end would see through it and extract the elements after all.
  builder.CreateAlignedStore(vector, table, table->getAlign(), true);
  return [&builder, table, type = vector->getType()->getScalarType()](unsigned lane) {
    return builder.CreateLoad(type, builder.CreateConstGEP1_64(type, table, lane), true);
  };
}

LaneScalars addressesOf(LaneBuilder &builder, Value *vector, Value *mask) {
  return repeat(builder, vector, mask, 0);
}

Value *gatherScalars(LaneBuilder &builder, const LaneScalars &addressOf, Type *type,
                     Align alignment) {
  Value *result = PoisonValue::get(builder.wide(type));
  for (const unsigned lane : seq(builder.lanes))
    result = builder.CreateInsertElement(
        result, builder.CreateAlignedLoad(type, addressOf(lane), alignment), lane);
  return result;
}

void scatterScalars(LaneBuilder &builder, const LaneScalars &addressOf, const LaneScalars &valueOf,
                    Align alignment) {
  for (const unsigned lane : seq(builder.lanes)) {
    Value *address = addressOf(lane);
    // Volatile, or the back end takes quadratic time to look for stores that it could merge.
    builder.CreateAlignedStore(valueOf(lane), address, alignment, true);
  }
}

} // namespace heddle

#include "compiler/cpu/vector/LaneBuilder.h"

#include "compiler/Vectors.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral scratchMark = "heddle.scratch";

SmallVector<Type *> elementTypes(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type *>(vector->getNumElements(), vector->getElementType());
  if (auto *array = dyn_cast<ArrayType>(type))
    return SmallVector<Type *>(array->getNumElements(), array->getElementType());
  return SmallVector<Type *>(type->subtypes());
}

bool isComposite(const Type *type) { return type->isAggregateType() || type->isVectorTy(); }

/// In memory a vector of odd integers is packed, so those are widened to be indexed.
Type *addressable(Type *scalar) {
  if (!scalar->isIntegerTy())
    return scalar;
  return scalar->getWithNewBitWidth(std::max(8U, bit_ceil(scalar->getIntegerBitWidth())));
}

} // namespace

SmallVector<Type *, 1> partTypes(Type *type) {
  if (type->isVoidTy())
    return {};
  if (!isComposite(type))
    return {type};
  SmallVector<Type *, 1> parts;
  for (Type *element : elementTypes(type))
    append_range(parts, partTypes(element));
  return parts;
}

bool isFull(const Value *mask) {
  const auto *known = dyn_cast<Constant>(mask);
  return known && known->isAllOnesValue();
}

bool isScratch(const AllocaInst &memory) { return memory.hasMetadata(scratchMark); }

Constant *LaneBuilder::perLane(Type *integer, function_ref<std::int64_t(unsigned)> value) {
  return ConstantVector::get(map_to_vector(seq(lanes), [&](unsigned lane) {
    return ConstantInt::get(integer, value(lane), /*IsSigned=*/true, /*ImplicitTrunc=*/true);
  }));
}

Value *LaneBuilder::bitsOf(Value *mask) { return CreateBitCast(mask, getIntNTy(lengthOf(mask))); }

Value *LaneBuilder::all(Value *mask) {
  if (auto *known = dyn_cast<Constant>(mask))
    return getInt1(known->isAllOnesValue());
  return CreateIsNull(CreateNot(bitsOf(mask)));
}

Value *LaneBuilder::lastActive(Value *vector, Value *mask) {
  // LLVM may hoist this to where the mask is empty, and would then read at an undefined index.
  Value *bits = CreateOr(CreateFreeze(bitsOf(mask)), 1);
  Value *above = CreateBinaryIntrinsic(Intrinsic::ctlz, bits, getTrue());
  return CreateExtractElement(vector, CreateSub(getIntN(lanes, lanes - 1), above));
}

Parts LaneBuilder::split(Value *scalar) {
  Type *type = scalar->getType();
  if (type->isVoidTy())
    return {};
  if (!isComposite(type))
    return {scalar};
  Parts parts;
  for (unsigned index : seq<unsigned>(elementTypes(type).size()))
    append_range(parts, split(type->isVectorTy() ? CreateExtractElement(scalar, index)
                                                 : CreateExtractValue(scalar, index)));
  return parts;
}

Value *LaneBuilder::join(Type *type, ArrayRef<Value *> scalars) {
  if (!isComposite(type))
    return scalars.front();
  Value *whole = PoisonValue::get(type);
  for (auto [index, elementType] : enumerate(elementTypes(type))) {
    Value *element = join(elementType, scalars);
    scalars = scalars.drop_front(partTypes(elementType).size());
    whole = type->isVectorTy() ? CreateInsertElement(whole, element, index)
                               : CreateInsertValue(whole, element, index);
  }
  return whole;
}

BasicBlock *LaneBuilder::createBlock(const Twine &name) {
  BasicBlock *current = GetInsertBlock();
  return BasicBlock::Create(getContext(), name, &function,
                            current ? current->getNextNode() : nullptr);
}

AllocaInst *LaneBuilder::createScratch(Type *type) {
  auto *memory =
      new AllocaInst(type, 0, nullptr, Align(64), "scratch", function.getEntryBlock().begin());
  memory->setMetadata(scratchMark, MDNode::get(getContext(), {}));
  return memory;
}

Parts LaneBuilder::choose(Value *condition, function_ref<Parts()> usual,
                          function_ref<Parts()> otherwise) {
  if (auto *known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? usual() : otherwise();

  BasicBlock *joined = createBlock("joined");
  std::array sides{createBlock("usual"), createBlock("otherwise")};
  CreateCondBr(condition, sides[0], sides[1], MDBuilder(getContext()).createBranchWeights(15, 1));

  std::array<Parts, 2> results;
  for (auto [side, result, build] : zip(sides, results, std::array{usual, otherwise})) {
    SetInsertPoint(side);
    result = build();
    side = GetInsertBlock();
    CreateBr(joined);
  }

  SetInsertPoint(joined);
  Parts merged;
  for (auto [first, second] : zip_equal(results[0], results[1])) {
    PHINode *phi = CreatePHI(first->getType(), 2);
    phi->addIncoming(first, sides[0]);
    phi->addIncoming(second, sides[1]);
    merged.push_back(phi);
  }
  return merged;
}

Parts LaneBuilder::forEachLane(Value *mask, ArrayRef<Value *> vectors,
                               function_ref<Parts(ArrayRef<Value *>, Value *)> body) {
  const unsigned count = lengthOf(mask);
  auto wide = [&](Type *scalar) { return FixedVectorType::get(scalar, count); };
  auto inputs = map_to_vector(vectors, [&](Value *vector) {
    Type *type = wide(addressable(vector->getType()->getScalarType()));
    AllocaInst *memory = createScratch(type);
    CreateAlignedStore(CreateZExtOrBitCast(vector, type), memory, memory->getAlign());
    return memory;
  });

  Value *bits = bitsOf(mask);
  BasicBlock *before = GetInsertBlock();
  BasicBlock *after = createBlock("lanes.done");
  BasicBlock *loop = createBlock("lane");
  CreateCondBr(CreateIsNotNull(bits), loop, after);

  SetInsertPoint(loop);
  PHINode *left = CreatePHI(bits->getType(), 2, "lanes.left");
  left->addIncoming(bits, before);
  Value *lane =
      CreateZExtOrTrunc(CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue()), getInt64Ty());
  Parts scalars;
  for (auto [vector, memory] : zip(vectors, inputs)) {
    Type *type = vector->getType()->getScalarType();
    Value *element = CreateLoad(addressable(type), CreateGEP(addressable(type), memory, lane));
    scalars.push_back(CreateTruncOrBitCast(element, type));
  }

  Parts results = body(scalars, CreateTrunc(lane, getInt32Ty()));
  auto outputs = map_to_vector(results, [&](Value *result) {
    Type *type = addressable(result->getType());
    AllocaInst *memory = createScratch(wide(type));
    CreateStore(CreateZExtOrBitCast(result, type), CreateGEP(type, memory, lane));
    return memory;
  });
  Value *rest = CreateAnd(left, CreateSub(left, ConstantInt::get(left->getType(), 1)));
  left->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);

  SetInsertPoint(after);
  for (auto [result, memory] : zip(results, outputs))
    result = CreateTruncOrBitCast(
        CreateAlignedLoad(memory->getAllocatedType(), memory, memory->getAlign()),
        wide(result->getType()));
  return results;
}

} // namespace heddle

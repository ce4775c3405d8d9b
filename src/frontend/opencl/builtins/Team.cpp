#include "frontend/opencl/builtins/Team.h"

#include "kernel/SubGroups.h"
#include "module/KernelAbi.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

/// Gives `body` a block between the builder's and what follows it, which `condition` leads into.
/// Returns the branch that ends the body.
BranchInst *insertBlock(IRBuilder<> &builder, Value *condition, function_ref<void()> body) {
  Instruction *next = &*builder.GetInsertPoint();
  BasicBlock *before = next->getParent();
  BasicBlock *inner = before->splitBasicBlock(next);
  BasicBlock *after = inner->splitBasicBlock(next);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(condition, inner, after);

  auto *end = cast<BranchInst>(inner->getTerminator());
  builder.SetInsertPoint(end);
  body();
  builder.SetInsertPoint(next);
  return end;
}

Value *mapElements(IRBuilderBase &builder, Value *value, function_ref<Value *(Value *)> map) {
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  if (!vector)
    return map(value);
  Value *result = PoisonValue::get(value->getType());
  for (const unsigned index : seq(vector->getNumElements()))
    result =
        builder.CreateInsertElement(result, map(builder.CreateExtractElement(value, index)), index);
  return result;
}

} // namespace

void createIf(IRBuilder<> &builder, Value *condition, function_ref<void()> body) {
  insertBlock(builder, condition, body);
}

void createLoop(IRBuilder<> &builder, Value *first, Value *end, Value *step,
                function_ref<void(Value *)> body) {
  BasicBlock *before = builder.GetInsertBlock();
  PHINode *index = nullptr;
  Value *following = nullptr;
  Value *goesOn = nullptr;
  BranchInst *leave = insertBlock(builder, builder.CreateICmpULT(first, end), [&] {
    index = builder.CreatePHI(first->getType(), 2, "index");
    body(index);
    following = builder.CreateAdd(index, step);
    goesOn = builder.CreateICmpULT(following, end);
  });
  index->addIncoming(first, before);
  index->addIncoming(following, leave->getParent());
  IRBuilder<>(leave).CreateCondBr(goesOn, index->getParent(), leave->getSuccessor(0));
  leave->eraseFromParent();
}

CallInst *createBarrier(IRBuilderBase &builder) {
  return meetInPlace(createOperation(builder, Operation::Barrier));
}

bool isNumeric(const Type *type) {
  return (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
         type->getScalarSizeInBits() <= 64;
}

Value *createRank(IRBuilderBase &builder, Value *size) {
  Value *index = createOperation(builder, Operation::ThreadIndex);
  return builder.CreateAnd(index, builder.CreateSub(size, builder.getInt32(1)));
}

Value *createLowBits(IRBuilderBase &builder, Value *count) {
  // In the kernel form, a count of 32 shifts every bit out.
  if (const auto *known = dyn_cast<ConstantInt>(count))
    return builder.getInt32(maskTrailingOnes<std::uint32_t>(known->getLimitedValue(32)));
  return builder.CreateNot(builder.CreateShl(builder.getInt32(~0U), count));
}

Combiner::Combiner(const Call &call)
    : call(call), element(call.result->getScalarType()),
      kind(StringSwitch<Kind>(call.name.rsplit('_').second)
               .Case("add", Kind::Add)
               .Case("mul", Kind::Multiply)
               .Case("min", Kind::Min)
               .Case("max", Kind::Max)
               .Case("and", Kind::And)
               .Case("or", Kind::Or)
               .Case("xor", Kind::Xor)
               .Default(Kind::Unknown)),
      isLogical(call.name.contains("_logical_")), isSigned(call.operands[0].isSigned) {
  const bool isBitwise = kind == Kind::And || kind == Kind::Or || kind == Kind::Xor;
  if (kind == Kind::Unknown || call[0]->getType() != call.result || !isNumeric(call.result) ||
      (isBitwise ? !element->isIntegerTy() : isLogical))
    call.refuse();
}

Value *Combiner::widen(Value *value) const {
  IRBuilder<> &builder = call.builder;
  if (isLogical)
    return builder.CreateZExt(builder.CreateIsNotNull(value), builder.getInt32Ty());
  if (element->getScalarSizeInBits() >= 32)
    return value;
  return element->isIntegerTy() ? builder.CreateIntCast(value, builder.getInt32Ty(), isSigned)
                                : builder.CreateFPExt(value, builder.getFloatTy());
}

Value *Combiner::apply(function_ref<Value *(Value *)> fold) const {
  return mapElements(call.builder, call[0], [&](Value *value) {
    Value *result = fold(widen(value));
    return element->isIntegerTy() ? call.builder.CreateZExtOrTrunc(result, element)
                                  : call.builder.CreateFPTrunc(result, element);
  });
}

Value *Combiner::operator()(Value *first, Value *second) const {
  IRBuilder<> &builder = call.builder;
  const bool isReal = element->isFloatingPointTy();
  switch (kind) {
  case Kind::Add:
    return isReal ? builder.CreateFAdd(first, second) : builder.CreateAdd(first, second);
  case Kind::Multiply:
    return isReal ? builder.CreateFMul(first, second) : builder.CreateMul(first, second);
  case Kind::Min:
    return isReal ? builder.CreateMinNum(first, second)
                  : builder.CreateBinaryIntrinsic(isSigned ? Intrinsic::smin : Intrinsic::umin,
                                                  first, second);
  case Kind::Max:
    return isReal ? builder.CreateMaxNum(first, second)
                  : builder.CreateBinaryIntrinsic(isSigned ? Intrinsic::smax : Intrinsic::umax,
                                                  first, second);
  case Kind::And:
    return builder.CreateAnd(first, second);
  case Kind::Or:
    return builder.CreateOr(first, second);
  default:
    return builder.CreateXor(first, second);
  }
}

Value *Combiner::identity() const {
  const bool isReal = element->isFloatingPointTy();
  const unsigned bits = element->getScalarSizeInBits();
  const auto integer = [&](const APInt &value) { return ConstantInt::get(element, value); };
  switch (kind) {
  case Kind::Multiply:
    return widen(isReal ? ConstantFP::get(element, 1.0) : integer(APInt(bits, 1)));
  case Kind::Min:
    return widen(
        isReal ? ConstantFP::getInfinity(element)
               : integer(isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)));
  case Kind::Max:
    return widen(isReal ? ConstantFP::getInfinity(element, /*Negative=*/true)
                        : integer(isSigned ? APInt::getSignedMinValue(bits) : APInt(bits, 0)));
  case Kind::And:
    return widen(Constant::getAllOnesValue(element));
  default:
    return widen(Constant::getNullValue(element));
  }
}

Team Team::subGroup(IRBuilder<> &builder, Attendance attendance) {
  return {builder, createSubGroupSize(builder), attendance};
}

Team Team::warp(IRBuilder<> &builder) {
  return {builder, builder.getInt32(abi::warpSize), Attendance::All};
}

Team::Team(IRBuilder<> &builder, Value *size, Attendance attendance)
    : size(size), rank(createRank(builder, size)), builder(builder), attendance(attendance),
      lane(createRank(builder, builder.getInt32(abi::warpSize))),
      firstLane(builder.CreateAnd(lane, builder.CreateNeg(size))),
      members(attendance == Attendance::Some
                  ? createOperation(builder, Operation::WarpActive)
                  : builder.CreateShl(createLowBits(builder, size), firstLane)) {}

void Team::wait() { meetInPlace(createOperation(builder, Operation::WarpSync, members)); }

Value *Team::ballot(Value *predicate) {
  Value *ayes = meetInPlace(createOperation(builder, Operation::WarpBallot, {members, predicate}));
  return builder.CreateAnd(builder.CreateLShr(ayes, firstLane), createLowBits(builder, size));
}

Value *Team::leader() {
  if (attendance == Attendance::All)
    return builder.getInt32(0);
  return builder.CreateBinaryIntrinsic(Intrinsic::cttz, builder.CreateLShr(members, firstLane),
                                       builder.getFalse());
}

Value *Team::exchange(Value *value, Value *sourceLane) {
  const auto word = [&](Value *bits) -> Value * {
    Value *own = builder.CreateZExtOrTrunc(bits, builder.getInt32Ty());
    return builder.CreateZExtOrTrunc(
        meetInPlace(createOperation(builder, Operation::WarpShuffle, {members, own, sourceLane})),
        bits->getType());
  };
  return mapElements(builder, value, [&](Value *element) {
    const unsigned width = element->getType()->getScalarSizeInBits();
    Value *bits = builder.CreateBitCast(element, builder.getIntNTy(width));
    Value *result = word(bits);
    if (width > 32)
      result = builder.CreateOr(result, builder.CreateShl(word(builder.CreateLShr(bits, 32)), 32));
    return builder.CreateBitCast(result, element->getType());
  });
}

Value *Team::shuffle(Value *value, Value *from) {
  from = builder.CreateZExtOrTrunc(from, builder.getInt32Ty());
  from = builder.CreateAnd(from, builder.CreateSub(size, builder.getInt32(1)));
  return exchange(value, builder.CreateOr(firstLane, from));
}

std::pair<Value *, Value *> Team::neighbour(unsigned count) {
  const auto firstBeside = [&](Value *index) {
    return builder.CreateAnd(builder.CreateXor(index, count), ~(count - 1));
  };
  Value *first = firstBeside(lane);
  if (attendance == Attendance::All) {
    // Only the end of a group's last warp can be missing. The first test often folds.
    Value *threads = createBlockThreads(builder, {});
    Value *isWhole = builder.CreateIsNull(builder.CreateAnd(threads, (2 * count) - 1));
    Value *thread = firstBeside(createOperation(builder, Operation::ThreadIndex));
    return {first, builder.CreateOr(isWhole, builder.CreateICmpULT(thread, threads))};
  }
  Value *come = builder.CreateAnd(
      members, builder.CreateShl(createLowBits(builder, builder.getInt32(count)), first));
  Value *above =
      builder.CreateBinaryIntrinsic(Intrinsic::ctlz, builder.CreateOr(come, 1), builder.getFalse());
  return {count == 1 ? first : builder.CreateXor(above, abi::warpSize - 1),
          builder.CreateIsNotNull(come)};
}

/// Runs of lanes join in pairs. Every lane knows its own run's total, so any one of the run beside
/// it can tell that run's, and no lane has to pass a value on for another.
Team::Folded Team::fold(Value *value, const Combiner &combine, Fold how, Value *cluster) {
  Folded folded{value, nullptr};
  if (how != Fold::Reduce)
    folded.prefix = how == Fold::Inclusive ? value : combine.identity();
  const auto *known = dyn_cast<ConstantInt>(cluster);
  const unsigned most = known ? known->getLimitedValue(abi::warpSize) : abi::warpSize;
  for (unsigned count = 1; count < most; count *= 2) {
    const auto [source, hasCome] = neighbour(count);
    Value *beside = exchange(folded.total, source);
    Value *joins =
        builder.CreateAnd(hasCome, builder.CreateICmpUGT(cluster, builder.getInt32(count)));
    folded.total = builder.CreateSelect(joins, combine(folded.total, beside), folded.total);
    if (!folded.prefix)
      continue;
    Value *follows =
        builder.CreateAnd(joins, builder.CreateIsNotNull(builder.CreateAnd(lane, count)));
    folded.prefix = builder.CreateSelect(follows, combine(beside, folded.prefix), folded.prefix);
  }
  return folded;
}

} // namespace heddle::opencl

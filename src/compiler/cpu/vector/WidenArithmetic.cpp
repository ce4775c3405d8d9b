// Widens the instructions that only compute.
//
// Before (%x has one group, with the offsets 0, 1, 2, ...; %n is uniform):
//   %i = add i32 %x, %n
//   %w = zext i32 %i to i64
// After:
//   %i.leader = add i32 %x.leader, %n
//   %i        = add <32 x i32> %x, splat(%n)
//   %w.leader = zext i32 %i.leader to i64
//   %w        = zext <32 x i32> %i to <32 x i64>
//   %w.guard  = icmp ule i32 %i.leader, -32        ; no lane has wrapped round

#include "compiler/analysis/ShapeRules.h"
#include "compiler/cpu/vector/Widener.h"
#include "compiler/transform/Transforms.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace heddle {
namespace {

/// The shapes take it for a sum in every lane, and the flag speaks only for the active ones.
bool isDisjointOr(const Instruction &instruction) {
  const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
  return disjoint && disjoint->isDisjoint();
}

/// The first value of a loop's counter that every lane advances alike.
Value *startOfUniformSteps(const Instruction &instruction, const ShapeAnalysis &shapes) {
  const auto *phi = dyn_cast<PHINode>(&instruction);
  BinaryOperator *next = nullptr;
  Value *start = nullptr;
  Value *step = nullptr;
  if (!phi || !matchSimpleRecurrence(phi, next, start, step) ||
      next->getOpcode() != Instruction::Add || !shapes.of(step).isUniform())
    return nullptr;
  return start;
}

/// The index of the first part of the element that `indices` select.
unsigned firstPartOf(Type *type, ArrayRef<unsigned> indices) {
  unsigned first = 0;
  for (unsigned index : indices) {
    for (unsigned earlier : seq(index))
      first += partTypes(GetElementPtrInst::getTypeAtIndex(type, earlier)).size();
    type = GetElementPtrInst::getTypeAtIndex(type, index);
  }
  return first;
}

} // namespace

void Widener::widenArithmetic(Instruction &instruction) {
  const Shape &shape = shapes.of(&instruction);
  if (shape.isConstant() || instruction.use_empty())
    return;

  WarpValue value;
  if (!shape.isVarying())
    for (unsigned leader : shape.leaders())
      value.leaders.push_back(computeInLane(instruction, leader));
  if (shape.isGuarded())
    value.guard = computeGuard(instruction);

  if (!shape.isUniform()) {
    if (std::optional<Parts> result = computeInVectors(instruction)) {
      value.parts = *result;
    } else if (shape.isVarying()) {
      remark(instruction, "this operation has no vector form, and runs lane by lane");
      value.parts = laneByLane(instruction);
    } else {
      // No offsets pass through such an operation, so each group has one value.
      Value *whole = PoisonValue::get(builder.wide(instruction.getType()));
      for (auto [leader, result] : zip(shape.leaders(), value.leaders))
        whole = builder.CreateSelect(
            builder.perLane(builder.getInt1Ty(),
                            [&](unsigned lane) { return shape.leader(lane) == leader; }),
            builder.splat(result), whole);
      value.parts = {whole};
    }
  }
  define(&instruction, std::move(value));
}

Value *Widener::computeInLane(Instruction &instruction, unsigned lane) {
  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands())
    operand = scalar(operand, lane);
  builder.Insert(copy, instruction.getName());
  if (all_of(instruction.operand_values(), [&](Value *operand) { return isUniform(operand); }))
    return copy;

  // The lane may be inactive. Flags still hold if an active lane of its group has its operands.
  copy->dropUBImplyingAttrsAndMetadata();
  if (any_of(instruction.operand_values(), [&](Value *operand) {
        return shapes.of(operand).hasSpread() || shapes.of(operand).isGuarded();
      })) {
    copy->dropPoisonGeneratingAnnotations();
    if (isDisjointOr(instruction)) {
      Value *sum = builder.CreateAdd(copy->getOperand(0), copy->getOperand(1));
      copy->eraseFromParent();
      return sum;
    }
  }
  if (copy->isIntDivRem()) {
    IRBuilder<> before(copy);
    Value *dividend = before.CreateFreeze(copy->getOperand(0));
    Value *divisor = isa<Constant>(copy->getOperand(1)) ? copy->getOperand(1)
                                                        : before.CreateFreeze(copy->getOperand(1));
    copy->setOperand(0, dividend);
    copy->setOperand(1, createSafeDivisor(before, copy->getOpcode(), dividend, divisor));
  }
  return copy;
}

Value *Widener::computeGuard(Instruction &instruction) {
  Value *holds = builder.getTrue();
  for (Value *operand : instruction.operands())
    holds = builder.CreateAnd(guard(operand), holds);

  if (const std::optional<Guess> guess = shapes.guessOf(instruction)) {
    const Shape &groups = shapes.of(&instruction);
    for (const unsigned leader : groups.leaders())
      holds = builder.CreateAnd(
          builder.CreateFreeze(testGuess(instruction, *guess, leader, groups)), holds);
    return holds;
  }

  const std::optional<Wrap> wrap = wrapOf(instruction);
  if (!wrap || cannotWrap(instruction))
    return holds;
  Value *source = instruction.getOperand(0);
  const Shape &shape = shapes.of(source);
  Type *type = builder.getIntNTy(wrap->bits);
  const std::int64_t bias = wrap->isSigned ? std::int64_t{1} << (wrap->bits - 1) : 0;
  for (unsigned leader : shape.leaders()) {
    auto [least, greatest] = shape.extent(leader);
    Value *lowest = builder.CreateAdd(builder.CreateTrunc(scalar(source, leader), type),
                                      ConstantInt::getSigned(type, least + bias, true));
    Value *fits =
        builder.CreateICmpULE(lowest, ConstantInt::getSigned(type, ~(greatest - least), true));
    holds = builder.CreateAnd(builder.CreateFreeze(fits), holds);
  }
  return holds;
}

Value *Widener::recompute(Value *original, unsigned depth) {
  const Shape &shape = shapes.of(original);
  if (!shape.isGuarded())
    return shape.groups() == 1 && shape.hasSpread() && !shape.isConstant()
               ? spreadOut(scalar(original), shape)
               : vector(original);
  auto *instruction = dyn_cast<Instruction>(original);
  if (depth == 0 || !instruction)
    return vector(original);
  if (Value *start = startOfUniformSteps(*instruction, shapes); start && shape.groups() == 1) {
    Value *advance = builder.CreateSub(scalar(original), scalar(start));
    return builder.CreateAdd(recompute(start, depth - 1), builder.splat(advance));
  }
  // A division is too long to repeat for each access.
  if (!isArithmetic(*instruction) || instruction->isIntDivRem())
    return vector(original);

  SmallVector<std::pair<Value *, Parts>> replaced;
  for (Value *operand : instruction->operand_values())
    if (!isUniform(operand) && !shapes.of(operand).isConstant()) {
      Parts fresh{recompute(operand, depth - 1)};
      replaced.emplace_back(operand, std::exchange(values.at(operand).parts, fresh));
    }
  const std::optional<Parts> result = computeInVectors(*instruction);
  for (auto &[operand, usual] : reverse(replaced))
    values.at(operand).parts = usual;
  return result ? result->front() : vector(original);
}

std::optional<Parts> Widener::computeInVectors(Instruction &instruction) {
  if (auto rearranged = rearrangeParts(instruction))
    return rearranged;
  if (isa<BitCastInst>(instruction))
    return reinterpret(instruction);
  if (instruction.getType()->isVectorTy() ||
      any_of(instruction.operand_values(),
             [](const Value *operand) { return operand->getType()->isVectorTy(); }))
    return std::nullopt;
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return computeIntrinsic(*call);

  auto operand = [&](unsigned index) { return vector(instruction.getOperand(index)); };
  Value *result = nullptr;
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    // A scalar base and a vector of indices is the form that a gather instruction takes.
    auto operands = map_to_vector(address->operand_values(), [&](Value *part) {
      return isUniform(part) ? scalar(part) : vector(part);
    });
    result = builder.CreateGEP(address->getSourceElementType(), operands.front(),
                               ArrayRef(operands).drop_front());
  } else if (auto *comparison = dyn_cast<CmpInst>(&instruction)) {
    result = compare(*comparison);
  } else if (auto *conversion = dyn_cast<CastInst>(&instruction)) {
    result = builder.CreateCast(conversion->getOpcode(), operand(0),
                                builder.wide(conversion->getType()));
  } else if (instruction.isIntDivRem()) {
    result = divide(instruction);
  } else if (isDisjointOr(instruction) && !shapes.of(&instruction).isVarying()) {
    result = builder.CreateAdd(operand(0), operand(1));
  } else if (instruction.isBinaryOp()) {
    result = builder.CreateNAryOp(instruction.getOpcode(), {operand(0), operand(1)});
  } else if (instruction.isUnaryOp()) {
    result = builder.CreateNAryOp(instruction.getOpcode(), operand(0));
  } else {
    return std::nullopt;
  }
  return Parts{result};
}

/// The instructions that apply to values of several parts.
std::optional<Parts> Widener::rearrangeParts(Instruction &instruction) {
  auto operand = [&](unsigned index) { return parts(instruction.getOperand(index)); };
  auto extract = [&](ArrayRef<unsigned> indices) {
    return Parts(ArrayRef<Value *>(operand(0))
                     .slice(firstPartOf(instruction.getOperand(0)->getType(), indices),
                            partTypes(instruction.getType()).size()));
  };
  auto insert = [&](ArrayRef<unsigned> indices) {
    Parts whole = operand(0);
    copy(operand(1), whole.begin() + firstPartOf(instruction.getType(), indices));
    return whole;
  };

  if (auto *field = dyn_cast<ExtractValueInst>(&instruction))
    return extract(field->getIndices());
  if (auto *field = dyn_cast<InsertValueInst>(&instruction))
    return insert(field->getIndices());
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    auto *index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    if (!index || index->uge(partTypes(instruction.getOperand(0)->getType()).size()))
      return std::nullopt;
    const unsigned element = index->getZExtValue();
    return isa<ExtractElementInst>(instruction) ? extract(element) : insert(element);
  }
  if (isa<FreezeInst>(instruction))
    return map_to_vector<1>(operand(0), [&](Value *part) { return builder.CreateFreeze(part); });

  auto *select = dyn_cast<SelectInst>(&instruction);
  if (!select || select->getCondition()->getType()->isVectorTy())
    return std::nullopt;
  Value *condition = select->getCondition();
  condition = isUniform(condition) ? scalar(condition) : vector(condition);
  Parts result = operand(1);
  for (auto [part, otherwise] : zip_equal(result, operand(2)))
    part = builder.CreateSelect(condition, part, otherwise);
  return result;
}

std::optional<Parts> Widener::computeIntrinsic(CallInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (!isTriviallyVectorizable(id) && !isa<WithOverflowInst>(call))
    return std::nullopt;
  Parts arguments;
  for (auto [index, argument] : enumerate(call.args())) {
    const bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
    if (staysScalar && !isUniform(argument))
      return std::nullopt;
    arguments.push_back(staysScalar ? scalar(argument) : vector(argument));
  }

  auto types = map_to_vector(partTypes(call.getType()),
                             [&](Type *part) -> Type * { return builder.wide(part); });
  if (!call.getType()->isStructTy())
    return Parts{builder.CreateIntrinsic(types.front(), id, arguments)};
  Value *result = builder.CreateIntrinsic(StructType::get(call.getContext(), types), id, arguments);
  return map_to_vector<1>(seq<unsigned>(types.size()), [&](unsigned index) {
    return builder.CreateExtractValue(result, index);
  });
}

/// A bitcast, which may be to or from a short vector.
Parts Widener::reinterpret(Instruction &cast) {
  const Parts from = parts(cast.getOperand(0));
  const auto types = partTypes(cast.getType());
  if (from.size() == 1 && types.size() == 1)
    return {builder.CreateBitCast(from.front(), builder.wide(types.front()))};

  auto integers = [&](unsigned bits) { return builder.wide(builder.getIntNTy(bits)); };
  const unsigned bits = cast.getType()->getPrimitiveSizeInBits();
  Value *whole = Constant::getNullValue(integers(bits));
  for (auto [index, part] : enumerate(from)) {
    const unsigned size = bits / from.size();
    Value *field = builder.CreateBitCast(builder.CreateFreeze(part), integers(size));
    whole = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(field, integers(bits)), index * size), whole);
  }
  Parts result;
  for (auto [index, type] : enumerate(types)) {
    const unsigned size = bits / types.size();
    result.push_back(builder.CreateBitCast(
        builder.CreateTrunc(builder.CreateLShr(whole, index * size), integers(size)),
        builder.wide(type)));
  }
  return result;
}

/// An index of 64 bits against a bound, as in a loop over size_t, is one scalar subtraction and a
/// comparison of the lanes' small offsets.
Value *Widener::compare(CmpInst &comparison) {
  Value *index = comparison.getOperand(0);
  Value *bound = comparison.getOperand(1);
  CmpInst::Predicate predicate = comparison.getPredicate();
  if (isUniform(index)) {
    std::swap(index, bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  const auto inFull = [&]() -> Parts {
    return {builder.CreateCmp(comparison.getPredicate(), vector(comparison.getOperand(0)),
                              vector(comparison.getOperand(1)))};
  };
  const Shape &shape = shapes.of(index);
  if (!index->getType()->isIntegerTy(64) || comparison.isEquality() || !isUniform(bound) ||
      shape.groups() != 1 || shape.isGuarded() || !shape.hasSpread())
    return inFull().front();
  const auto [least, greatest] = shape.extent(0);
  if (least < INT16_MIN || greatest > INT16_MAX)
    return inFull().front();

  // With the sign bit flipped, signed numbers are in the order of unsigned ones.
  const std::uint64_t bias = CmpInst::isSigned(predicate) ? std::uint64_t{1} << 63 : 0;
  const std::uint64_t span = greatest - least;
  Value *lowest =
      builder.CreateAdd(builder.CreateFreeze(scalar(index)), builder.getInt64(bias + least));
  const auto byOffsets = [&]() -> Parts {
    Value *limit = builder.CreateAdd(scalar(bound), builder.getInt64(bias));
    Value *reach = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(limit, lowest),
                                                 builder.getInt64(span + 1));
    reach = builder.CreateSelect(builder.CreateICmpULT(limit, lowest), builder.getInt32(-1),
                                 builder.CreateTrunc(reach, builder.getInt32Ty()));
    Value *offsets = builder.perLane(builder.getInt32Ty(),
                                     [&](unsigned lane) { return shape.distance(lane) - least; });
    return {
        builder.CreateICmp(ICmpInst::getSignedPredicate(predicate), offsets, builder.splat(reach))};
  };
  return builder.choose(builder.CreateICmpULE(lowest, builder.getInt64(~span)), byOffsets, inFull)
      .front();
}

/// CPUs have no vector division of integers, but for 32 bits that of doubles is exact. It does not
/// trap either, so inactive lanes need no care.
Value *Widener::divide(Instruction &division) {
  const auto opcode = cast<BinaryOperator>(division).getOpcode();
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Value *dividend = builder.CreateFreeze(vector(division.getOperand(0)));
  Value *divisor = vector(division.getOperand(1));
  Type *type = dividend->getType();
  if (isa<ConstantInt>(division.getOperand(1)))
    return builder.CreateBinOp(opcode, dividend,
                               createSafeDivisor(builder, opcode, dividend, divisor));

  divisor = builder.CreateFreeze(divisor);
  auto throughDoubles = [&](bool asSigned) -> Parts {
    Type *words = builder.wide(builder.getInt32Ty());
    Type *reals = builder.wide(builder.getDoubleTy());
    Value *left = builder.CreateIntCast(dividend, words, asSigned);
    Value *right = builder.CreateIntCast(divisor, words, asSigned);
    const auto toReal = asSigned ? Instruction::SIToFP : Instruction::UIToFP;
    Value *ratio = builder.CreateCast(toReal, left, reals);
    if (isUniform(division.getOperand(1))) {
      // A little too large, so that no whole quotient rounds down.
      Value *reciprocal = builder.CreateFDiv(
          ConstantFP::get(builder.getDoubleTy(), 1 + 0x1p-50),
          builder.CreateCast(
              toReal,
              builder.CreateIntCast(builder.CreateFreeze(scalar(division.getOperand(1))),
                                    builder.getInt32Ty(), asSigned),
              builder.getDoubleTy()));
      ratio = builder.CreateFMul(ratio, builder.splat(reciprocal));
    } else {
      ratio = builder.CreateFDiv(ratio, builder.CreateCast(toReal, right, reals));
    }
    Value *result = builder.CreateFreeze(
        builder.CreateCast(asSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, words));
    if (opcode == Instruction::SRem || opcode == Instruction::URem)
      result = builder.CreateSub(left, builder.CreateMul(result, right));
    return {builder.CreateIntCast(result, type, asSigned)};
  };
  if (type->getScalarSizeInBits() <= 32)
    return throughDoubles(isSigned).front();

  remark(division, "this division runs lane by lane whenever an operand needs more than 31 bits");
  Value *large =
      builder.CreateICmpUGT(builder.CreateOr(dividend, divisor), ConstantInt::get(type, INT32_MAX));
  return builder
      .choose(
          builder.CreateNot(builder.any(builder.CreateAnd(large, mask))),
          [&] { return throughDoubles(true); },
          [&] {
            return builder.forEachLane(
                mask, {dividend, divisor}, [&](ArrayRef<Value *> scalars, Value *) -> Parts {
                  return {builder.CreateBinOp(opcode, scalars[0], scalars[1])};
                });
          })
      .front();
}

} // namespace heddle

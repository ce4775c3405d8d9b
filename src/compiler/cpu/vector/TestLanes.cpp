// Tests something of all lanes with a few scalar instructions. What is true at both ends of a
// group, whose values lie in order between them, is true throughout it.
//
// Before (%i has the offsets 0 to 31; is the test true in all lanes?):
//   %c = icmp slt i32 %i, %n
// After:
//   %all = and (icmp slt (%i.leader + 31), %n), (icmp sle %i.leader, (%i.leader + 31))

#include "compiler/analysis/Guesses.h"
#include "compiler/cpu/vector/Widener.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

/// With more, a comparison of vectors is cheaper.
constexpr unsigned maxGroupsTested = 4;

/// The lanes of a leader's group in `groups` in which `shape` is least and greatest.
std::pair<unsigned, unsigned> endsOf(const Shape &shape, const Shape &groups, unsigned leader) {
  std::pair ends{leader, leader};
  for (const unsigned lane : seq(leader, groups.lanes())) {
    if (groups.leader(lane) != leader)
      continue;
    if (shape.distance(lane) < shape.distance(ends.first))
      ends.first = lane;
    if (shape.distance(lane) > shape.distance(ends.second))
      ends.second = lane;
  }
  return ends;
}

bool isSigned(const Instruction &instruction) {
  if (const auto *test = dyn_cast<ICmpInst>(&instruction))
    return test->isSigned();
  if (const auto *bound = dyn_cast<MinMaxIntrinsic>(&instruction))
    return bound->isSigned();
  return is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                      static_cast<Instruction::BinaryOps>(instruction.getOpcode()));
}

} // namespace

Value *Widener::testGuess(Instruction &instruction, Guess guess, unsigned leader,
                          const Shape &groups) {
  using enum Guess::Kind;
  if (guess.kind == Flat)
    return builder.getTrue();
  if (guess.kind == Chosen)
    return builder.CreateICmpEQ(scalar(instruction.getOperand(0), leader),
                                builder.getInt1(guess.operand == 1));

  Value *source = instruction.getOperand(guess.operand);
  const auto [first, last] = endsOf(shapes.of(source), groups, leader);
  Value *low = scalar(source, first);
  Value *high = scalar(source, last);
  Value *other = scalar(instruction.getOperand(1 - guess.operand), leader);
  Value *span = ConstantInt::get(low->getType(), shapes.of(source).distance(last) -
                                                     shapes.of(source).distance(first));
  if (guess.kind == Unequal)
    return builder.CreateICmpUGT(builder.CreateSub(other, low), span);

  Value *holds = nullptr;
  if (guess.kind == KeepsBits || guess.kind == DropsBits) {
    // The lanes differ in no bit above the highest in which the ends do.
    Value *wrong = guess.kind == KeepsBits ? builder.CreateNot(other) : other;
    Value *lowestWrong = builder.CreateAnd(wrong, builder.CreateNeg(wrong));
    holds =
        builder.CreateICmpULE(builder.CreateXor(low, high),
                              builder.CreateSub(lowestWrong, ConstantInt::get(low->getType(), 1)));
  } else {
    Value *atFirst = computeInLane(instruction, first);
    Value *atLast = computeInLane(instruction, last);
    holds = guess.kind == Monotone ? builder.CreateICmpEQ(atFirst, atLast)
                                   : builder.CreateICmpEQ(builder.CreateSub(atLast, atFirst), span);
  }
  return builder.CreateAnd(holds, isSigned(instruction) ? builder.CreateICmpSLE(low, high)
                                                        : builder.CreateICmpULE(low, high));
}

Value *Widener::testComparison(ICmpInst &test, bool value) {
  auto shapeOf = [&](const Value *operand) -> const Shape & { return shapes.of(operand); };
  if (any_of(test.operands(), [&](const Value *operand) {
        return shapeOf(operand).isVarying() || shapeOf(operand).isGuarded();
      }))
    return nullptr;
  const std::optional<Guess> guess = findGuess(test, shapeOf);
  if (!guess)
    return nullptr;
  const Shape groups = shapeOfGuess(test, *guess, shapeOf);
  const CmpInst::Predicate wanted = value ? test.getPredicate() : test.getInversePredicate();
  if (groups.groups() > maxGroupsTested ||
      (guess->kind != Guess::Kind::Flat && wanted == CmpInst::ICMP_EQ))
    return nullptr;

  Value *holds = builder.getTrue();
  for (const unsigned leader : groups.leaders()) {
    Value *inGroup = nullptr;
    if (guess->kind == Guess::Kind::Unequal) {
      inGroup = testGuess(test, *guess, leader, groups);
    } else {
      // One end is the harder to pass.
      Value *source = test.getOperand(guess->operand);
      const auto [first, last] = endsOf(shapes.of(source), groups, leader);
      const bool boundsAbove =
          (ICmpInst::isLT(wanted) || ICmpInst::isLE(wanted)) == (guess->operand == 0);
      const unsigned lane = boundsAbove ? last : first;
      inGroup = builder.CreateAnd(
          builder.CreateICmp(wanted, scalar(test.getOperand(0), lane),
                             scalar(test.getOperand(1), lane)),
          builder.CreateICmp(test.isSigned() ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE,
                             scalar(source, first), scalar(source, last)));
    }
    holds = builder.CreateAnd(builder.CreateFreeze(inGroup), holds);
  }
  return holds;
}

Value *Widener::agreeOn(Value *condition, bool value, unsigned depth) {
  if (isUniform(condition))
    return builder.CreateICmpEQ(builder.CreateFreeze(scalar(condition)), builder.getInt1(value));
  Value *first = nullptr;
  Value *second = nullptr;
  if (match(condition, m_Not(m_Value(first))))
    return agreeOn(first, !value, depth);
  const bool isAnd = match(condition, m_LogicalAnd(m_Value(first), m_Value(second)));
  if ((isAnd || match(condition, m_LogicalOr(m_Value(first), m_Value(second)))) && depth != 0) {
    Value *left = agreeOn(first, value, depth - 1);
    Value *right = agreeOn(second, value, depth - 1);
    return isAnd == value ? builder.CreateAnd(left, right) : builder.CreateOr(left, right);
  }
  if (auto *test = dyn_cast<ICmpInst>(condition))
    if (Value *holds = testComparison(*test, value))
      return holds;
  Value *lanes = builder.CreateFreeze(vector(condition));
  return builder.CreateNot(
      builder.any(builder.CreateAnd(value ? builder.CreateNot(lanes) : lanes, mask)));
}

} // namespace heddle

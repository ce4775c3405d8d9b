#include "compiler/analysis/Guesses.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

constexpr StringLiteral guessMark = "heddle.guess";
/// A group that spans more would seldom pass its test.
constexpr std::int64_t maxSpan = 1024;

std::int64_t widestSpan(const Shape &shape) {
  std::int64_t widest = 0;
  for (const unsigned leader : shape.leaders()) {
    const auto [least, greatest] = shape.extent(leader);
    if (least < -maxSpan || greatest > maxSpan)
      return INT64_MAX;
    widest = std::max(widest, greatest - least);
  }
  return widest;
}

std::optional<Guess::Kind> kindOf(const Instruction &instruction, unsigned spreadOperand,
                                  std::int64_t span) {
  using enum Guess::Kind;
  const Value *other = instruction.getOperand(1 - spreadOperand);
  const auto *constant = dyn_cast<ConstantInt>(other);
  if (isa<MinMaxIntrinsic>(instruction))
    return Clamp;
  if (const auto *test = dyn_cast<ICmpInst>(&instruction))
    return test->isEquality() ? Unequal : Monotone;
  if (instruction.getOpcode() == Instruction::And) {
    if (constant)
      return constant->getValue().countr_zero() >= Log2_64(span) + 1 ? std::optional(DropsBits)
                                                                     : std::nullopt;
    const bool isLowMask = match(other, m_Add(m_Value(), m_AllOnes())) ||
                           match(other, m_Not(m_Shl(m_AllOnes(), m_Value())));
    return isLowMask ? KeepsBits : DropsBits;
  }
  if (spreadOperand != 0)
    return std::nullopt;

  switch (instruction.getOpcode()) {
  case Instruction::LShr:
  case Instruction::AShr:
    return constant && constant->getValue().ule(Log2_64(span)) ? std::nullopt
                                                               : std::optional(Monotone);
  case Instruction::UDiv:
  case Instruction::SDiv:
    return constant && constant->getValue().ule(span) ? std::nullopt : std::optional(Monotone);
  case Instruction::URem:
  case Instruction::SRem:
    return constant && constant->getValue().ule(span) ? std::nullopt : std::optional(Remainder);
  default:
    return std::nullopt;
  }
}

auto inputsOf(const Instruction &instruction) {
  return isa<CallInst>(instruction) ? cast<CallInst>(instruction).args() : instruction.operands();
}

} // namespace

void allowGuess(Instruction &instruction) {
  instruction.setMetadata(guessMark, MDNode::get(instruction.getContext(), {}));
}

bool allowsGuess(const Instruction &instruction) {
  return instruction.hasMetadataOtherThanDebugLoc() && instruction.hasMetadata(guessMark);
}

std::optional<Guess> findGuess(const Instruction &instruction, ShapeOf shapeOf) {
  if (!isa<BinaryOperator, ICmpInst, SelectInst, CastInst, FreezeInst, MinMaxIntrinsic>(
          instruction))
    return std::nullopt;
  SmallVector<unsigned, 3> spread;
  for (const Use &operand : inputsOf(instruction)) {
    if (!operand->getType()->isIntegerTy() || operand->getType()->getIntegerBitWidth() > 64)
      return std::nullopt;
    if (shapeOf(operand).hasSpread())
      spread.push_back(operand.getOperandNo());
  }
  if (!instruction.getType()->isIntegerTy() || instruction.getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  if (spread.empty())
    return Guess{Guess::Kind::Flat, 0};
  if (spread.size() != 1)
    return std::nullopt;
  const unsigned operand = spread.front();
  if (isa<SelectInst>(instruction))
    return operand == 0 ? std::nullopt : std::optional(Guess{Guess::Kind::Chosen, operand});

  const Shape &shape = shapeOf(instruction.getOperand(operand));
  const std::int64_t span = widestSpan(shape);
  if (instruction.getNumOperands() < 2 || shape.bits() < 32 || span > maxSpan)
    return std::nullopt;
  if (const auto kind = kindOf(instruction, operand, span))
    return Guess{*kind, operand};
  return std::nullopt;
}

Shape shapeOfGuess(const Instruction &instruction, Guess guess, ShapeOf shapeOf) {
  const Shape &source = shapeOf(instruction.getOperand(guess.operand));
  Shape shape = Shape::uniform(source.lanes(), shapeBits(instruction.getType()));
  for (const Value *operand : inputsOf(instruction))
    shape.refine(shapeOf(operand));
  return shape.settle([&](unsigned lane) { return guess.keepsOffsets() ? source.offset(lane) : 0; },
                      0, true);
}

std::optional<Guess> improveByGuess(const Instruction &instruction, Shape &shape, ShapeOf shapeOf) {
  constexpr unsigned goodGroupSize = 8;
  if (shape.groups() <= std::max(1U, shape.lanes() / goodGroupSize) ||
      any_of(instruction.operands(),
             [&](const Value *value) { return shapeOf(value).isVarying(); }))
    return std::nullopt;
  const std::optional<Guess> guess = findGuess(instruction, shapeOf);
  if (!guess)
    return std::nullopt;
  const Shape guessed = shapeOfGuess(instruction, *guess, shapeOf);
  if (guessed.groups() >= shape.groups())
    return std::nullopt;
  shape = guessed;
  return guess;
}

} // namespace heddle

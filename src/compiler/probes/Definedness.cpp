// Where bytes cannot tell, as with bit fields, the rules take a value for defined.

#include "compiler/probes/Definedness.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

constexpr std::size_t maxCauses = 8;

/// Whether it is as undefined as its operands. Memory and functions have their own say.
bool followsOperands(const Instruction &instruction) {
  if (instruction.getType()->isVoidTy() || isa<LoadInst, AllocaInst>(instruction) ||
      instruction.isAtomic())
    return false;
  const auto *call = dyn_cast<CallInst>(&instruction);
  const auto operation = operationOf(&instruction);
  return !call || call->doesNotAccessMemory() ||
         (operation && effectsOf(*operation) == Effects::Exchanges);
}

/// Whether it is 0 or 1.
bool isTruth(const Value *value) {
  const auto *wide = dyn_cast<ZExtInst>(value);
  return (wide ? wide->getSrcTy() : value->getType())->isIntegerTy(1);
}

/// Whether each byte of its result comes from known bytes of its operands.
bool movesBytes(const Instruction &instruction) {
  if (!Definedness::shadowTypeOf(instruction.getType()))
    return false;
  switch (instruction.getOpcode()) {
  case Instruction::PHI:
  case Instruction::Select:
  case Instruction::Freeze:
  case Instruction::Or:
  case Instruction::ShuffleVector:
    return true;
  case Instruction::BitCast:
  case Instruction::AddrSpaceCast:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return Definedness::shadowTypeOf(instruction.getOperand(0)->getType()) != nullptr;
  case Instruction::And:
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
  case Instruction::ExtractElement:
    return isa<ConstantInt>(instruction.getOperand(1));
  case Instruction::InsertElement:
    return isa<ConstantInt>(instruction.getOperand(2));
  default:
    return operationOf(&instruction) == Operation::WarpShuffle;
  }
}

/// The bytes that stay undefined under a mask. One that clears a bit field has the top bit set.
APInt bytesKeptBy(const APInt &mask) {
  APInt kept(mask.getBitWidth(), 0);
  for (unsigned bit = 0; bit < mask.getBitWidth(); bit += 8) {
    const std::uint64_t byte = mask.extractBitsAsZExtValue(8, bit);
    if (mask.isNegative() ? byte == 0xFF : byte != 0)
      kept.insertBits(0xFF, bit, 8);
  }
  return kept;
}

void spread(DenseSet<const Value *> &reached, ArrayRef<Instruction *> sources,
            bool (*passes)(const Instruction &)) {
  SmallVector<const Value *> waiting(sources);
  reached.insert_range(sources);
  while (!waiting.empty())
    for (const User *user : waiting.pop_back_val()->users())
      if (passes(*cast<Instruction>(user)) && reached.insert(user).second)
        waiting.push_back(user);
}

void moveAfter(IRBuilderBase &builder, Value *definition) {
  if (auto *instruction = dyn_cast<Instruction>(definition))
    builder.SetInsertPoint(*instruction->getInsertionPointAfterDef());
}

} // namespace

Definedness::Definedness(ArrayRef<Instruction *> sources) {
  spread(mayBeUndefined, sources, followsOperands);
  spread(mayBeMoved, sources, movesBytes);
}

Type *Definedness::shadowTypeOf(Type *type) {
  Type *element = type->getScalarType();
  const unsigned bits = element->isPointerTy() ? 64 : element->getScalarSizeInBits();
  if (bits == 0 || bits % 8 != 0)
    return nullptr;
  return type->getWithNewType(IntegerType::get(type->getContext(), bits));
}

Constant *Definedness::fill(Type *shadowType, probe::Undefined state) {
  return ConstantInt::get(shadowType,
                          APInt::getSplat(shadowType->getScalarSizeInBits(), APInt(8, state)));
}

void Definedness::define(Value *value, Value *shadow) {
  if (!match(shadow, m_Zero()))
    states[value].shadow = shadow;
}

Value *Definedness::flagOf(Value *value) {
  const auto found = states.find(value);
  if (found == states.end())
    return nullptr;
  State &state = found->second;
  if (!state.flag) {
    IRBuilder<> builder(value->getContext());
    moveAfter(builder, state.shadow);
    Type *bits = builder.getIntNTy(state.shadow->getType()->getPrimitiveSizeInBits());
    state.flag = builder.CreateIsNotNull(builder.CreateBitCast(state.shadow, bits));
  }
  return state.flag;
}

Value *Definedness::flagOrFalseOf(Value *value) {
  Value *flag = flagOf(value);
  return flag ? flag : ConstantInt::getFalse(value->getContext());
}

Value *Definedness::shadowOf(Value *value) {
  const auto found = states.find(value);
  if (found == states.end())
    return nullptr;
  State &state = found->second;
  if (!state.shadow) {
    IRBuilder<> builder(value->getContext());
    moveAfter(builder, state.flag);
    Type *type = shadowTypeOf(value->getType());
    state.shadow =
        builder.CreateSelect(state.flag, fill(type, probe::Computed), fill(type, probe::Defined));
  }
  return state.shadow;
}

Value *Definedness::shadowOrZeroOf(Value *value) {
  Value *shadow = shadowOf(value);
  return shadow ? shadow : fill(shadowTypeOf(value->getType()), probe::Defined);
}

Value *Definedness::moveBits(IRBuilderBase &builder, Instruction &instruction) {
  Value *shadow = shadowOrZeroOf(instruction.getOperand(0));
  const APInt &constant = cast<ConstantInt>(instruction.getOperand(1))->getValue();
  if (instruction.getOpcode() == Instruction::And)
    return builder.CreateAnd(shadow, bytesKeptBy(constant));
  const auto opcode =
      instruction.getOpcode() == Instruction::Shl ? Instruction::Shl : Instruction::LShr;
  const auto shifted = [&](std::uint64_t bits) -> Value * {
    if (bits >= constant.getBitWidth())
      return fill(shadow->getType(), probe::Defined);
    return builder.CreateBinOp(opcode, shadow, ConstantInt::get(shadow->getType(), bits));
  };
  const std::uint64_t count = constant.getLimitedValue(constant.getBitWidth());
  if (count % 8 == 0 || constant.getBitWidth() == 8)
    return shifted(alignDown(count, 8));
  // A byte that is made of two is undefined if both are.
  return builder.CreateAnd(shifted(alignDown(count, 8)), shifted(alignTo(count, 8)));
}

Value *Definedness::move(IRBuilderBase &builder, Instruction &instruction) {
  Type *type = shadowTypeOf(instruction.getType());
  const auto operand = [&](unsigned index) {
    return shadowOrZeroOf(instruction.getOperand(index));
  };
  const auto unlessChosenBlindly = [&](Value *choice, Value *shadow) {
    Value *isBlind = flagOf(choice);
    return isBlind ? builder.CreateSelect(isBlind, fill(type, probe::Computed), shadow) : shadow;
  };
  switch (instruction.getOpcode()) {
  case Instruction::Select:
    return unlessChosenBlindly(
        instruction.getOperand(0),
        builder.CreateSelect(instruction.getOperand(0), operand(1), operand(2)));
  case Instruction::Or:
    return builder.CreateOr(operand(0), operand(1));
  case Instruction::ShuffleVector: {
    // An element that it leaves open would be poison.
    SmallVector<int> picks(cast<ShuffleVectorInst>(instruction).getShuffleMask());
    replace(picks, PoisonMaskElem, *max_element(picks));
    return builder.CreateShuffleVector(operand(0), operand(1), picks);
  }
  case Instruction::ExtractElement:
    return builder.CreateExtractElement(operand(0), instruction.getOperand(1));
  case Instruction::InsertElement:
    return builder.CreateInsertElement(operand(0), operand(1), instruction.getOperand(2));
  case Instruction::Call: {
    // A lane that takes no part gives 0, which has to mean undefined.
    Constant *unset = fill(type, probe::Computed);
    Value *inverse = builder.CreateXor(operand(1), unset);
    Instruction *shuffle = instruction.clone();
    shuffle->setOperand(1, inverse);
    return unlessChosenBlindly(instruction.getOperand(2),
                               builder.CreateXor(builder.Insert(shuffle), unset));
  }
  case Instruction::BitCast:
    return builder.CreateBitCast(operand(0), type);
  default:
    return instruction.isBinaryOp() ? moveBits(builder, instruction)
                                    : builder.CreateZExtOrTrunc(operand(0), type);
  }
}

Definedness::State Definedness::compute(IRBuilderBase &builder, Instruction &instruction) {
  Value *first = nullptr;
  Value *second = nullptr;
  if (auto *select = dyn_cast<SelectInst>(&instruction);
      select && !select->getCondition()->getType()->isVectorTy()) {
    Value *chosen =
        builder.CreateSelect(select->getCondition(), flagOrFalseOf(select->getTrueValue()),
                             flagOrFalseOf(select->getFalseValue()));
    return {.flag = builder.CreateLogicalOr(flagOrFalseOf(select->getCondition()), chosen),
            .causes = {}};
  }
  const bool isAnd = match(&instruction, m_And(m_Value(first), m_Value(second)));
  if ((isAnd || match(&instruction, m_Or(m_Value(first), m_Value(second)))) && isTruth(first) &&
      isTruth(second)) {
    // One defined operand may settle it.
    const auto isOpen = [&](Value *operand) {
      return builder.CreateOr(isAnd ? builder.CreateIsNotNull(operand)
                                    : builder.CreateIsNull(operand),
                              flagOrFalseOf(operand));
    };
    Value *either = builder.CreateOr(flagOrFalseOf(first), flagOrFalseOf(second));
    return {.flag =
                builder.CreateLogicalAnd(either, builder.CreateAnd(isOpen(first), isOpen(second))),
            .causes = {}};
  }

  // Programs fill a word by clearing and setting one field after another.
  if (match(&instruction, m_c_And(m_Value(), m_Not(m_Value(second)))) && !flagOf(second))
    return {.flag = builder.getFalse(), .causes = {}};

  // Most of a formula's terms come from the same few loads.
  State result;
  for (Value *operand : instruction.operands()) {
    Value *flag = flagOf(operand);
    if (!flag)
      continue;
    auto causes = states[operand].causes;
    if (causes.empty())
      causes.insert(flag);
    const std::size_t before = result.causes.size();
    result.causes.insert_range(causes);
    if (result.causes.size() == causes.size())
      result.flag = flag;
    else if (result.causes.size() != before)
      result.flag = builder.CreateOr(result.flag, flag);
  }
  if (result.causes.size() > maxCauses)
    result.causes.clear();
  return result;
}

void Definedness::propagate(Instruction &instruction) {
  if (!mayBeUndefined.contains(&instruction) || !followsOperands(instruction))
    return;
  const bool moves = mayBeMoved.contains(&instruction);
  IRBuilder<> builder(&instruction);
  if (auto *phi = dyn_cast<PHINode>(&instruction)) {
    PHINode *own = builder.CreatePHI(moves ? shadowTypeOf(phi->getType()) : builder.getInt1Ty(), 2);
    (moves ? states[phi].shadow : states[phi].flag) = own;
    phis.emplace_back(phi, own);
    return;
  }
  if (operationOf(&instruction) != Operation::WarpShuffle &&
      none_of(instruction.operands(), [&](Value *operand) { return states.contains(operand); }))
    return;
  if (moves) {
    define(&instruction, move(builder, instruction));
  } else {
    State state = compute(builder, instruction);
    if (!match(state.flag, m_Zero()))
      states[&instruction] = std::move(state);
  }
}

void Definedness::finish() {
  for (const auto &[phi, own] : phis)
    for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      own->addIncoming(
          own->getType()->isIntegerTy(1) ? flagOrFalseOf(value) : shadowOrZeroOf(value), block);
}

} // namespace heddle

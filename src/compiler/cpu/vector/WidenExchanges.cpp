// Widens an access at `index ^ distance`, as in a sorting network or a butterfly, whatever the
// distance. Its high bits choose a register's worth of elements, and its low bits permute them.
//
// Before (%i counts up from a multiple of the lanes; %d is uniform; eight words to a register):
//   %v = load float, (%p + (%i ^ %d))
// After, for each register r:
//   %w   = load <8 x float>, (%p + ((%i.leader + 8 r) ^ (%d & ~7)))
//   %v.r = permute %w, (<0, 1, ..., 7> ^ (%d & 7))

#include "compiler/Vectors.h"
#include "compiler/cpu/vector/LaneMemory.h"
#include "compiler/cpu/vector/Widener.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace heddle {
namespace {

struct Exchange {
  /// From the address back to the xor. Each has one operand that is not uniform.
  SmallVector<Instruction *, 4> steps;
  Value *index;
  Value *distance;
};

bool countsUp(const Shape &shape, unsigned perRegister) {
  if (shape.isVarying() || shape.isGuarded() || shape.alignment() < Log2_32(perRegister))
    return false;
  return all_of(seq(shape.lanes()), [&](unsigned lane) {
    const unsigned first = lane - (lane % perRegister);
    return shape.leader(lane) == shape.leader(first) && shape.offset(first) % perRegister == 0 &&
           shape.offset(lane) == shape.offset(first) + (lane - first);
  });
}

std::optional<Exchange> findExchange(Value *address, std::uint64_t size, unsigned perRegister,
                                     const ShapeAnalysis &shapes) {
  auto differs = [&](const Value *value) { return !shapes.of(value).isUniform(); };
  Exchange exchange{};
  for (auto *step = dyn_cast<Instruction>(address); step;) {
    if (count_if(step->operand_values(), differs) != 1)
      return std::nullopt;
    Value *source = *find_if(step->operand_values(), differs);
    if (step->getOpcode() == Instruction::Xor) {
      exchange.index = source;
      exchange.distance = step->getOperand(step->getOperand(0) == source ? 1 : 0);
      return countsUp(shapes.of(source), perRegister) ? std::optional(exchange) : std::nullopt;
    }
    if (auto *element = dyn_cast<GetElementPtrInst>(step)) {
      if (source != element->getPointerOperand() &&
          (source != element->getOperand(element->getNumOperands() - 1) ||
           step->getDataLayout().getTypeAllocSize(element->getResultElementType()) != size))
        return std::nullopt;
    } else if (!isa<ZExtInst, SExtInst>(step)) {
      return std::nullopt;
    }
    exchange.steps.push_back(step);
    step = dyn_cast<Instruction>(source);
  }
  return std::nullopt;
}

/// Word n of each register goes to n ^ `flip`.
Value *flipWords(LaneBuilder &builder, const Machine &machine, Value *vector, Value *flip) {
  const unsigned words = machine.vectorBytes() / 4;
  const unsigned total = vector->getType()->getPrimitiveSizeInBits() / 32;
  Value *all = builder.CreateBitCast(vector, FixedVectorType::get(builder.getInt32Ty(), total));
  Value *places =
      builder.CreateXor(builder.CreateStepVector(FixedVectorType::get(builder.getInt32Ty(), words)),
                        builder.CreateVectorSplat(words, flip));
  const auto pieces = map_to_vector(seq(total / words), [&](unsigned index) -> Value * {
    return builder.CreateIntrinsic(machine.hasMaskRegisters() ? Intrinsic::x86_avx512_permvar_si_512
                                                              : Intrinsic::x86_avx2_permd,
                                   {sliceOf(builder, all, index * words, words), places});
  });
  return builder.CreateBitCast(joinSlices(builder, pieces), vector->getType());
}

} // namespace

std::optional<Parts> Widener::widenExchange(Instruction &access) {
  Type *type = getLoadStoreType(&access);
  const unsigned size = type->getPrimitiveSizeInBits() / 8;
  if ((size != 4 && size != 8) || setting.machine.vectorBytes() < 32)
    return std::nullopt;
  const unsigned perRegister = setting.machine.vectorBytes() / size;
  const std::optional<Exchange> exchange =
      findExchange(getLoadStorePointerOperand(&access), size, perRegister, shapes);
  if (!exchange || builder.lanes < perRegister)
    return std::nullopt;

  Value *distance = builder.CreateFreeze(scalar(exchange->distance));
  Value *low = builder.CreateAnd(distance, perRegister - 1);
  std::vector<Span> spans;
  SmallVector<Value *> leaders;
  for (unsigned first = 0; first < builder.lanes; first += perRegister) {
    Span &span = spans.emplace_back(Span{first, 0, perRegister, {}});
    auto &places = span.places.emplace_back(builder.lanes, -1);
    std::iota(&places[first], &places[first] + perRegister, 0);

    Value *value =
        builder.CreateXor(scalar(exchange->index, first), builder.CreateXor(distance, low));
    for (const Instruction *step : reverse(exchange->steps)) {
      Instruction *copy = step->clone();
      copy->dropPoisonGeneratingFlags();
      for (Use &operand : copy->operands())
        operand = isUniform(operand) ? scalar(operand) : value;
      value = builder.Insert(copy);
    }
    leaders.push_back(value);
  }

  Value *flip = builder.CreateMul(builder.CreateZExtOrTrunc(low, builder.getInt32Ty()),
                                  builder.getInt32(size / 4));
  auto flipped = [&](Value *vector) {
    return flipWords(builder, setting.machine, builder.CreateFreeze(vector), flip);
  };
  Value *elements = isFull(mask) ? mask
                                 : builder.CreateIsNeg(flipped(builder.CreateSExt(
                                       mask, builder.wide(builder.getIntNTy(size * 8)))));
  // A register with no active lane may lie anywhere.
  LaneMemory memory(builder, setting.machine, elements, type,
                    commonAlignment(getLoadStoreAlignment(&access), size), Slack::None);
  if (isa<LoadInst>(access))
    return Parts{flipped(memory.load(spans, leaders).front())};
  memory.store(spans, leaders, flipped(vector(access.getOperand(0))));
  return Parts();
}

} // namespace heddle

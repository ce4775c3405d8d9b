// Building vectors, arrays and structures, and taking them apart.

#include "frontend/spirv/Limits.h"
#include "frontend/spirv/Step.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace heddle::spirv::meaning {
namespace {

Value *partOf(IRBuilder<> &builder, Value *whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value *withPart(IRBuilder<> &builder, Value *whole, unsigned index, Value *part) {
  return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                                        : builder.CreateInsertValue(whole, part, index);
}

Value *assemble(Step &step, const Type &type, ArrayRef<Value *> parts) {
  if (all_of(parts, IsaPred<Constant>)) {
    step.instruction.limit(type.scalars, maxConstantScalars, "scalars in one constant");
    const auto constants = map_to_vector(parts, [](Value *part) { return cast<Constant>(part); });
    if (type.isVector())
      return ConstantVector::get(constants);
    if (auto *array = dyn_cast<ArrayType>(type.ir))
      return ConstantArray::get(array, constants);
    return ConstantStruct::get(cast<StructType>(type.ir), constants);
  }
  step.instruction.limit(type.scalars, maxValueScalars, "scalars in one value");
  Value *whole = Constant::getNullValue(type.ir);
  for (auto [index, part] : enumerate(parts))
    whole = withPart(step.builder, whole, index, part);
  return whole;
}

/// The type that the indices from the operand `first` on lead to.
const Type &follow(Step &step, const Type &whole, std::size_t first) {
  const Type *type = &whole;
  for (const std::uint32_t index : step.instruction.operands.drop_front(first)) {
    if (!type->isComposite() || index >= type->partCount())
      step.instruction.invalid("the type %{} has no part {}", type->id, index);
    type = &type->part(index);
  }
  return *type;
}

Value *replace(IRBuilder<> &builder, Value *whole, ArrayRef<std::uint32_t> path, Value *part) {
  if (path.empty())
    return part;
  if (path.size() > 1)
    part = replace(builder, partOf(builder, whole, path.front()), path.drop_front(), part);
  return withPart(builder, whole, path.front(), part);
}

Value *copyAs(Step &step, Value *value, const Type &from, const Type &to) {
  if (from == to)
    return value;
  if (from.kind != to.kind || !to.isComposite() || from.partCount() != to.partCount())
    step.instruction.invalid("the types %{} and %{} do not match", from.id, to.id);
  SmallVector<Value *> parts;
  for (const unsigned index : seq<unsigned>(to.partCount()))
    parts.push_back(
        copyAs(step, partOf(step.builder, value, index), from.part(index), to.part(index)));
  return assemble(step, to, parts);
}

/// An index beyond the vector gives some value in SPIR-V, and poison in LLVM.
Value *componentIndex(Step &step, std::size_t operand, const Type &vector) {
  Value *index = step.integer(operand, 32);
  Value *isInside = step.builder.CreateICmpULT(index, step.builder.getInt32(vector.count));
  return step.builder.CreateSelect(isInside, index, step.builder.getInt32(0));
}

/// With the components of `vector` first, and at least `width` of them.
Value *widen(IRBuilder<> &builder, Value *vector, unsigned own, unsigned width) {
  if (own >= width)
    return vector;
  SmallVector<int> mask(width, 0);
  std::iota(mask.begin(), mask.begin() + own, 0);
  return builder.CreateShuffleVector(vector, mask);
}

} // namespace

Value *construct(Step &step) {
  const Type &type = step.result();
  if (!type.isComposite())
    step.instruction.invalid("its result is not a composite");
  SmallVector<Value *> parts;
  for (const std::size_t index : seq(step.size())) {
    if (parts.size() >= type.partCount())
      step.instruction.invalid("it has too many constituents");
    const Type &given = step.typeOf(index);
    if (type.isVector() && given.isVector() && *given.element == *type.element)
      for (const unsigned component : seq(given.width()))
        parts.push_back(step.builder.CreateExtractElement(step[index], component));
    else
      parts.push_back(step.valueOf(index, type.part(parts.size())));
  }
  if (parts.size() != type.partCount())
    step.instruction.invalid("it has {} constituents for {}", parts.size(), type.partCount());
  return assemble(step, type, parts);
}

Value *extract(Step &step) {
  if (follow(step, step.typeOf(0), 1) != step.result())
    step.instruction.invalid("its result is not of the part's type");
  Value *value = step[0];
  for (const std::uint32_t index : step.instruction.operands.drop_front())
    value = partOf(step.builder, value, index);
  return value;
}

Value *insert(Step &step) {
  step.instruction.limit(step.result().scalars, maxValueScalars, "scalars in one value");
  Value *part = step.valueOf(0, follow(step, step.result(), 2));
  return replace(step.builder, step[1], step.instruction.operands.drop_front(2), part);
}

Value *extractComponent(Step &step) {
  return step.builder.CreateExtractElement(step[0], componentIndex(step, 1, step.typeOf(0)));
}

Value *insertComponent(Step &step) {
  const Type &vector = step.result();
  if (!vector.isVector())
    step.instruction.invalid("its result is not a vector");
  Value *component = step.valueOf(1, *vector.element);
  return step.builder.CreateInsertElement(step[0], component, componentIndex(step, 2, vector));
}

Value *shuffle(Step &step) {
  const Type &first = step.typeOf(0);
  const Type &second = step.typeOf(1);
  if (*first.element != *second.element || step.size() - 2 != step.result().count)
    step.instruction.invalid("its result's type does not fit its operands");
  const unsigned width = std::max(first.width(), second.width());
  SmallVector<int> mask;
  for (const std::uint32_t index : step.instruction.operands.drop_front(2)) {
    constexpr std::uint32_t undefined = 0xffffffff;
    if (index != undefined && index >= first.count + second.count)
      step.instruction.invalid("its vectors have no component {}", index);
    mask.push_back(index == undefined    ? 0
                   : index < first.count ? index
                                         : index - first.count + width);
  }
  Value *left = widen(step.builder, step[0], first.width(), width);
  return step.builder.CreateShuffleVector(left, widen(step.builder, step[1], second.width(), width),
                                          mask);
}

Value *firstOperand(Step &step) { return step[0]; }

Value *copyLogically(Step &step) { return copyAs(step, step[0], step.typeOf(0), step.result()); }

Value *select(Step &step) {
  if (step.typeOf(0).isVector() && step.typeOf(0).width() != step.result().width())
    step.instruction.invalid("its condition does not have the result's number of components");
  step.instruction.limit(isa<Constant>(step[0]) ? 0 : step.result().scalars, maxValueScalars,
                         "scalars in one value");
  return step.builder.CreateSelect(step[0], step[1], step[2]);
}

} // namespace heddle::spirv::meaning

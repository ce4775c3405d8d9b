#include "frontend/hlsl/Packing.h"

#include "support/Rounding.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;

unsigned alignmentOf(const Type *type) {
  unsigned alignment = type->numbers > 0 && type->innermost()->isNumeric()
                           ? Packing::scalarBytes(type->innermost())
                           : 4;
  if (type->numbers > 0)
    for (const Field &field : type->innermost()->fields)
      alignment = std::max(alignment, alignmentOf(field.type));
  return alignment;
}

} // namespace

unsigned Packing::rowStride(const Type *numeric) const {
  const unsigned bytes = scalarBytes(numeric);
  return numeric->is(Kind::Matrix) && !isRowMajor
             ? bytes
             : roundUp(numeric->columns * bytes, usesRegisters ? registerBytes : 1);
}

unsigned Packing::columnStride(const Type *numeric) const {
  const unsigned bytes = scalarBytes(numeric);
  return numeric->is(Kind::Matrix) && !isRowMajor
             ? roundUp(numeric->rows * bytes, usesRegisters ? registerBytes : 1)
             : bytes;
}

unsigned Packing::sizeOf(const Type *type) const {
  if (type->numbers == 0)
    return 0;
  if (type->isNumeric())
    return (type->rows - 1) * rowStride(type) + (type->columns - 1) * columnStride(type) +
           scalarBytes(type);
  if (type->is(Kind::Struct))
    return offsetOf(type, type->fields.size());
  const unsigned size = sizeOf(type->element);
  return (type->length - 1) * roundUp(size, usesRegisters ? registerBytes : alignmentOf(type)) +
         size;
}

unsigned Packing::place(const Type *type, unsigned end) const {
  end = roundUp(end, alignmentOf(type));
  const bool beginsRegister =
      usesRegisters && type->numbers > 0 &&
      (type->isAggregate() || end % registerBytes + sizeOf(type) > registerBytes);
  return beginsRegister ? roundUp(end, registerBytes) : end;
}

unsigned Packing::strideOf(const Type *element) const {
  return roundUp(sizeOf(element), usesRegisters ? registerBytes : alignmentOf(element));
}

unsigned Packing::offsetOf(const Type *structure, unsigned field) const {
  unsigned end = 0;
  for (unsigned i = 0; i < structure->fields.size(); ++i) {
    const Field &each = structure->fields[i];
    end = with(each.qualifiers).place(each.type, end);
    if (i == field)
      break;
    end += with(each.qualifiers).sizeOf(each.type);
  }
  return end;
}

} // namespace heddle::hlsl

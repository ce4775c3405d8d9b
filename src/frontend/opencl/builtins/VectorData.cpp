// The functions that move vectors' elements: vload, vstore and their forms for halves, and
// shuffles.

#include "frontend/opencl/builtins/Reals.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

struct Place {
  Value *address;
  Align alignment;
};

/// Where a call's last two operands, an offset and a pointer, have a value of `type`. The aligned
/// forms give a vector of three the room of four.
Place locate(Call &call, Type *type, bool isAligned) {
  IRBuilder<> &builder = call.builder;
  const unsigned stride = isAligned ? bit_ceil(widthOf(type)) : widthOf(type);
  Value *offset = builder.CreateZExtOrTrunc(call[call.operands.size() - 2], builder.getInt64Ty());
  Type *element = type->getScalarType();
  return {builder.CreateInBoundsGEP(ArrayType::get(element, stride), call.operands.back().value,
                                    offset),
          Align(element->getScalarSizeInBits() / 8 * (isAligned ? stride : 1))};
}

Value *read(Call &call, Type *type, bool isAligned) {
  const Place place = locate(call, type, isAligned);
  return call.builder.CreateAlignedLoad(type, place.address, place.alignment);
}

Value *write(Call &call, Value *value, bool isAligned) {
  const Place place = locate(call, value->getType(), isAligned);
  return call.builder.CreateAlignedStore(value, place.address, place.alignment);
}

Value *load(Call &call) { return read(call, call.result, false); }
Value *store(Call &call) { return write(call, call[0], false); }

template <bool isAligned>
Value *loadHalves(Call &call) {
  Type *halves = call.result->getWithNewType(call.builder.getHalfTy());
  return convertToReal(call.builder, {read(call, halves, isAligned)}, call.result);
}

template <bool isAligned>
Value *storeHalves(Call &call) {
  Type *halves = call[0]->getType()->getWithNewType(call.builder.getHalfTy());
  const Rounding mode = roundingOf(call.name).value_or(Rounding::Nearest);
  return write(call, convertToReal(call.builder, call.operands.front(), halves, mode), isAligned);
}

/// Each bit of the mask halves the candidates. Of a constant mask, no choice is left.
Value *shuffle(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *mask = call.operands.back().value;
  Type *source = call[0]->getType();
  if (!call.result->isVectorTy() || !has_single_bit(widthOf(source)))
    call.refuse();
  Values candidates;
  for (const Operand &operand : drop_end(call.operands)) {
    if (operand.value->getType() != source ||
        source->getScalarType() != call.result->getScalarType())
      call.refuse();
    for (Value *element : elementsOf(builder, operand.value))
      candidates.push_back(builder.CreateVectorSplat(widthOf(call.result), element));
  }
  for (unsigned bit = 1; candidates.size() > 1; bit *= 2) {
    Value *isSet = builder.CreateIsNotNull(builder.CreateAnd(mask, bit));
    for (const std::size_t pair : seq(candidates.size() / 2))
      candidates[pair] =
          builder.CreateSelect(isSet, candidates[2 * pair + 1], candidates[2 * pair]);
    candidates.truncate(candidates.size() / 2);
  }
  return candidates.front();
}

constexpr Builtin table[] = {
    {"vload*", "Tbp", load},
    {"vload_half*", "Fbp", loadHalves<false>},
    {"vloada_half*", "Fbp", loadHalves<true>},
    {"vstore*", "vTbp", store},
    {"vstore_half*", "vFbp", storeHalves<false>},
    {"vstorea_half*", "vFbp", storeHalves<true>},
    {"shuffle", "T*U", shuffle},
    {"shuffle2", "T**U", shuffle},
};

} // namespace

ArrayRef<Builtin> vectorDataBuiltins() { return table; }

} // namespace heddle::opencl

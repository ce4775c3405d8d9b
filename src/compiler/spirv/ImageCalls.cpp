// Images and samplers.

#include "compiler/spirv/BuiltinCall.h"

using namespace llvm;

namespace heddle::spirv::out {
namespace {

struct Shape {
  spv::Dim kind;
  unsigned dimensions;
  bool isArray;
};

/// Of the first argument.
Shape shapeOf(const BuiltinCall &call) {
  const auto *type = dyn_cast<TargetExtType>(call.typeOf(0));
  if (!type || type->getName() != "spirv.Image")
    call.refuse();
  const auto kind = static_cast<spv::Dim>(type->getIntParameter(0));
  return {kind, kind == spv::Dim::Buffer ? 1 : type->getIntParameter(0) + 1,
          type->getIntParameter(2) != 0};
}

Object sampler(BuiltinCall &call) {
  const auto *known = dyn_cast<ConstantInt>(call.argument(0));
  if (!known)
    call.refuse();
  // The modes of addressing are in the same order in both languages.
  constexpr unsigned normalized = 0x1;
  constexpr unsigned addressing = 0xe;
  constexpr unsigned linear = 0x20;
  const std::uint32_t bits = known->getZExtValue();
  Writer &writer = call.writer;
  writer.assembler.require(Capability::LiteralSampler);
  const Operands modes{(bits & addressing) >> 1, bits & normalized,
                       bits & linear ? spv::SamplerFilterMode::Linear
                                     : spv::SamplerFilterMode::Nearest};
  return {writer.assembler.constant(Op::OpConstantSampler, writer.typeOf(call.result), modes),
          call.result};
}

Object read(BuiltinCall &call) {
  Writer &writer = call.writer;
  if (call.size() == 2)
    return call.emit(Op::OpImageRead, call.from(0));
  if (call.size() != 3 || !call.typeOf(1)->isTargetExtTy())
    call.refuse();
  Type *pair = TargetExtType::get(writer.code.getContext(), "spirv.SampledImage", call.typeOf(0));
  const Object sampled = writer.emit(Op::OpSampledImage, pair, {call[0], call[1]});
  const Object level = writer.objectOf(ConstantFP::getZero(writer.types.getFloatTy()));
  // It gives four channels of a depth image too.
  const Object texel = writer.emit(Op::OpImageSampleExplicitLod,
                                   FixedVectorType::get(call.result->getScalarType(), 4),
                                   {sampled, call[2], spv::ImageOperandsMask::Lod, level});
  return call.result->isVectorTy() ? texel : call.emit(Op::OpCompositeExtract, {texel, 0});
}

Object write(BuiltinCall &call) {
  if (call.size() != 3)
    call.refuse();
  return plain<Op::OpImageWrite>(call);
}

/// The size in each dimension, and then the number of layers.
Object sizesOf(const BuiltinCall &call) {
  Writer &writer = call.writer;
  const Shape shape = shapeOf(call);
  Type *type = call.result->getScalarType();
  if (const unsigned count = shape.dimensions + shape.isArray; count > 1)
    type = FixedVectorType::get(type, count);
  if (shape.kind == spv::Dim::Buffer)
    return writer.emit(Op::OpImageQuerySize, type, call[0]);
  return writer.emit(Op::OpImageQuerySizeLod, type, {call[0], writer.word(0)});
}

template <unsigned dimension>
Object size(BuiltinCall &call) {
  const Object sizes = sizesOf(call);
  return sizes.type->isVectorTy() ? call.emit(Op::OpCompositeExtract, {sizes, dimension}) : sizes;
}

Object layers(BuiltinCall &call) {
  return call.emit(Op::OpCompositeExtract, {sizesOf(call), shapeOf(call).dimensions});
}

Object dimensions(BuiltinCall &call) {
  const Object sizes = sizesOf(call);
  Operands operands{sizes, call.writer.number(sizes.type, 0)};
  for (const unsigned lane : seq(widthOf(call.result)))
    operands.add(lane);
  return call.emit(Op::OpVectorShuffle, operands);
}

/// SPIR-V counts from 0 what OpenCL counts from `first`.
template <Op op, unsigned first>
Object enumerant(BuiltinCall &call) {
  return call.emit(Op::OpIAdd, {call.emit(op, call[0]), call.writer.word(first)});
}

constexpr Spelling table[] = {
    {"__translate_sampler_initializer", sampler},
    {"read_image*", read},
    {"write_image*", write},
    {"get_image_width", size<0>},
    {"get_image_height", size<1>},
    {"get_image_depth", size<2>},
    {"get_image_array_size", layers},
    {"get_image_dim", dimensions},
    {"get_image_channel_order", enumerant<Op::OpImageQueryOrder, 0x10b0>},
    {"get_image_channel_data_type", enumerant<Op::OpImageQueryFormat, 0x10d0>},
};

} // namespace

ArrayRef<Spelling> imageSpellings() { return table; }

} // namespace heddle::spirv::out

// Reading, writing and querying images. The operands are OpenCL C's:
//
//   read_image*    image, sampler or not, coordinates
//   write_image*   image, coordinates, colour
//
// A sampler is a handle, or SPIR 1.2's 32 bits. Coordinates end with the layer, and may have unused
// elements. A colour has four channels, or is the first alone.

#include "frontend/opencl/Builtins.h"
#include "kernel/ImageAccess.h"
#include "module/OpenClHandles.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

using image::Addressing;
using image::ChannelType;
using image::Geometry;
using image::Query;

constexpr unsigned channels = 4;

Value *constant(Call &call, auto value) { return call.builder.getInt32(to_underlying(value)); }

Geometry geometryOf(const Call &call) { return call.operands[0].image->geometry; }

struct Place {
  Value *layer;
  Value *coordinates; ///< Three, of the type that they were given in.
};

Place placeOf(Call &call, Value *given) {
  IRBuilder<> &builder = call.builder;
  const unsigned dimensions = dimensionsOf(geometryOf(call));
  const bool hasLayer = isLayered(geometryOf(call));
  Type *element = given->getType()->getScalarType();
  if (!element->isIntegerTy(32) && !element->isFloatTy())
    call.refuse();
  if (!given->getType()->isVectorTy())
    given = builder.CreateVectorSplat(1, given);
  if (cast<FixedVectorType>(given->getType())->getNumElements() < dimensions + (hasLayer ? 1 : 0))
    call.refuse();

  Place place{builder.getInt32(0), Constant::getNullValue(FixedVectorType::get(element, 3))};
  for (const unsigned axis : seq(dimensions))
    place.coordinates = builder.CreateInsertElement(
        place.coordinates, builder.CreateExtractElement(given, axis), axis);
  if (hasLayer)
    place.layer = builder.CreateExtractElement(given, dimensions);
  if (hasLayer && element->isFloatTy()) {
    Value *nearest = builder.CreateUnaryIntrinsic(Intrinsic::roundeven, place.layer);
    place.layer = builder.CreateFPToUI(nearest, builder.getInt32Ty());
  }
  return place;
}

/// The four floats or 32-bit integers that stand for a colour of that type.
Type *wideColorOf(Call &call, Type *color) {
  const auto *vector = dyn_cast<FixedVectorType>(color);
  if ((vector && vector->getNumElements() != channels) || color->getScalarSizeInBits() > 32)
    call.refuse();
  return FixedVectorType::get(
      color->isFPOrFPVectorTy() ? call.builder.getFloatTy() : call.builder.getInt32Ty(), channels);
}

Value *colorFrom(Call &call, Value *bits) {
  Value *color = call.builder.CreateBitCast(bits, wideColorOf(call, call.result));
  if (!call.result->isVectorTy())
    color = call.builder.CreateExtractElement(color, std::uint64_t{0});
  return call.result->isFPOrFPVectorTy() ? call.builder.CreateFPTrunc(color, call.result) : color;
}

template <ChannelType type>
Value *fetch(Call &call) {
  if (call[1]->getType()->isFPOrFPVectorTy())
    call.refuse();
  const auto [layer, indices] = placeOf(call, call[1]);
  return colorFrom(call, createOperation(call.builder, Operation::ImageFetch,
                                         {constant(call, geometryOf(call)), constant(call, type),
                                          call[0], layer, indices, call.builder.getInt32(0)}));
}

/// Where the program leaves the edges undefined, they clamp.
Value *addressingOf(Call &call, Value *settings) {
  IRBuilder<> &builder = call.builder;
  Value *mode = builder.CreateAnd(settings, sampler::addressingBits);
  Value *result = constant(call, Addressing::Clamp);
  for (const auto [bits, addressing] : {std::pair(sampler::clamp, Addressing::Border),
                                        {sampler::repeat, Addressing::Wrap},
                                        {sampler::mirroredRepeat, Addressing::Mirror}})
    result = builder.CreateSelect(builder.CreateICmpEQ(mode, builder.getInt32(bits)),
                                  constant(call, addressing), result);
  return result;
}

template <ChannelType type>
Value *sample(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *settings = builder.CreateZExtOrTrunc(call[1], builder.getInt32Ty());
  const auto has = [&](unsigned bit) {
    return builder.CreateIsNotNull(builder.CreateAnd(settings, bit));
  };
  const auto [layer, coordinates] = placeOf(call, call[2]);
  SmallVector<Value *, 8> operands{constant(call, geometryOf(call)), constant(call, type),
                                   addressingOf(call, settings)};
  const bool countsTexels = coordinates->getType()->isIntOrIntVectorTy();
  if (!countsTexels) {
    Value *isLinear = has(type == ChannelType::Float ? sampler::linear : 0);
    operands.append({builder.CreateSelect(isLinear, constant(call, image::Filter::Linear),
                                          constant(call, image::Filter::Nearest)),
                     has(sampler::normalized)});
  }
  operands.append({call[0], layer, coordinates});
  const Operation operation = countsTexels ? Operation::ImageFetchWith : Operation::ImageSampleWith;
  return colorFrom(call, createOperation(builder, operation, operands));
}

Value *write(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *color = call[2];
  if (call[1]->getType()->isFPOrFPVectorTy())
    call.refuse();
  Type *wide = wideColorOf(call, color->getType());
  if (!color->getType()->isVectorTy())
    color = builder.CreateVectorSplat(channels, color);
  if (wide->isFPOrFPVectorTy())
    color = builder.CreateFPExt(color, wide);
  const auto [layer, indices] = placeOf(call, call[1]);
  return createOperation(
      builder, Operation::ImageWrite,
      {constant(call, geometryOf(call)), constant(call, image::Boundary::Zero), call[0], layer,
       indices, builder.CreateBitCast(color, wide->getWithNewType(builder.getInt32Ty()))});
}

Value *ask(Call &call, Query query) {
  return createOperation(
      call.builder, Operation::ImageQuery,
      {constant(call, query), call.builder.getFalse(), call[0], call.builder.getInt32(0)});
}

template <Query query>
Value *answer(Call &call) {
  return call.builder.CreateZExtOrTrunc(ask(call, query), call.result);
}

Value *size(Call &call) {
  constexpr std::array queries{Query::Width, Query::Height, Query::Depth};
  const unsigned dimensions = dimensionsOf(geometryOf(call));
  Value *result =
      Constant::getNullValue(FixedVectorType::get(call.builder.getInt32Ty(), bit_ceil(dimensions)));
  for (const unsigned axis : seq(dimensions))
    result = call.builder.CreateInsertElement(result, ask(call, queries.at(axis)), axis);
  return result;
}

Value *makeSampler(Call &call) { return call.builder.CreateZExt(call[0], call.result); }

constexpr Builtin table[] = {
    {"read_imagef", "Fm*", fetch<ChannelType::Float>},
    {"read_imageh", "Fm*", fetch<ChannelType::Float>},
    {"read_imagei", "Nm*", fetch<ChannelType::Signed>},
    {"read_imageui", "Nm*", fetch<ChannelType::Unsigned>},
    {"read_imagef", "Fmb*", sample<ChannelType::Float>},
    {"read_imageh", "Fmb*", sample<ChannelType::Float>},
    {"read_imagei", "Nmb*", sample<ChannelType::Signed>},
    {"read_imageui", "Nmb*", sample<ChannelType::Unsigned>},
    {"write_imagef", "vm*F", write},
    {"write_imageh", "vm*F", write},
    {"write_imagei", "vm*N", write},
    {"write_imageui", "vm*N", write},
    {"get_image_width", "bm", answer<Query::Width>},
    {"get_image_height", "bm", answer<Query::Height>},
    {"get_image_depth", "bm", answer<Query::Depth>},
    {"get_image_array_size", "bm", answer<Query::Layers>},
    {"get_image_channel_data_type", "bm", answer<Query::ChannelType>},
    {"get_image_channel_order", "bm", answer<Query::ChannelOrder>},
    {"get_image_dim", "Nm", size},
    {"__translate_sampler_initializer", "zw", makeSampler},
};

} // namespace

ArrayRef<Builtin> imageBuiltins() { return table; }

} // namespace heddle::opencl

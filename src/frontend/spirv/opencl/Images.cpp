// Images and samplers. A sampled image is the pair of their handles.

#include "frontend/spirv/Step.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace heddle::spirv::meaning {
namespace {

using Operands = SmallVector<opencl::Operand, 4>;

Value *halfOf(Step &step, unsigned index) {
  Value *known = FindInsertedValue(step[0], index);
  return known ? known : step.builder.CreateExtractValue(step[0], index);
}

/// With `width` components, of which the first `kept` are the value's.
Value *resize(IRBuilder<> &builder, Value *value, unsigned kept, unsigned width) {
  const auto component = [&](unsigned index) {
    return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
  };
  if (width == 1)
    return component(0);
  Value *vector =
      Constant::getNullValue(FixedVectorType::get(value->getType()->getScalarType(), width));
  for (const unsigned index : seq(kept))
    vector = builder.CreateInsertElement(vector, component(index), index);
  return vector;
}

unsigned extentsOf(const Type &image) {
  return dimensionsOf(image.image.geometry) + (isLayered(image.image.geometry) ? 1 : 0);
}

opencl::Operand coordinatesOf(Step &step, const Type &image) {
  const Type &given = step.typeOf(1);
  const unsigned needed = extentsOf(image);
  const bool isReal = given.scalar().kind == Op::OpTypeFloat;
  if ((!isReal && given.scalar().kind != Op::OpTypeInt) || given.width() < needed)
    step.instruction.invalid("%{} is not {} coordinates", step.word(1), needed);
  IRBuilder<> &builder = step.builder;
  Value *value = resize(builder, step[1], needed, PowerOf2Ceil(needed));
  llvm::Type *type = value->getType();
  return {isReal ? builder.CreateFPCast(value, type->getWithNewType(builder.getFloatTy()))
                 : builder.CreateSExtOrTrunc(value, type->getWithNewBitWidth(32)),
          true};
}

bool has(Step &step, std::size_t index, spv::ImageOperandsMask bit) {
  return index < step.size() && (step.word(index) & static_cast<unsigned>(bit)) != 0;
}

/// Adds a level that is not 0, or gradients, from the image operands at `index`.
void addLevel(Step &step, std::size_t index, Operands &operands) {
  using enum spv::ImageOperandsMask;
  constexpr auto known = static_cast<unsigned>(Lod) | static_cast<unsigned>(Grad) |
                         static_cast<unsigned>(SignExtend) | static_cast<unsigned>(ZeroExtend) |
                         static_cast<unsigned>(Nontemporal);
  if (index < step.size() && (step.word(index) & ~known) != 0)
    step.instruction.unsupported(
        fmt::format("the image operands {:#x}", step.word(index) & ~known));
  if (has(step, index, Grad)) {
    operands.append({step.operand(index + 1), step.operand(index + 2)});
  } else if (has(step, index, Lod)) {
    const auto *level = dyn_cast<Constant>(step[index + 1]);
    if (!level || !level->isZeroValue())
      operands.push_back(step.operand(index + 1, true));
  }
}

/// The end of the function's name. The image's format knows whether integers are signed.
const char *suffixOf(Step &step, const Type &texel, std::size_t imageOperands) {
  const llvm::Type *component = texel.scalar().ir;
  if (component->isIntegerTy(32))
    return has(step, imageOperands, spv::ImageOperandsMask::SignExtend) ? "i" : "ui";
  if (!component->isFloatTy() && !component->isHalfTy())
    step.instruction.invalid("a texel is made of halves, floats or integers of 32 bits");
  return component->isFloatTy() ? "f" : "h";
}

unsigned channelsOf(const Type &image) { return image.image.isDepth ? 1 : 4; }

Value *read(Step &step, const Type &image, Operands operands) {
  if (image.access == spv::AccessQualifier::WriteOnly)
    step.instruction.invalid("it reads an image that is WriteOnly");
  operands.push_back(coordinatesOf(step, image));
  addLevel(step, 2, operands);
  const Type &texel = step.result();
  const std::string name = std::string("read_image") + suffixOf(step, texel, 2);
  llvm::Type *type = texel.scalar().ir;
  if (channelsOf(image) > 1)
    type = FixedVectorType::get(type, channelsOf(image));
  Value *value = step.call(name, type, operands);
  if (texel.width() == channelsOf(image))
    return value;
  return resize(step.builder, value, std::min(texel.width(), channelsOf(image)), texel.width());
}

Value *ask(Step &step, const char *function) {
  return step.call(function, step.builder.getInt32Ty(), step.operand(0));
}

} // namespace

Value *constantSampler(Step &step) {
  const std::uint32_t addressing = step.word(0);
  const std::uint32_t isNormalized = step.word(1);
  const std::uint32_t filter = step.word(2);
  if (addressing > static_cast<unsigned>(spv::SamplerAddressingMode::RepeatMirrored) ||
      isNormalized > 1 || filter > static_cast<unsigned>(spv::SamplerFilterMode::Linear))
    step.instruction.invalid("there is no such sampler");
  // As OpenCL C's constants CLK_*.
  Value *bits = step.builder.getInt32(isNormalized | addressing << 1 | (filter + 1) << 4);
  return step.call("__translate_sampler_initializer", step.result().ir, opencl::Operand{bits});
}

Value *sampledImage(Step &step) {
  Value *pair =
      step.builder.CreateInsertValue(Constant::getNullValue(step.result().ir), step[0], 0);
  return step.builder.CreateInsertValue(pair, step[1], 1);
}

Value *imageOfSampled(Step &step) { return halfOf(step, 0); }

Value *sampleImage(Step &step) {
  const Type &image = *step.typeOf(0).element;
  return read(step, image, {{.value = halfOf(step, 0), .image = image.image}, {halfOf(step, 1)}});
}

Value *readImage(Step &step) { return read(step, step.typeOf(0), {step.operand(0)}); }

Value *writeImage(Step &step) {
  const Type &image = step.typeOf(0);
  if (image.access == spv::AccessQualifier::ReadOnly)
    step.instruction.invalid("it writes an image that is ReadOnly");
  const Type &texel = step.typeOf(2);
  const std::string name = std::string("write_image") + suffixOf(step, texel, 3);
  Operands operands = {step.operand(0), coordinatesOf(step, image)};
  addLevel(step, 3, operands);
  operands.push_back(
      {resize(step.builder, step[2], std::min(texel.width(), channelsOf(image)), channelsOf(image)),
       name.ends_with("imagei")});
  return step.call(name, step.builder.getVoidTy(), operands);
}

Value *imageSize(Step &step) {
  const Type &image = step.typeOf(0);
  const Type &result = step.result();
  if (result.width() != extentsOf(image))
    step.instruction.invalid("its result does not have {} components", extentsOf(image));
  if (step.size() > 1 && !PatternMatch::match(step[1], PatternMatch::m_Zero()))
    step.instruction.unsupported("the size of a level other than the first");

  IRBuilder<> &builder = step.builder;
  constexpr const char *functions[] = {"get_image_width", "get_image_height", "get_image_depth"};
  Value *sizes = Constant::getNullValue(result.ir);
  for (const unsigned index : seq(result.width())) {
    Value *size = index < dimensionsOf(image.image.geometry)
                      ? ask(step, functions[index])
                      : step.call("get_image_array_size", builder.getInt64Ty(), step.operand(0));
    size = builder.CreateZExtOrTrunc(size, result.scalar().ir);
    sizes = result.isVector() ? builder.CreateInsertElement(sizes, size, index) : size;
  }
  return sizes;
}

// SPIR-V counts from 0 what OpenCL counts from CLK_SNORM_INT8 and CLK_R.

Value *imageFormat(Step &step) {
  return step.asResult(step.builder.CreateSub(ask(step, "get_image_channel_data_type"),
                                              step.builder.getInt32(0x10D0)));
}

Value *imageOrder(Step &step) {
  return step.asResult(
      step.builder.CreateSub(ask(step, "get_image_channel_order"), step.builder.getInt32(0x10B0)));
}

} // namespace heddle::spirv::meaning

// Launches from the device, as calls of the functions that clang has for them.
//
// Those take a kernel and a *block*, which begins with its own size and alignment. SPIR-V has a
// function and any bytes. So the bytes are copied into a block, and a kernel passes them on.

#include "frontend/opencl/Blocks.h"
#include "frontend/spirv/Limits.h"
#include "frontend/spirv/opencl/KernelEnvironment.h"
#include "module/KernelAbi.h"

using namespace llvm;

namespace heddle::spirv {
namespace {

using Operands = SmallVector<opencl::Operand, 10>;

/// The operand that is the function. Its bytes, their size and their alignment follow it.
std::optional<std::size_t> placeOfInvoke(Op opcode) {
  switch (opcode) {
  case Op::OpGetKernelWorkGroupSize:
  case Op::OpGetKernelPreferredWorkGroupSizeMultiple:
  case Op::OpGetKernelMaxNumSubgroups:
    return 0;
  case Op::OpGetKernelNDrangeSubGroupCount:
  case Op::OpGetKernelNDrangeMaxSubGroupSize:
  case Op::OpGetKernelLocalSizeForSubgroupCount:
    return 1;
  case Op::OpEnqueueKernel:
    return 6;
  default:
    return std::nullopt;
  }
}

Function &kernelOf(Step &step, Id id, const opencl::WrappedCaptures &captures) {
  Translator &translator = step.translator;
  Function &invoked = translator.function(id, step.instruction);
  if (!opencl::canBeBlockKernel(invoked))
    step.instruction.invalid("%{} does not take a generic pointer, and then pointers to Workgroup",
                             id);

  IRBuilder<> builder(invoked.getContext());
  const Instruction &definition = *translator.binary.find(id);
  Function &kernel =
      translator.createWrapper(definition, invoked.getFunctionType()->params(), builder);
  captures.forwardTo(invoked, builder);
  translator.symbols.push_back({&definition, &kernel, {}, true});
  return kernel;
}

void addKernelAndBlock(Step &step, Operands &operands) {
  const std::size_t first = *placeOfInvoke(step.instruction.opcode);
  const std::uint64_t bytes = step.constant(first + 2);
  const std::uint64_t alignment = step.constant(first + 3);
  step.instruction.limit(bytes, maxVariableBytes, "bytes in one block");
  step.instruction.limit(alignment, maxAlignment, "bytes of alignment");
  const opencl::WrappedCaptures captures(bytes, alignment);
  operands.append({{&kernelOf(step, step.word(first), captures)},
                   {captures.createLiteral(step.builder, step[first + 1])}});
}

/// Producers pass a range itself, or a pointer to it.
opencl::Operand rangeOf(Step &step, std::size_t index) {
  StructType *type = opencl::rangeType(step.builder.getContext());
  if (step.typeOf(index).kind == Op::OpTypePointer)
    return {step[index], false, type};
  if (step.typeOf(index).ir != type)
    step.instruction.invalid("%{} is not an ND-range", step.word(index));
  AllocaInst *copy = step.translator.allocate(type);
  step.builder.CreateStore(step[index], copy);
  return {copy, false, type};
}

Value *ask(Step &step, const Twine &function, Operands operands = {}) {
  addKernelAndBlock(step, operands);
  return step.call("__get_kernel_" + function + "_impl", step.builder.getInt32Ty(), operands);
}

} // namespace

std::optional<Id> invokedBy(const Instruction &instruction) {
  const std::optional<std::size_t> place = placeOfInvoke(instruction.opcode);
  return place ? std::optional(instruction.word(*place)) : std::nullopt;
}

namespace meaning {

Value *buildRange(Step &step) {
  IRBuilder<> &builder = step.builder;
  const Type &sizes = step.typeOf(0);
  const bool isList = sizes.kind == Op::OpTypeArray;
  if (!(isList ? *sizes.element : sizes).ir->isIntegerTy(64) || sizes.count > 3)
    step.instruction.invalid("its operands are not sizes of 64 bits, or arrays of two or three");
  Value *range =
      builder.CreateInsertValue(Constant::getNullValue(opencl::rangeType(builder.getContext())),
                                builder.getInt32(sizes.count), 0);
  // The operands are the global sizes, the local sizes and the offsets.
  for (auto [operand, field] : enumerate(std::array{2U, 3U, 1U}))
    for (const unsigned dimension : seq<unsigned>(sizes.count)) {
      Value *size = isList ? builder.CreateExtractValue(step[operand], dimension) : step[operand];
      range = builder.CreateInsertValue(range, size, {field, dimension});
    }
  return range;
}

Value *enqueueKernel(Step &step) {
  IRBuilder<> &builder = step.builder;
  Operands operands = {step.operand(0),       {step.integer(1, 32)}, rangeOf(step, 2),
                       {step.integer(3, 32)}, step.operand(4),       step.operand(5)};
  addKernelAndBlock(step, operands);
  constexpr std::size_t firstSize = 10;
  const std::size_t count = step.size() - firstSize;
  if (count + 1 != cast<Function>(operands[6].value)->arg_size())
    step.instruction.invalid("it does not have a size for each pointer to Workgroup");
  if (count == 0)
    return step.asResult(
        step.call("__enqueue_kernel_basic_events", builder.getInt32Ty(), operands));

  llvm::Type *sizeType = builder.getInt64Ty();
  AllocaInst *sizes = step.translator.allocate(ArrayType::get(sizeType, count));
  for (const std::size_t index : seq(count)) {
    // Producers that start from clang's code pass pointers to the sizes.
    const std::size_t operand = firstSize + index;
    Value *size = step.typeOf(operand).kind == Op::OpTypePointer
                      ? builder.CreateLoad(sizeType, step[operand])
                      : step.integer(operand, 64);
    builder.CreateStore(size, builder.CreateConstGEP1_64(sizeType, sizes, index));
  }
  operands.append({{builder.getInt32(count)}, {sizes, false, sizeType}});
  return step.asResult(
      step.call("__enqueue_kernel_events_varargs", builder.getInt32Ty(), operands));
}

Value *askKernel(Step &step) { return step.asResult(ask(step, step.row.detail.name)); }

Value *askKernelInRange(Step &step) {
  return step.asResult(ask(step, step.row.detail.name + "_for_ndrange", {rangeOf(step, 0)}));
}

Value *mostSubgroups(Step &step) {
  return step.asResult(
      step.builder.CreateUDiv(ask(step, "work_group_size"), step.builder.getInt32(abi::warpSize)));
}

/// It is 0 where no work-group has that many. A vector's further sizes are 1.
Value *sizeForSubgroups(Step &step) {
  IRBuilder<> &builder = step.builder;
  const Type &result = step.result();
  Value *size = builder.CreateMul(builder.CreateZExt(step.integer(0, 32), builder.getInt64Ty()),
                                  builder.getInt64(abi::warpSize));
  Value *most = builder.CreateZExt(ask(step, "work_group_size"), builder.getInt64Ty());
  size = builder.CreateZExtOrTrunc(
      builder.CreateSelect(builder.CreateICmpULE(size, most), size, builder.getInt64(0)),
      result.scalar().ir);
  if (!result.isVector())
    return size;
  return builder.CreateInsertElement(ConstantInt::get(result.ir, 1), size, std::uint64_t{0});
}

} // namespace meaning
} // namespace heddle::spirv

#include "frontend/opencl/Blocks.h"

#include "kernel/KernelForm.h"
#include "module/TaskCommand.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

constexpr StringLiteral blockKernelMark = "heddle.block.kernel";
constexpr std::uint64_t leastHeaderBytes = sizeof(ClosureHeader) + (3 * sizeof(void *));

} // namespace

StructType *rangeType(LLVMContext &context) {
  Type *sizes = ArrayType::get(Type::getInt64Ty(context), 3);
  return StructType::get(Type::getInt32Ty(context), sizes, sizes, sizes);
}

bool canBeBlockKernel(const Function &function) {
  const auto pointsInto = [&](unsigned space) {
    return [pointer = PointerType::get(function.getContext(), space)](const Type *type) {
      return type == pointer;
    };
  };
  const ArrayRef<Type *> types = function.getFunctionType()->params();
  return !types.empty() && !function.isVarArg() && pointsInto(space::generic)(types.front()) &&
         all_of(types.drop_front(), pointsInto(space::shared));
}

void markBlockKernel(Function &function) {
  function.addFnAttr(blockKernelMark);
  // clang exports them, so those of two units' static functions could have one name.
  function.setLinkage(GlobalValue::InternalLinkage);
}

bool isBlockKernel(const Function &function) { return function.hasFnAttribute(blockKernelMark); }

WrappedCaptures::WrappedCaptures(std::uint64_t bytes, std::uint64_t alignment)
    : bytes(bytes), offset(PowerOf2Ceil(std::max(alignment, leastHeaderBytes))) {}

Value *WrappedCaptures::createLiteral(IRBuilderBase &builder, Value *captures) const {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value *literal = new AllocaInst(ArrayType::get(builder.getInt8Ty(), offset + bytes),
                                  space::generic, nullptr, Align(offset), "block", entry.begin());
  const auto at = [&](std::uint64_t place) {
    return builder.CreatePtrAdd(literal, builder.getInt64(place));
  };
  builder.CreateStore(builder.getInt32(offset + bytes), at(offsetof(ClosureHeader, bytes)));
  builder.CreateStore(builder.getInt32(offset), at(offsetof(ClosureHeader, alignment)));
  builder.CreateMemCpy(at(offset), Align(offset), captures, Align(), bytes);
  return literal;
}

void WrappedCaptures::forwardTo(Function &invoked, IRBuilderBase &builder) const {
  SmallVector<Value *> arguments(make_pointer_range(builder.GetInsertBlock()->getParent()->args()));
  arguments.front() = builder.CreatePtrAdd(arguments.front(), builder.getInt64(offset));
  builder.CreateCall(&invoked, arguments);
}

} // namespace heddle::opencl

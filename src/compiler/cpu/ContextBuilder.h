// Builds reads of the abi::BlockContext that a bound function takes, and calls of its services.

#pragma once

#include "kernel/KernelForm.h"
#include "module/KernelAbi.h"
#include "module/Probes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle {

class ContextBuilder : public llvm::IRBuilder<> {
public:
  explicit ContextBuilder(llvm::Instruction *before)
      : IRBuilder(before), context(before->getFunction()->getArg(0)) {}

  llvm::Value *readAt(llvm::Value *base, std::size_t offset, llvm::Type *type) {
    llvm::LoadInst *load = CreateLoad(type, CreateConstInBoundsGEP1_64(getInt8Ty(), base, offset));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(getContext(), {}));
    return load;
  }
  llvm::Value *read(std::size_t offset, llvm::Type *type) { return readAt(context, offset, type); }

  llvm::CallInst *callService(std::size_t offset, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> operands) {
    llvm::SmallVector<llvm::Value *> arguments{context};
    llvm::append_range(arguments, operands);
    llvm::Value *service =
        readAt(read(offsetof(abi::BlockContext, services), getPtrTy()), offset, getPtrTy());
    return callThrough(service, result, arguments);
  }

  llvm::Value *readHook(std::size_t offset) {
    return readAt(read(offsetof(abi::BlockContext, hooks), getPtrTy()), offset, getPtrTy());
  }

  /// The first operand is a constant probe::Call.
  llvm::CallInst *callHook(llvm::ArrayRef<llvm::Value *> operands) {
    const auto call =
        static_cast<std::uint32_t>(llvm::cast<llvm::ConstantInt>(operands[0])->getZExtValue());
    llvm::Value *handler = readHook(offsetof(probe::Hooks, handlers) +
                                    (call >> probe::Call::eventShift) * sizeof(void *));
    llvm::SmallVector<llvm::Value *> arguments{
        read(offsetof(abi::BlockContext, hooks), getPtrTy())};
    llvm::append_range(arguments, operands);
    return callThrough(handler, getInt1Ty(), arguments);
  }

  /// Null for the spaces whose addresses are the host's.
  llvm::Value *windowBase(unsigned addressSpace) {
    switch (addressSpace) {
    case space::shared:
      return read(offsetof(abi::BlockContext, shared), getPtrTy(addressSpace));
    case space::constant:
      return read(offsetof(abi::BlockContext, constants), getPtrTy(addressSpace));
    case space::local:
      return read(offsetof(abi::BlockContext, stacks), getPtrTy(addressSpace));
    default:
      return nullptr;
    }
  }

  llvm::Value *isInSpace(unsigned addressSpace, llvm::Value *pointer) {
    llvm::Value *base = windowBase(addressSpace);
    if (!base)
      return CreateNot(
          CreateOr({isInSpace(space::shared, pointer), isInSpace(space::constant, pointer),
                    isInSpace(space::local, pointer)}));
    llvm::Value *size = addressSpace == space::shared ? getInt64(abi::sharedWindowBytes)
                        : addressSpace == space::constant
                            ? read(offsetof(abi::BlockContext, constantBytes), getInt64Ty())
                            : read(offsetof(abi::BlockContext, stackBytes), getInt64Ty());
    return CreateICmpULT(
        CreateSub(CreatePtrToInt(pointer, getInt64Ty()), CreatePtrToInt(base, getInt64Ty())), size);
  }

private:
  llvm::CallInst *callThrough(llvm::Value *pointer, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> arguments) {
    auto types =
        llvm::map_to_vector(arguments, [](llvm::Value *argument) { return argument->getType(); });
    return CreateCall(llvm::FunctionType::get(result, types, false), pointer, arguments);
  }

  llvm::Value *context;
};

} // namespace heddle

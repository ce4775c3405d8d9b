// Gives the blocks of SPIR 2.0 the form of clang's.
//
// Before:
//   %block = call ptr @spir_block_bind(ptr @invoke, i32 8, i32 8, ptr %captures)
//   %r = call i32 @_Z14enqueue_kernel...(%queue, %flags, %range, ptr %block)
// After (the literal holds the kernel, @invoke, the address of the captures, and a copy of them):
//   %block = alloca [40 x i8]
//   %r = call i32 @__enqueue_kernel_basic(%queue, %flags, %range, load(%block + 8), %block)

#include "frontend/opencl/Blocks.h"
#include "frontend/opencl/Builtins.h"
#include "frontend/opencl/Spir.h"
#include "module/TaskCommand.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

enum class Field : std::uint8_t { Kernel, Invoked, Captures };

[[noreturn]] void refuse(const CallInst &call) {
  userError(fmt::format("'{}' is not called as SPIR 2.0 calls it",
                        call.getCalledOperand()->getName().str()),
            placeOf(call));
}

Value *pointerAt(CallInst &call, unsigned index) {
  if (index >= call.arg_size() || !call.getArgOperand(index)->getType()->isPointerTy())
    refuse(call);
  return call.getArgOperand(index);
}

Value *addressOf(IRBuilder<> &builder, Value *block, Field field) {
  return builder.CreatePtrAdd(
      block, builder.getInt64(sizeof(ClosureHeader) + (to_underlying(field) * sizeof(void *))));
}

Value *load(IRBuilder<> &builder, Value *block, Field field) {
  return builder.CreateLoad(builder.getPtrTy(), addressOf(builder, block, field));
}

Value *bind(IRBuilder<> &builder, CallInst &call) {
  constexpr std::uint64_t mostBytes = 1 << 20;
  Value *captures = builder.CreateAddrSpaceCast(pointerAt(call, 3), builder.getPtrTy());
  auto *invoked = dyn_cast<Function>(pointerAt(call, 0)->stripPointerCasts());
  const auto *bytes = dyn_cast<ConstantInt>(call.getArgOperand(1));
  const auto *alignment = dyn_cast<ConstantInt>(call.getArgOperand(2));
  if (!invoked || !bytes || !alignment || bytes->uge(mostBytes) || alignment->uge(mostBytes))
    refuse(call);
  const WrappedCaptures wrapped(bytes->getZExtValue(), alignment->getZExtValue());

  Constant *address = ConstantPointerNull::get(builder.getPtrTy());
  if (canBeBlockKernel(*invoked)) {
    Function *kernel = Function::Create(
        FunctionType::get(builder.getVoidTy(), invoked->getFunctionType()->params(), false),
        GlobalValue::InternalLinkage, invoked->getName() + "_kernel", call.getModule());
    IRBuilder<> body(BasicBlock::Create(call.getContext(), "", kernel));
    wrapped.forwardTo(*invoked, body);
    body.CreateRetVoid();
    markBlockKernel(*kernel);
    address = kernel;
  }
  Value *block = wrapped.createLiteral(builder, captures);
  builder.CreateStore(address, addressOf(builder, block, Field::Kernel));
  builder.CreateStore(invoked, addressOf(builder, block, Field::Invoked));
  builder.CreateStore(captures, addressOf(builder, block, Field::Captures));
  return block;
}

/// Calls the built-in function with the arguments before the block, and then clang's two for it.
Value *passBlock(IRBuilder<> &builder, CallInst &call, const Twine &name, unsigned index,
                 ArrayRef<Operand> more = {}) {
  Value *block = pointerAt(call, index);
  const std::string text = name.str();
  Call lowered{builder, text, call.getType(), {}, placeOf(call)};
  for (const unsigned earlier : seq(index))
    lowered.operands.push_back({call.getArgOperand(earlier)});
  lowered.operands.append({{load(builder, block, Field::Kernel)}, {block}});
  append_range(lowered.operands, more);
  return emitBuiltin(std::move(lowered));
}

Value *enqueue(IRBuilder<> &builder, CallInst &call) {
  const bool hasEvents = call.arg_size() > 3 && call.getArgOperand(3)->getType()->isIntegerTy();
  const unsigned block = hasEvents ? 6 : 3;
  if (call.arg_size() <= block + 1)
    return passBlock(builder, call, Twine("__enqueue_kernel_basic") + (hasEvents ? "_events" : ""),
                     block);

  const unsigned count = call.arg_size() - block - 1;
  Type *word = builder.getInt64Ty();
  Value *sizes = new AllocaInst(ArrayType::get(word, count), space::generic, "sizes",
                                call.getFunction()->getEntryBlock().begin());
  for (auto [index, size] : enumerate(drop_begin(call.args(), block + 1))) {
    if (!size->getType()->isIntegerTy())
      refuse(call);
    builder.CreateStore(builder.CreateZExtOrTrunc(size, word),
                        builder.CreateConstGEP1_64(word, sizes, index));
  }
  return passBlock(builder, call,
                   hasEvents ? "__enqueue_kernel_events_varargs" : "__enqueue_kernel_varargs",
                   block, {{builder.getInt32(count)}, {sizes}});
}

/// Null if the function is none of those that make or take a block.
Value *lower(IRBuilder<> &builder, CallInst &call, StringRef symbol) {
  if (symbol == "spir_block_bind")
    return bind(builder, call);
  if (symbol == "spir_get_block_invoke")
    return load(builder, pointerAt(call, 0), Field::Invoked);
  if (symbol == "spir_get_block_context")
    return load(builder, pointerAt(call, 0), Field::Captures);

  std::size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length) ||
      !symbol.contains("block_pointer"))
    return nullptr;
  const StringRef name = symbol.take_front(length);
  if (name == "enqueue_kernel")
    return enqueue(builder, call);
  const std::string query = ("__" + name + "_impl").str();
  return isBuiltin(query) ? passBlock(builder, call, query, name.ends_with("ndrange") ? 1 : 0)
                          : nullptr;
}

} // namespace

void lowerSpirBlocks(llvm::Module &code) {
  for (Function *function : to_vector(make_pointer_range(code))) {
    if (!function->isDeclaration())
      continue;
    for (User *user : to_vector(function->users())) {
      auto *call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledOperand() != function)
        continue;
      IRBuilder<> builder(call);
      Value *value = lower(builder, *call, function->getName());
      if (!value)
        break;
      if (value->getType()->isPointerTy() && !call->getType()->isPointerTy())
        refuse(*call);
      replaceInstruction(*call, builder.CreateAddrSpaceCast(value, call->getType()));
    }
  }
}

} // namespace heddle::opencl

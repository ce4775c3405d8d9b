// The functions that launches enter. A kernel stays an ordinary function, which others may call.
//
// Before:
//   define void @k(ptr addrspace(1) %out, ptr addrspace(3) %tile)
// After:
//   define ptx_kernel void @k(ptr addrspace(1) %out, i64 %offset)
//     call void @k.body(%out, @heddle.local.arguments + (%offset & -128))

#include "frontend/opencl/Blocks.h"
#include "frontend/opencl/Linking.h"
#include "kernel/Constructors.h"
#include "kernel/KernelForm.h"
#include "kernel/SubGroups.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

Function &createKernel(llvm::Module &code, const Twine &name, ArrayRef<Type *> parameters = {}) {
  LLVMContext &context = code.getContext();
  Function *kernel =
      Function::Create(FunctionType::get(Type::getVoidTy(context), parameters, false),
                       Function::ExternalLinkage, name, code);
  kernel->setCallingConv(CallingConv::PTX_Kernel);
  kernel->setConvergent();
  kernel->setDoesNotThrow();
  BasicBlock::Create(context, "entry", kernel);
  return *kernel;
}

/// Code that is inlined keeps its places only if the call has one.
void placeAt(IRBuilder<> &builder, const Function &body) {
  const DISubprogram *source = body.getSubprogram();
  if (!source)
    return;
  DISubprogram *copy = MDNode::replaceWithDistinct(source->clone());
  copy->replaceRetainedNodes(MDTuple::get(body.getContext(), {}));
  builder.GetInsertBlock()->getParent()->setSubprogram(copy);
  builder.SetCurrentDebugLocation(DILocation::get(body.getContext(), copy->getLine(), 0, copy));
}

Value *localAddress(IRBuilder<> &builder, Value *offset) {
  constexpr StringLiteral name = "heddle.local.arguments";
  llvm::Module &code = *builder.GetInsertBlock()->getModule();
  GlobalVariable *memory = code.getNamedGlobal(name);
  if (!memory) {
    memory = new GlobalVariable(code, ArrayType::get(builder.getInt8Ty(), 0), false,
                                GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                GlobalValue::NotThreadLocal, space::shared);
    memory->setAlignment(Align(localAlignment));
  }
  // The mask drops the size (see LocalLayout), and shows the alignment.
  return builder.CreatePtrAdd(
      memory, builder.CreateAnd(offset, std::uint64_t{-std::uint32_t{localAlignment}}));
}

/// As functionsListedIn, and the list goes.
SmallVector<Function *> takeList(llvm::Module &code, StringRef name) {
  SmallVector<Function *> functions = functionsListedIn(code, name);
  if (GlobalVariable *list = code.getNamedGlobal(name))
    list->eraseFromParent();
  return functions;
}

void callPlainly(IRBuilder<> &builder, Function &function) {
  if (!function.arg_empty())
    userError("a constructor or destructor of the program takes arguments",
              placeOfDefinition(function));
  function.removeDeadConstantUsers();
  builder.CreateCall(&function);
}

/// Replaces each call of atexit with the setting of a flag, in the order of the code.
SmallVector<std::pair<GlobalVariable *, Function *>> takeRegistrations(llvm::Module &code) {
  Function *registrar = code.getFunction("atexit");
  if (!registrar || !registrar->isDeclaration())
    return {};
  SmallVector<std::pair<GlobalVariable *, Function *>> registrations;
  for (Function &function : code)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || call->getCalledOperand() != registrar || call->arg_size() != 1)
        continue;
      auto *destructor = dyn_cast<Function>(call->getArgOperand(0)->stripPointerCasts());
      if (!destructor)
        continue;
      IRBuilder<> builder(call);
      auto *flag = new GlobalVariable(
          code, builder.getInt8Ty(), false, GlobalValue::InternalLinkage, builder.getInt8(0),
          "heddle.constructed", nullptr, GlobalValue::NotThreadLocal, space::global);
      builder.CreateStore(builder.getInt8(1), flag);
      replaceInstruction(*call,
                         call->use_empty() ? nullptr : Constant::getNullValue(call->getType()));
      registrations.emplace_back(flag, destructor);
    }
  if (!registrar->use_empty())
    userError("the function 'atexit' is used, and not defined", placeOfDefinition(*registrar));
  registrar->eraseFromParent();
  return registrations;
}

} // namespace

void addEntry(llvm::Module &code, const Kernel &kernel) {
  Function &body = *code.getFunction(kernel.name);
  body.setName(kernel.name + ".body");
  body.removeFnAttr(Attribute::NoInline);
  IRBuilder<> builder(code.getContext());
  SmallVector<Type *> types(body.getFunctionType()->params());
  for (auto [type, argument] : zip_equal(types, kernel.arguments))
    if (argument.kind == Argument::Kind::Local || argument.kind == Argument::Kind::Sampler)
      type = builder.getInt64Ty();

  Function &entry = createKernel(code, kernel.name, types);
  if (const std::uint32_t size = kernel.requiredSubGroupSize; is_contained(subGroupSizes, size))
    requireSubGroupSize(entry, size);
  else if (size != 0)
    unsupported(fmt::format("sub-groups of {}", size), "require 8, 16 or 32",
                placeOfDefinition(body));
  builder.SetInsertPoint(&entry.getEntryBlock());
  placeAt(builder, body);
  SmallVector<Value *> values;
  for (auto [parameter, argument, wanted] :
       zip_equal(entry.args(), kernel.arguments, body.args())) {
    parameter.setName(argument.name);
    Value *value = &parameter;
    if (wanted.hasByValAttr())
      parameter.addAttrs(AttrBuilder(code.getContext())
                             .addByValAttr(wanted.getParamByValType())
                             .addAlignmentAttr(wanted.getParamAlign()));
    else if (argument.kind == Argument::Kind::Local)
      value = localAddress(builder, value);
    else if (argument.kind == Argument::Kind::Sampler)
      value = wanted.getType()->isPointerTy() ? builder.CreateIntToPtr(value, wanted.getType())
                                              : builder.CreateZExtOrTrunc(value, wanted.getType());
    values.push_back(value);
  }
  builder.CreateCall(&body, values)
      ->setAttributes(body.getAttributes().removeFnAttributes(code.getContext()));
  builder.CreateRetVoid();
}

void addBlockEntries(llvm::Module &code) {
  IRBuilder<> builder(code.getContext());
  for (Function *body : definedFunctions(code)) {
    if (!isBlockKernel(*body))
      continue;
    const std::string name = body->getName().str();
    body->setName(name + ".body");
    // Nothing writes to the copy of the literal, so its values stay in registers.
    SmallVector<Type *> types(body->arg_size(), builder.getInt64Ty());
    types.front() = builder.getPtrTy(space::constant);
    Function &entry = createKernel(code, name, types);
    body->replaceUsesWithIf(&entry, [](const Use &use) {
      const auto *call = dyn_cast<CallBase>(use.getUser());
      return !call || !call->isCallee(&use);
    });

    builder.SetInsertPoint(&entry.getEntryBlock());
    builder.SetCurrentDebugLocation({});
    placeAt(builder, *body);
    SmallVector<Value *> values{builder.CreateAddrSpaceCast(entry.getArg(0), builder.getPtrTy())};
    for (llvm::Argument &offset : drop_begin(entry.args()))
      values.push_back(localAddress(builder, &offset));
    builder.CreateCall(body, values);
    builder.CreateRetVoid();
  }
}

std::string addConstructor(llvm::Module &code) {
  const SmallVector<Function *> constructors = takeList(code, "llvm.global_ctors");
  if (constructors.empty())
    return {};
  Function &kernel = createKernel(code, "heddle_construct.variables");
  IRBuilder<> builder(&kernel.getEntryBlock());
  for (Function *constructor : constructors)
    callPlainly(builder, *constructor);
  builder.CreateRetVoid();
  return kernel.getName().str();
}

std::string addDestructor(llvm::Module &code) {
  const auto registrations = takeRegistrations(code);
  const SmallVector<Function *> listed = takeList(code, "llvm.global_dtors");
  if (registrations.empty() && listed.empty())
    return {};
  Function &kernel = createKernel(code, "heddle_destroy.variables");
  IRBuilder<> builder(&kernel.getEntryBlock());
  ReturnInst *end = builder.CreateRetVoid();
  for (auto [flag, destructor] : reverse(registrations)) {
    builder.SetInsertPoint(end);
    Value *isConstructed = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), flag));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isConstructed, end->getIterator(), false));
    callPlainly(builder, *destructor);
  }
  builder.SetInsertPoint(end);
  for (Function *destructor : reverse(listed))
    callPlainly(builder, *destructor);
  return kernel.getName().str();
}

} // namespace heddle::opencl

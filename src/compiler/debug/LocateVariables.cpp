// Lists the variables outside functions' frames that a debugger should show. Those of the module
// will be in the context's table. For the shared ones, it adds a function that says where they are.
//
// Before:
//   @tile = addrspace(3) global [64 x float]
//   @rest = external addrspace(3) global [0 x i32]
// After, besides:
//   define void @heddle.shared.variables(ptr %list)
//     store {@tile, 0, @rest, heddle.dynamic.shared.bytes() / 4}, ptr %list

#include "compiler/debug/Debugging.h"
#include "kernel/KernelForm.h"
#include "kernel/UsersCode.h"

using namespace llvm;

namespace heddle {
namespace {

DIGlobalVariable *sourceOf(const GlobalVariable &variable) {
  SmallVector<DIGlobalVariableExpression *> sources;
  variable.getDebugInfo(sources);
  return sources.empty() ? nullptr : sources.front()->getVariable();
}

bool isUsers(const GlobalVariable &variable) {
  if (const DIGlobalVariable *source = sourceOf(variable))
    return !source->getName().empty() && !isSystemHeader(source->getFilename());
  constexpr std::array<StringLiteral, 5> reserved{"heddle.", "__", ".", "_ZT", "_ZG"};
  return none_of(reserved, [&](StringRef start) { return variable.getName().starts_with(start); });
}

} // namespace

std::vector<LocatedVariable> locateVariables(llvm::Module &code, const Module &module) {
  std::vector<LocatedVariable> located;
  for (auto [index, stored] : enumerate(module.variables))
    if (const GlobalVariable *variable = code.getNamedGlobal(stored.name);
        variable && !stored.isImage() && isUsers(*variable))
      located.push_back({stored.name, variable->getValueType(), sourceOf(*variable), false, false,
                         static_cast<unsigned>(index)});

  IRBuilder<> builder(code.getContext());
  Function *lister =
      Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                       Function::InternalLinkage, sharedVariablesSymbol, code);
  builder.SetInsertPoint(BasicBlock::Create(code.getContext(), "", lister));
  unsigned words = 0;
  const auto append = [&](Value *word) {
    builder.CreateStore(
        word, builder.CreateConstGEP1_32(builder.getInt64Ty(), lister->getArg(0), words++));
  };
  for (GlobalVariable &variable : code.globals()) {
    variable.removeDeadConstantUsers();
    if (variable.getAddressSpace() != space::shared || variable.use_empty() || !isUsers(variable))
      continue;
    Type *type = variable.getValueType();
    const bool isDynamic = variable.isDeclaration() && type->isArrayTy();
    located.push_back(
        {variable.getName().str(), type, sourceOf(variable), true, isDynamic, words / 2});
    append(&variable);
    Value *length = builder.getInt32(0);
    if (isDynamic) {
      const unsigned bytes = code.getDataLayout().getTypeAllocSize(type->getArrayElementType());
      length = builder.CreateUDiv(createOperation(builder, Operation::DynamicSharedBytes),
                                  builder.getInt32(std::max(bytes, 1U)));
    }
    append(builder.CreateZExt(length, builder.getInt64Ty()));
  }
  builder.CreateRetVoid();
  return located;
}

} // namespace heddle

// Makes code find managed variables and images through addresses that the runtime writes. A managed
// variable's storage is the host program's, and an image's descriptor changes when it is bound.
//
// Before:
//   @count = addrspace(1) global i32 7
//   store i32 0, ptr addrspace(1) @count
// After:
//   @count = addrspace(1) global ptr addrspace(1) null
//   %storage = load ptr addrspace(1), ptr addrspace(1) @count
//   store i32 0, ptr addrspace(1) %storage
//
// Needs: leaveRelocations.

#include "compiler/nvptx/Lowering.h"
#include "module/PtxSymbols.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace heddle::nvptx {

void reachIndirectly(llvm::Module &code, const Module &module) {
  for (const Variable &stored : module.variables) {
    GlobalVariable *variable = isIndirect(stored) ? code.getNamedGlobal(stored.name) : nullptr;
    if (!variable)
      continue;
    Constant *null = Constant::getNullValue(variable->getType());
    auto *address =
        new GlobalVariable(code, null->getType(), false, GlobalValue::ExternalLinkage, null, "",
                           nullptr, GlobalValue::NotThreadLocal, space::global);
    address->takeName(variable);
    convertUsersOfConstantsToInstructions({variable});
    DenseMap<Function *, LoadInst *> loads;
    for (Use &use : make_early_inc_range(variable->uses())) {
      auto *user = dyn_cast<Instruction>(use.getUser());
      if (!user)
        continue;
      LoadInst *&load = loads[user->getFunction()];
      if (!load) {
        load = IRBuilder<>(&user->getFunction()->getEntryBlock().front())
                   .CreateLoad(null->getType(), address);
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(code.getContext(), {}));
      }
      use.set(load);
    }
    variable->replaceAllUsesWith(null);
    variable->eraseFromParent();
  }
}

} // namespace heddle::nvptx

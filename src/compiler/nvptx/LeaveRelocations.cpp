// Takes the addresses that the runtime writes out of variables' first values: those that go round
// in a circle, which PTX cannot spell, and those of managed variables and images.
//
// Before:
//   @ring = constant [2 x ptr] [ptr @ring, ptr @plain]
// After:
//   @ring = global [2 x ptr] [ptr null, ptr @plain]
//
// It is no longer constant, so that no load of it folds to null. Any other host gets a refusal for
// a circle.

#include "compiler/nvptx/Lowering.h"
#include "module/PtxSymbols.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace heddle::nvptx {

void leaveRelocations(llvm::Module &code, const Module &module, Host host) {
  for (const auto [index, stored] : enumerate(module.variables)) {
    GlobalVariable *holder = code.getNamedGlobal(stored.name);
    if (!holder)
      continue;
    ValueToValueMapTy nulls;
    for (const Relocation &relocation : stored.relocations) {
      if (host == Host::Any && isCyclic(module, index, relocation))
        unsupported("writing PTX for '" + demangle(stored.name) +
                        "', whose first value leads back to its own address",
                    "set that pointer in a kernel");
      GlobalVariable *target = code.getNamedGlobal(module.variables[relocation.target].name);
      if (host == Host::Heddle && target && isLeftToRuntime(module, index, relocation))
        nulls[target] = Constant::getNullValue(target->getType());
    }
    if (nulls.empty())
      continue;
    holder->setInitializer(MapValue(holder->getInitializer(), nulls));
    holder->setConstant(false);
  }
}

} // namespace heddle::nvptx

// Moves tables to global memory, the largest first, until the rest fit in a GPU's constant bank.
// clang takes every `const` variable for a constant one, and an assembler refuses a module with
// more than 64 KiB of those.
//
// Before:
//   @table = internal addrspace(4) constant [20000 x i32]
// After:
//   @table = internal addrspace(1) constant [20000 x i32]
//
// Leaves: what the host may write, which the program has declared `__constant__`.

#include "compiler/nvptx/Lowering.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace heddle::nvptx {
namespace {

constexpr std::uint64_t bankBytes = 64 << 10;

/// With the most padding that it can need.
std::uint64_t bytesOf(const GlobalVariable *variable) {
  const DataLayout &layout = variable->getDataLayout();
  return layout.getTypeAllocSize(variable->getValueType()) +
         layout.getPreferredAlign(variable).value() - 1;
}

bool canMove(const GlobalVariable &variable) {
  variable.removeDeadConstantUsers();
  return variable.isConstant() && !variable.isExternallyInitialized() &&
         all_of(variable.users(), [](const User *user) {
           return isa<Constant>(user) && isa<AddrSpaceCastOperator>(user);
         });
}

void moveToGlobal(GlobalVariable &variable) {
  auto *moved = new GlobalVariable(*variable.getParent(), variable.getValueType(), true,
                                   variable.getLinkage(), variable.getInitializer(), "", &variable,
                                   GlobalValue::NotThreadLocal, space::global);
  moved->copyAttributesFrom(&variable);
  moved->takeName(&variable);
  for (User *cast : to_vector(variable.users()))
    cast->replaceAllUsesWith(
        ConstantExpr::getPointerBitCastOrAddrSpaceCast(moved, cast->getType()));
  variable.removeDeadConstantUsers();
  variable.eraseFromParent();
}

} // namespace

void fitConstantBank(llvm::Module &code) {
  std::uint64_t total = 0;
  SmallVector<GlobalVariable *> movable;
  for (GlobalVariable &variable : code.globals()) {
    if (variable.getAddressSpace() != space::constant || variable.isDeclaration())
      continue;
    total += bytesOf(&variable);
    if (canMove(variable))
      movable.push_back(&variable);
  }
  std::ranges::sort(movable, {}, bytesOf);
  for (; total > bankBytes && !movable.empty(); movable.pop_back()) {
    total -= bytesOf(movable.back());
    moveToGlobal(*movable.back());
  }
}

} // namespace heddle::nvptx

// Tells LLVM which accesses cannot overlap, as the variant's launches give their pointers different
// allocations. A sum that a loop keeps in memory can then stay in a register. Unlike
// `__restrict__`, the pointers are checked, and a barrier or a call still orders all accesses.
//
// Before:
//   %v = load float, ptr %in
//   store float %v, ptr %out
// After:
//   %v = load float, ptr %in, !alias.scope {in}, !noalias {out}
//   store float %v, ptr %out, !alias.scope {out}, !noalias {in}

#include "compiler/analysis/Buffers.h"
#include "compiler/transform/Transforms.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <map>

using namespace llvm;

namespace heddle {

void separateBuffers(Function &function, const KernelVariant &variant) {
  MDBuilder builder(function.getContext());
  MDNode *domain = builder.createAliasScopeDomain("buffers");
  std::map<LaunchValue, MDNode *> scopes;
  SmallSetVector<Metadata *, 8> all;
  for (const auto &[which, allocation] : variant.fixed)
    if (which.source == LaunchValue::Source::Buffer && allocation != 0)
      all.insert(scopes[which] = builder.createAliasScope("buffer " + utostr(allocation), domain));

  for (Instruction &instruction : instructions(function)) {
    const std::vector<LaunchValue> buffers = buffersOf(instruction);
    if (buffers.empty() || !all_of(buffers, [&](LaunchValue one) { return scopes.contains(one); }))
      continue;
    SmallSetVector<Metadata *, 8> own;
    for (const LaunchValue buffer : buffers)
      own.insert(scopes.at(buffer));
    auto others = all;
    others.set_subtract(own);
    instruction.setMetadata(LLVMContext::MD_alias_scope,
                            MDNode::get(function.getContext(), own.getArrayRef()));
    instruction.setMetadata(LLVMContext::MD_noalias,
                            MDNode::get(function.getContext(), others.getArrayRef()));
  }
}

} // namespace heddle

// Gives each element of a short vector its own access, so that those which the source does not
// name can be dropped. clang loads and stores a whole vector to change one element.
//
// Before, for `p->y = v`:
//   %old = load <2 x float>, ptr %p
//   store <2 x float> (insertelement %old, %v, 1), ptr %p
// After:
//   store float %v, ptr (%p + 4)

#include "compiler/probes/Probes.h"
#include "compiler/transform/Transforms.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

/// Whether that element of `vector` is what its place in memory still holds.
bool isUnchanged(const Value *vector, int index, const StoreInst &store) {
  const int own = index;
  while (index >= 0) {
    if (const auto *insertion = dyn_cast<InsertElementInst>(vector)) {
      const auto *place = dyn_cast<ConstantInt>(insertion->getOperand(2));
      index = place && !place->equalsInt(index) ? index : -1;
      vector = insertion->getOperand(0);
    } else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(vector)) {
      const int length = cast<FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements();
      index = shuffle->getMaskValue(index);
      vector = shuffle->getOperand(index < length ? 0 : 1);
      index %= length;
    } else {
      break;
    }
  }
  const auto *load = dyn_cast<LoadInst>(vector);
  return index == own && load && load->getPointerOperand() == store.getPointerOperand() &&
         load->getParent() == store.getParent() &&
         std::none_of(load->getIterator(), store.getIterator(),
                      std::mem_fn(&Instruction::mayWriteToMemory));
}

void storeChangedElements(StoreInst &store) {
  Value *vector = store.getValueOperand();
  const auto *type = dyn_cast<FixedVectorType>(vector->getType());
  if (!type || !store.isSimple() || type->getScalarSizeInBits() % 8 != 0)
    return;
  const auto changed = filter_to_vector(seq(type->getNumElements()), [&](unsigned index) {
    return !isUnchanged(vector, index, store);
  });
  if (changed.size() == type->getNumElements())
    return;
  IRBuilder<> builder(&store);
  for (const unsigned index : changed) {
    Value *address =
        builder.CreateConstGEP1_64(type->getElementType(), store.getPointerOperand(), index);
    builder.CreateAlignedStore(
        builder.CreateExtractElement(vector, index), address,
        commonAlignment(store.getAlign(), index * type->getScalarSizeInBits() / 8));
  }
  store.eraseFromParent();
}

} // namespace

void splitVectorAccesses(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      storeChangedElements(*store);

  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic())
      continue;
    Type *type = getLoadStoreType(&instruction);
    if (type->isPointerTy() ||
        (!type->isVectorTy() && is_contained({8, 16, 32, 64}, type->getScalarSizeInBits())))
      continue;
    const Align alignment = getLoadStoreAlignment(&instruction);
    if (Instruction *first = scalarizeAccess(instruction))
      setLoadStoreAlignment(first, alignment);
  }
}

} // namespace heddle

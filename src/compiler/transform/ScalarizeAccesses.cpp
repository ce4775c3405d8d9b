// Leaves only loads and stores of one integer, real or pointer of 1, 2, 4 or 8 bytes, and drops
// the hints that would be false of a warp's lanes taken together.
//
// Before:
//   %v = load <2 x float>, ptr %p, align 8
//   call void @llvm.assume(i1 %c)
// After:
//   %x = load float, ptr %p, align 4
//   %y = load float, ptr (%p + 4), align 4
//   %v = insertelement (insertelement poison, %x, 0), %y, 1

#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace heddle {
namespace {

class Splitter {
public:
  explicit Splitter(Instruction &access)
      : access(access), layout(access.getDataLayout()), builder(&access) {}

  /// Loads the value at `offset` and returns it, or stores `value` there.
  Value *split(Type *type, std::uint64_t offset, Value *value) {
    if (type->isAggregateType() || type->isVectorTy())
      return splitElements(type, offset, value);
    if (type->isIntegerTy() && !is_contained({8, 16, 32, 64}, type->getIntegerBitWidth()))
      return splitInteger(type, offset, value);

    Value *address = builder.CreateConstGEP1_64(builder.getInt8Ty(),
                                                getLoadStorePointerOperand(&access), offset);
    const Align alignment = std::min(commonAlignment(getLoadStoreAlignment(&access), offset),
                                     layout.getABITypeAlign(type));
    Instruction *part = nullptr;
    if (value)
      part = builder.CreateAlignedStore(value, address, alignment, access.isVolatile());
    else
      part = builder.CreateAlignedLoad(type, address, alignment, access.isVolatile());
    part->copyMetadata(access, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    first = first ? first : part;
    return part;
  }

  Instruction *first = nullptr;

private:
  Value *splitElements(Type *type, std::uint64_t offset, Value *value) {
    auto *structure = dyn_cast<StructType>(type);
    Value *result = PoisonValue::get(type);
    Constant *model = Constant::getNullValue(type);
    for (unsigned index = 0; Constant *element = model->getAggregateElement(index); ++index) {
      const std::uint64_t place = structure
                                      ? layout.getStructLayout(structure)->getElementOffset(index)
                                      : index * layout.getTypeAllocSize(element->getType());
      if (value) {
        split(element->getType(), offset + place,
              type->isVectorTy() ? builder.CreateExtractElement(value, index)
                                 : builder.CreateExtractValue(value, index));
        continue;
      }
      Value *part = split(element->getType(), offset + place, nullptr);
      result = type->isVectorTy() ? builder.CreateInsertElement(result, part, index)
                                  : builder.CreateInsertValue(result, part, index);
    }
    return result;
  }

  Value *splitInteger(Type *type, std::uint64_t offset, Value *value) {
    const std::uint64_t size = layout.getTypeStoreSize(type);
    Type *whole = builder.getIntNTy(size * 8);
    Value *bits = value ? builder.CreateZExt(value, whole) : Constant::getNullValue(whole);
    for (std::uint64_t done = 0; done < size;) {
      const std::uint64_t piece = std::min<std::uint64_t>(8, bit_floor(size - done));
      Type *pieceType = builder.getIntNTy(piece * 8);
      if (value) {
        split(pieceType, offset + done,
              builder.CreateTrunc(builder.CreateLShr(bits, done * 8), pieceType));
      } else {
        Value *part = builder.CreateZExt(split(pieceType, offset + done, nullptr), whole);
        bits = builder.CreateOr(builder.CreateShl(part, done * 8), bits);
      }
      done += piece;
    }
    return builder.CreateTrunc(bits, type);
  }

  Instruction &access;
  const DataLayout &layout;
  IRBuilder<> builder;
};

} // namespace

Instruction *scalarizeAccess(Instruction &access) {
  auto *store = dyn_cast<StoreInst>(&access);
  Splitter splitter(access);
  replaceInstruction(access, splitter.split(getLoadStoreType(&access), 0,
                                            store ? store->getValueOperand() : nullptr));
  return splitter.first;
}

void scalarizeAccesses(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *hint = dyn_cast<IntrinsicInst>(&instruction);
        hint && (hint->isAssumeLikeIntrinsic() || hint->getIntrinsicID() == Intrinsic::prefetch)) {
      // Annotations return their first operand; the others return nothing that is used.
      replaceInstruction(*hint,
                         hint->use_empty() || hint->getType() != hint->getOperand(0)->getType()
                             ? PoisonValue::get(hint->getType())
                             : hint->getOperand(0));
    } else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic()) {
      scalarizeAccess(instruction);
    }
  }
}

} // namespace heddle

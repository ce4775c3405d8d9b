// Joins a thread's accesses of neighbouring bytes or halves into one of a word. Shifts then do what
// would take permutes of bytes, or a gather for each field.
//
// Before (%p steps by four bytes from lane to lane, or varies):
//   %r = load i8, ptr %p
//   %g = load i8, ptr (%p + 1)
// After:
//   %w = load i16, ptr %p
//   %r = trunc %w
//   %g = trunc (lshr %w, 8)

#include "compiler/analysis/AccessGroups.h"
#include "compiler/cpu/vector/Vectorize.h"
#include "kernel/KernelForm.h"

using namespace llvm;

namespace heddle {
namespace {

using Member = AccessGroup::Member;

/// `fields` lie side by side, in order.
void pack(const AccessGroup &group, ArrayRef<Member> fields, unsigned size) {
  Instruction *first = group.members.front().access;
  const bool stores = isa<StoreInst>(first);
  IRBuilder<> builder(stores ? group.members.back().access : first);
  Type *word = builder.getIntNTy(fields.size() * size * 8);
  Type *part = builder.getIntNTy(size * 8);
  Value *address = builder.CreatePtrAdd(getLoadStorePointerOperand(first),
                                        builder.getInt64(fields.front().offset));
  const Align alignment = getLoadStoreAlignment(fields.front().access);

  Value *bits = stores ? Constant::getNullValue(word)
                       : cast<Value>(builder.CreateAlignedLoad(word, address, alignment));
  for (auto [index, field] : enumerate(fields)) {
    const unsigned shift = index * size * 8;
    if (stores) {
      Value *own = builder.CreateBitCast(builder.CreateFreeze(field.access->getOperand(0)), part);
      bits = builder.CreateOr(builder.CreateShl(builder.CreateZExt(own, word), shift), bits);
    } else {
      field.access->replaceAllUsesWith(builder.CreateBitCast(
          builder.CreateTrunc(builder.CreateLShr(bits, shift), part), field.access->getType()));
    }
  }
  if (stores)
    builder.CreateAlignedStore(bits, address, alignment);
}

/// Adds the accesses that it has replaced to `packed`.
void packGroup(const AccessGroup &group, SmallVectorImpl<Instruction *> &packed) {
  Instruction *first = group.members.front().access;
  const TypeSize bits = getLoadStoreType(first)->getPrimitiveSizeInBits();
  if (bits != 8 && bits != 16)
    return;
  const unsigned size = bits / 8;
  auto sorted = group.members;
  sort(sorted, [](const Member &left, const Member &right) { return left.offset < right.offset; });
  for (ArrayRef rest = sorted; !rest.empty();) {
    unsigned count = 1;
    while (count < rest.size() && count * size < 4 &&
           rest[count].offset == rest.front().offset + (count * size))
      ++count;
    count = bit_floor(count);
    if (count > 1) {
      pack(group, rest.take_front(count), size);
      for (const Member &field : rest.take_front(count))
        packed.push_back(field.access);
    }
    rest = rest.drop_front(count);
  }
}

} // namespace

void packFields(Function &function, unsigned lanes) {
  std::vector<AccessGroup> groups;
  const ShapeAnalysis shapes(function, lanes);
  for (BasicBlock &block : function)
    append_range(groups, findAccessGroups(block, shapes));

  SmallVector<Instruction *> packed;
  for (const AccessGroup &group : groups) {
    // Pixels of three bytes are better permuted together than in two parts.
    const Shape &shape = shapes.of(getLoadStorePointerOperand(group.members.front().access));
    if (shape.isVarying() || shape.distance(1) % 2 == 0)
      packGroup(group, packed);
  }
  for (Instruction *access : packed)
    access->eraseFromParent();
}

} // namespace heddle

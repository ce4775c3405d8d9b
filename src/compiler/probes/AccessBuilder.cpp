#include "compiler/probes/AccessBuilder.h"

#include "compiler/probes/Probes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace heddle {
namespace {

using probe::Event;
using probe::Site;

std::uint64_t bytesOf(const Instruction &member) {
  return member.getDataLayout().getTypeStoreSize(getLoadStoreType(&member));
}

/// Each member with its distance from the first.
SmallVector<std::pair<Instruction *, std::uint64_t>, 4> placesOf(const ProbedAccess &access) {
  std::uint64_t end = 0;
  return map_to_vector<4>(access.members, [&](Instruction *member) {
    return std::pair(member, std::exchange(end, end + bytesOf(*member)));
  });
}

Site siteOf(const ProbedAccess &access, Event event) {
  Site site = access.site;
  site.event = event;
  return site;
}

Site siteOf(const ProbedAccess &access, Event event, const Instruction &member) {
  Site site = siteOf(access, event);
  site.bytes = bytesOf(member);
  site.alignment = &member == access.members.front() ? site.alignment : 1;
  site.traits |= isTyped(member) ? Site::Typed : 0;
  return site;
}

Type *shadowTypeOf(const Instruction &member) {
  return Definedness::shadowTypeOf(getLoadStoreType(&member));
}

} // namespace

AccessBuilder::Ways AccessBuilder::part() {
  BasicBlock *before = GetInsertBlock();
  BasicBlock *done = before->splitBasicBlock(GetInsertPoint(), "accessed");
  before->getTerminator()->eraseFromParent();
  SetInsertPoint(before);
  return {BasicBlock::Create(getContext(), "probe", done->getParent(), done), done};
}

void AccessBuilder::require(Value *condition, const Ways &ways) {
  BasicBlock *next = BasicBlock::Create(getContext(), "access", ways.done->getParent(), ways.other);
  CreateCondBr(condition, next, ways.other, MDBuilder(getContext()).createLikelyBranchWeights());
  SetInsertPoint(next);
}

BasicBlock *AccessBuilder::turnToOther(const Ways &ways) {
  BasicBlock *end = CreateBr(ways.done)->getParent();
  SetInsertPoint(ways.other);
  return end;
}

void AccessBuilder::rejoin(const Ways &ways) {
  CreateBr(ways.done);
  moveTo(&ways.done->front());
}

Value *AccessBuilder::merge(Value *usual, BasicBlock *usualEnd, Value *other, const Ways &ways) {
  PHINode *phi = CreatePHI(usual->getType(), 2);
  phi->addIncoming(usual, usualEnd);
  phi->addIncoming(other, ways.other);
  return phi;
}

void AccessBuilder::requirePlace(const ProbedAccess &access, const Ways &ways) {
  const Target &target = access.target;
  const probe::Root &root = table.roots[target.root];
  const bool isFixed = target.object || root.kind == probe::Root::Kind::Shared ||
                       root.kind == probe::Root::Kind::Variable;
  const auto field = [&](std::size_t offset) {
    return provenance.read(*this, target.view, offset);
  };
  // Lanes may part over an object of their own, and then LLVM can fold the test.
  const auto isBelow = [&](Value *number, Value *bound) {
    return target.object ? CreateICmpULT(number, bound) : allBelow(number, bound);
  };
  if (!access.isInBounds) {
    const std::uint64_t last = access.site.bytes - 1;
    Value *room = isFixed
                      ? getInt64(root.size - std::min(root.size, last))
                      : CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                              field(offsetof(probe::View, size)), getInt64(last));
    require(isBelow(target.offset, room), ways);
  }
  if (!access.isAligned) {
    Value *address = target.offset;
    if (!target.object)
      address = CreateAdd(address, field(offsetof(probe::View, base)));
    require(isBelow(CreateAnd(address, access.site.alignment - 1), getInt64(1)), ways);
  }
}

void AccessBuilder::requireZero(ArrayRef<Value *> shadows, const Ways &ways) {
  Value *all = nullptr;
  for (Value *shadow : shadows) {
    if (!shadow)
      continue;
    Type *wider =
        !all || shadow->getType()->getIntegerBitWidth() > all->getType()->getIntegerBitWidth()
            ? shadow->getType()
            : all->getType();
    all = all ? CreateOr(CreateZExt(all, wider), CreateZExt(shadow, wider)) : shadow;
  }
  if (all)
    require(allBelow(all, ConstantInt::get(all->getType(), 1)), ways);
}

Value *AccessBuilder::shadowAddress(const Target &target, std::uint64_t offset) {
  Value *shadow = provenance.read(*this, target.view, offsetof(probe::View, shadow));
  return CreatePtrAdd(CreatePtrAdd(shadow, target.offset), getInt64(offset));
}

Value *AccessBuilder::cleanShadow(const Target &target, Type *type) {
  using enum probe::Root::Kind;
  if (is_contained({Shared, DynamicShared, SharedArgument}, table.roots[target.root].kind))
    return Constant::getNullValue(type);
  return CreateTrunc(provenance.read(*this, target.view, offsetof(probe::View, clean)), type);
}

Value *AccessBuilder::loadShadow(const Target &target, std::uint64_t offset, Type *type) {
  Value *stored = CreateLoad(type, shadowAddress(target, offset));
  return CreateXor(stored, cleanShadow(target, type));
}

void AccessBuilder::requireDefinedBytes(const ProbedAccess &access, const Ways &ways) {
  using enum probe::Root::Kind;
  const Target &target = access.target;
  BasicBlock *passed = nullptr;
  if (is_contained({Argument, Variable}, table.roots[target.root].kind)) {
    passed = BasicBlock::Create(getContext(), "defined", ways.done->getParent(), ways.other);
    BasicBlock *test = BasicBlock::Create(getContext(), "shadow", ways.done->getParent(), passed);
    Value *isDefined = provenance.read(*this, target.view, offsetof(probe::View, isDefined));
    CreateCondBr(CreateIsNotNull(isDefined), passed, test);
    SetInsertPoint(test);
  }
  requireZero(map_to_vector(placesOf(access),
                            [&](auto place) {
                              return loadShadow(target, place.second, shadowTypeOf(*place.first));
                            }),
              ways);
  if (passed) {
    CreateBr(passed);
    SetInsertPoint(passed);
  }
}

Instruction *AccessBuilder::repeat(const ProbedAccess &access, Instruction &member,
                                   std::uint64_t offset) {
  Instruction *copy = member.clone();
  if (offset != 0)
    copy->setOperand(isa<StoreInst>(member) ? 1 : 0,
                     CreatePtrAdd(access.pointer->get(), getInt64(offset)));
  // What it reads may be anything.
  copy->dropUBImplyingAttrsAndMetadata();
  copy->dropPoisonGeneratingAnnotations();
  return Insert(copy, member.getName());
}

ProbeOperands AccessBuilder::operandsAt(const Target &target, std::uint64_t offset) {
  return {target.view, offset == 0 ? +target.offset : CreateAdd(target.offset, getInt64(offset))};
}

void AccessBuilder::load(const ProbedAccess &access) {
  const auto places = placesOf(access);
  const Ways ways = part();
  requirePlace(access, ways);
  if (table.selection.definedness)
    requireDefinedBytes(access, ways);
  if (table.selection.races && !access.site.has(Site::Quiet))
    probe(siteOf(access, Event::Read), operandsAt(access.target, 0));
  const auto values =
      map_to_vector(places, [&](auto place) { return repeat(access, *place.first, place.second); });

  BasicBlock *usualEnd = turnToOther(ways);
  const auto results = map_to_vector(places, [&](auto place) {
    const auto [bits, shadow] = probeLanes(siteOf(access, Event::Load, *place.first),
                                           operandsAt(access.target, place.second));
    return std::pair(fromBits(bits, place.first->getType()),
                     CreateTrunc(shadow, shadowTypeOf(*place.first)));
  });

  rejoin(ways);
  SmallVector<Value *> merged;
  for (auto [value, result] : zip(values, results)) {
    merged.push_back(merge(value, usualEnd, result.first, ways));
    Value *defined = Constant::getNullValue(result.second->getType());
    if (table.selection.definedness)
      definedness.define(merged.back(), merge(defined, usualEnd, result.second, ways));
  }
  for (auto [member, value] : zip(access.members, merged))
    member->replaceAllUsesWith(value);
}

void AccessBuilder::store(const ProbedAccess &access) {
  const auto places = placesOf(access);
  const auto shadows = map_to_vector(access.members, [&](Instruction *member) {
    return definedness.shadowOf(member->getOperand(0));
  });
  const Ways ways = part();
  requirePlace(access, ways);
  requireZero(shadows, ways);
  if (table.selection.races)
    require(probe(siteOf(access, Event::Write), operandsAt(access.target, 0)), ways);
  for (const auto &[member, offset] : places)
    repeat(access, *member, offset);
  if (table.selection.definedness)
    for (const auto &[member, offset] : places)
      CreateStore(cleanShadow(access.target, shadowTypeOf(*member)),
                  shadowAddress(access.target, offset));

  turnToOther(ways);
  for (auto [place, shadow] : zip(places, shadows)) {
    ProbeOperands operands = operandsAt(access.target, place.second);
    operands.value = place.first->getOperand(0);
    operands.shadow = shadow ? shadow : getInt64(0);
    probe(siteOf(access, Event::Store, *place.first), operands);
  }
  rejoin(ways);
}

void AccessBuilder::accessDirectly(const ProbedAccess &access, AllocaInst *twin) {
  Instruction &member = *access.members.front();
  const bool isLoad = isa<LoadInst>(member);
  Value *shadow = twin && !isLoad ? definedness.shadowOrZeroOf(member.getOperand(0)) : nullptr;
  std::optional<Ways> ways;
  if (!access.isInBounds || !access.isAligned) {
    ways = part();
    requirePlace(access, *ways);
  }
  Value *value = repeat(access, member, 0);
  if (twin) {
    Value *address = CreatePtrAdd(twin, access.target.offset);
    const Align alignment = getLoadStoreAlignment(&member);
    if (isLoad)
      shadow = CreateAlignedLoad(shadowTypeOf(member), address, alignment);
    else
      CreateAlignedStore(shadow, address, alignment);
  }
  if (ways) {
    BasicBlock *usualEnd = turnToOther(*ways);
    probe(siteOf(access, Event::Outside), {.offset = access.target.offset});
    rejoin(*ways);
    for (Value **result : {&value, &shadow})
      if (isLoad && *result)
        *result = merge(*result, usualEnd, Constant::getNullValue((*result)->getType()), *ways);
  }
  if (isLoad && shadow)
    definedness.define(value, shadow);
  if (isLoad)
    member.replaceAllUsesWith(value);
}

std::pair<Value *, Value *> AccessBuilder::guard(const ProbedAccess &access, Value *value,
                                                 Value *shadow) {
  const auto ask = [&] {
    return probeLanes(siteOf(access, Event::Guard), {access.target.view, access.target.offset,
                                                     value, shadow ? shadow : getInt64(0)});
  };
  const unsigned bytes = access.site.bytes;
  const bool mayOrder = table.hasReleases || !access.site.has(Site::Atomic);
  if ((table.selection.races && mayOrder) || bytes > 8 || !isPowerOf2_32(bytes))
    return ask();

  const Ways ways = part();
  requirePlace(access, ways);
  if (table.selection.definedness)
    requireZero({loadShadow(access.target, 0, getIntNTy(bytes * 8)), shadow}, ways);
  if (table.selection.races)
    probe(siteOf(access, Event::Read), operandsAt(access.target, 0));
  BasicBlock *usualEnd = turnToOther(ways);
  const auto [distance, found] = ask();
  rejoin(ways);
  Value *merged = merge(getInt64(0), usualEnd, distance, ways);
  return {merged, merge(getInt64(0), usualEnd, found, ways)};
}

void AccessBuilder::divert(Use &pointer, Value *distance) {
  pointer = CreatePtrAdd(pointer, createOperation(*this, Operation::Diversion, distance));
}

} // namespace heddle

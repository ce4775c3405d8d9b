// The collective functions of a work-group. A reduction or a scan has three steps, with a barrier
// after each of the first two:
//
//   each warp folds its own values, and leaves its total;
//   the first work-item makes running totals of those;
//   each work-item reads the one that it needs.
//
// What is written before the first barrier is not read after the second, and what is written after
// the first is read before the next function's first. So all calls share one scratch variable.

#include "frontend/opencl/Builtins.h"
#include "frontend/opencl/builtins/Team.h"
#include "kernel/SubGroups.h"
#include "module/KernelAbi.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

constexpr unsigned maxWarps = abi::maxThreadsPerBlock / abi::warpSize;

enum class Row : std::uint8_t { BeforeBarriers, BetweenBarriers };

/// A row has 64 bits for each warp, which is also room for any vector.
Value *scratch(IRBuilderBase &builder, Row row) {
  // By its name it does not count as the kernel's own memory.
  constexpr StringLiteral name = "heddle.work.group.scratch";
  llvm::Module &code = *builder.GetInsertBlock()->getModule();
  Type *rowType = ArrayType::get(builder.getInt64Ty(), maxWarps);
  GlobalVariable *variable = code.getNamedGlobal(name);
  if (!variable) {
    Type *type = ArrayType::get(rowType, 2);
    variable = new GlobalVariable(code, type, false, GlobalValue::LinkOnceODRLinkage,
                                  UndefValue::get(type), name, nullptr, GlobalValue::NotThreadLocal,
                                  space::shared);
    variable->setAlignment(Align(8));
  }
  return builder.CreateConstGEP1_32(rowType, variable, static_cast<unsigned>(row));
}

Value *countWhere(IRBuilderBase &builder, Value *condition) {
  return meetInPlace(createOperation(builder, Operation::BarrierCount, condition));
}

Value *any(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *ayes = countWhere(builder, builder.CreateIsNotNull(call[0]));
  return builder.CreateZExt(builder.CreateIsNotNull(ayes), call.result);
}

Value *all(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *noes = countWhere(builder, builder.CreateIsNull(call[0]));
  return builder.CreateZExt(builder.CreateIsNull(noes), call.result);
}

Value *broadcast(Call &call) {
  IRBuilder<> &builder = call.builder;
  Type *type = call[0]->getType();
  if (!isNumeric(type) || type->getPrimitiveSizeInBits() > maxWarps * 64)
    call.refuse();
  // A vector of truth values has no layout in memory.
  Type *stored = type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;

  Value *source = builder.getInt32(0);
  for (const unsigned dimension : reverse(seq<unsigned>(call.operands.size() - 1))) {
    Value *extent = createOperation(builder, Operation::BlockSize, builder.getInt32(dimension));
    Value *id = builder.CreateZExtOrTrunc(call[dimension + 1], builder.getInt32Ty());
    source = builder.CreateAdd(builder.CreateMul(source, extent), id);
  }
  Value *place = scratch(builder, Row::BeforeBarriers);
  Value *isSource = builder.CreateICmpEQ(createOperation(builder, Operation::ThreadIndex), source);
  createIf(builder, isSource, [&] {
    builder.CreateAlignedStore(builder.CreateZExt(call[0], stored), place, Align(8));
  });
  createBarrier(builder);
  Value *result = builder.CreateAlignedLoad(stored, place, Align(8));
  createBarrier(builder);
  return builder.CreateTrunc(result, type);
}

Value *foldElement(IRBuilder<> &builder, Value *value, const Combiner &combine, Fold how) {
  Type *type = value->getType();
  const auto slot = [&](Row row, Value *warp) {
    return builder.CreateGEP(type, scratch(builder, row),
                             builder.CreateZExt(warp, builder.getInt64Ty()));
  };
  const auto load = [&](Row row, Value *warp) { return builder.CreateLoad(type, slot(row, warp)); };
  Value *zero = builder.getInt32(0);
  Value *one = builder.getInt32(1);
  Value *thread = createOperation(builder, Operation::ThreadIndex);
  Value *warp = builder.CreateLShr(thread, Log2_32(abi::warpSize));
  Value *lastWarp = builder.CreateLShr(builder.CreateSub(createBlockThreads(builder, {}), one),
                                       Log2_32(abi::warpSize));

  Team team = Team::warp(builder);
  const Team::Folded folded = team.fold(value, combine, how, team.size);
  Value *total = team.shuffle(folded.total, zero);
  createIf(builder, builder.CreateIsNull(team.rank),
           [&] { builder.CreateStore(total, slot(Row::BeforeBarriers, warp)); });
  createBarrier(builder);

  createIf(builder, builder.CreateIsNull(thread), [&] {
    builder.CreateStore(load(Row::BeforeBarriers, zero), slot(Row::BetweenBarriers, zero));
    createLoop(builder, zero, lastWarp, one, [&](Value *done) {
      Value *next = builder.CreateAdd(done, one);
      Value *running = load(Row::BetweenBarriers, done);
      running = combine(running, load(Row::BeforeBarriers, next));
      builder.CreateStore(running, slot(Row::BetweenBarriers, next));
    });
  });
  createBarrier(builder);

  if (how == Fold::Reduce)
    return load(Row::BetweenBarriers, lastWarp);
  Value *before =
      load(Row::BetweenBarriers, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, warp, one));
  Value *isFirst = builder.CreateIsNull(warp);
  return builder.CreateSelect(isFirst, folded.prefix, combine(before, folded.prefix));
}

template <Fold how>
Value *fold(Call &call) {
  const Combiner combine(call);
  return combine.apply(
      [&](Value *value) { return foldElement(call.builder, value, combine, how); });
}

constexpr Builtin table[] = {
    {"work_group_all", "bb", all},
    {"work_group_any", "bb", any},
    {"work_group_broadcast", "**b[bb", broadcast},
    {"work_group_reduce_*", "**", fold<Fold::Reduce>},
    {"work_group_scan_inclusive_*", "**", fold<Fold::Inclusive>},
    {"work_group_scan_exclusive_*", "**", fold<Fold::Exclusive>},
};

} // namespace

ArrayRef<Builtin> workGroupBuiltins() { return table; }

} // namespace heddle::opencl

// Widens a tool's probes, which become one call for the warp, and their tests.
//
// Before (%offset has one group, with the offsets 0, 4, ... 124):
//   %inside = call i1 @heddle.all.below(i64 %offset, i64 %room)
// After:
//   %inside = %offset.leader < usub.sat(%room, 124), or else a test of the active lanes

#include "compiler/cpu/vector/Widener.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr unsigned maxGroupsTested = 4;

std::optional<std::int32_t> strideOf(const Shape &shape) {
  const std::int64_t stride = shape.distance(1);
  if (shape.groups() != 1 || !isInt<24>(stride) || any_of(seq(shape.lanes()), [&](unsigned lane) {
        return shape.distance(lane) != lane * stride;
      }))
    return std::nullopt;
  return stride;
}

} // namespace

void Widener::widenAllBelow(CallInst &test) {
  Value *number = test.getArgOperand(0);
  Value *bound = test.getArgOperand(1);
  const Shape &shape = shapes.of(number);
  const auto inActiveLanes = [&]() -> Parts {
    Value *beyond = builder.CreateICmpUGE(recompute(number, 4), vector(bound));
    return {builder.CreateNot(builder.any(builder.CreateAnd(builder.CreateFreeze(beyond), mask)))};
  };
  Value *holds = nullptr;
  if (!isUniform(bound) || shape.groups() > maxGroupsTested || shape.bits() != 64) {
    holds = isUniform(bound) && shape.isUniform()
                ? builder.CreateFreeze(builder.CreateICmpULT(scalar(number), scalar(bound)))
                : inActiveLanes().front();
  } else {
    holds = guard(number);
    for (const unsigned leader : shape.leaders()) {
      const auto [least, greatest] = shape.extent(leader);
      Value *lowest = builder.CreateAdd(scalar(number, leader), builder.getInt64(least));
      Value *room = builder.CreateBinaryIntrinsic(
          Intrinsic::usub_sat, scalar(bound), builder.getInt64(wrappingSubtract(greatest, least)));
      holds = builder.CreateAnd(builder.CreateFreeze(builder.CreateICmpULT(lowest, room)), holds);
    }
    if (!shape.isUniform() && (!isFull(mask) || shape.isGuarded()))
      holds =
          builder.choose(holds, [&] { return Parts{builder.getTrue()}; }, inActiveLanes).front();
  }
  define(&test, {{}, {holds}});
}

void Widener::widenProbe(CallInst &call) {
  Value *view = call.getArgOperand(1);
  Value *offset = call.getArgOperand(2);
  const auto callWith = [&](std::optional<std::int32_t> stride) -> Parts {
    const ProbeCaller::Place place{isUniform(view) ? scalar(view) : nullptr,
                                   stride ? builder.CreateFreeze(scalar(offset)) : nullptr,
                                   stride.value_or(0)};
    return {probeCaller.call(call, mask, place, [&](Value *operand) {
      return builder.CreateFreeze(recompute(operand, 4));
    })};
  };
  const auto callAlways = [&] {
    const std::optional<std::int32_t> stride = strideOf(shapes.of(offset));
    // A probe that gives each lane a result is seldom reached, and one call is less code.
    if (!stride || (shapes.of(offset).isGuarded() && operationOf(&call) == Operation::ProbeLanes))
      return callWith(std::nullopt);
    return builder.choose(
        guard(offset), [&] { return callWith(stride); }, [&] { return callWith(std::nullopt); });
  };

  Value *result = nullptr;
  if (Value *members = call.getArgOperand(3);
      operationOf(&call) == Operation::ProbeIfApart && isUniform(members)) {
    // Lanes that are all here, and all members, have met as they should.
    Value *here = builder.CreateZExt(builder.bitsOf(mask), builder.getInt64Ty());
    result = builder
                 .choose(
                     builder.CreateICmpEQ(here, scalar(members)),
                     [&] { return Parts{builder.getTrue()}; }, callAlways)
                 .front();
  } else {
    result = callAlways().front();
  }
  if (operationOf(&call) != Operation::ProbeLanes)
    return define(&call, {{}, {result}});

  // A group's value has to be in all of its lanes.
  Parts results = probeCaller.results();
  const Shape &shape = shapes.of(&call);
  for (Value *&part : results) {
    Value *own = part;
    for (const unsigned leader : shape.isVarying() ? SmallVector<unsigned, 8>() : shape.leaders()) {
      Value *group = builder.perLane(builder.getInt1Ty(),
                                     [&](unsigned lane) { return shape.leader(lane) == leader; });
      Value *common = builder.lastActive(own, builder.CreateAnd(mask, group));
      part = builder.CreateSelect(group, builder.splat(common), part);
    }
  }
  defineFromParts(&call, std::move(results));
}

} // namespace heddle

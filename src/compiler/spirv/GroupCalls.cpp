// A work-item's place in its range, and what work-groups and sub-groups do together.

#include "compiler/spirv/BuiltinCall.h"

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using spv::BuiltIn;
using spv::GroupOperation;
using spv::Scope;

template <BuiltIn builtIn>
Object variable(BuiltinCall &call) {
  return call.writer.input(builtIn, call.result);
}

/// `beyond` is the result for a dimension that no range has.
template <BuiltIn builtIn, int beyond>
Object along(BuiltinCall &call) {
  Writer &writer = call.writer;
  const Object all = writer.input(builtIn, FixedVectorType::get(call.result, 3));
  Object result = writer.number(call.result, beyond);
  if (const auto *known = dyn_cast<ConstantInt>(call.argument(0)))
    return known->getZExtValue() < 3
               ? call.emit(Op::OpCompositeExtract, {all, Lo_32(known->getZExtValue())})
               : result;
  for (const unsigned dimension : seq(3U)) {
    const Object isAsked =
        writer.emit(Op::OpIEqual, writer.types.getInt1Ty(), {call[0], writer.word(dimension)});
    result = call.emit(Op::OpSelect,
                       {isAsked, call.emit(Op::OpCompositeExtract, {all, dimension}), result});
  }
  return result;
}

/// The scope that the function's name begins with.
Object groupOf(const BuiltinCall &call, Capability capability) {
  if (StringRef(call.function.name).contains("_clustered_") &&
      !isa<ConstantInt>(call.argument(call.size() - 1)))
    call.writer.refuse("a cluster whose size is not a constant");
  Assembler &assembler = call.writer.assembler;
  assembler.require(capability);
  if (capability != Capability::Groups)
    assembler.requireVersion(3);
  if (capability == Capability::GroupNonUniformRotateKHR)
    assembler.requireExtension("SPV_KHR_subgroup_rotate");
  return call.writer.word(call.function.name.starts_with("work_") ? Scope::Workgroup
                                                                  : Scope::Subgroup);
}

template <Op op, Capability capability>
Object inGroup(BuiltinCall &call) {
  return call.emit(op, {groupOf(call, capability), call.from(0)});
}

template <Op op, Capability capability>
Object testInGroup(BuiltinCall &call) {
  return call.test(op, {groupOf(call, capability), call.from(0)});
}

template <Op op, Capability capability>
Object vote(BuiltinCall &call) {
  return call.test(op, {groupOf(call, capability), call.truthOf(0)});
}

Object broadcast(BuiltinCall &call) {
  Object source = call[1];
  if (call.size() > 2)
    source = call.writer.emit(Op::OpCompositeConstruct,
                              FixedVectorType::get(source.type, call.size() - 1), call.from(1));
  return call.emit(Op::OpGroupBroadcast, {groupOf(call, Capability::Groups), call[0], source});
}

/// Before SPIR-V 1.5 a broadcast's source is a constant. A shuffle's may be anything.
Object broadcastAmongActive(BuiltinCall &call) {
  return isa<ConstantInt>(call.argument(1))
             ? inGroup<Op::OpGroupNonUniformBroadcast, Capability::GroupNonUniformBallot>(call)
             : inGroup<Op::OpGroupNonUniformShuffle, Capability::GroupNonUniformShuffle>(call);
}

struct Combination {
  StringLiteral name;
  Op onReals;
  Op onSigned = onReals;
  Op onUnsigned = onSigned;
};

constexpr Combination uniformCombinations[] = {
    {"add", Op::OpGroupFAdd, Op::OpGroupIAdd},
    {"min", Op::OpGroupFMin, Op::OpGroupSMin, Op::OpGroupUMin},
    {"max", Op::OpGroupFMax, Op::OpGroupSMax, Op::OpGroupUMax},
    {"mul", Op::OpGroupFMulKHR, Op::OpGroupIMulKHR},
    {"and", Op::OpGroupBitwiseAndKHR},
    {"or", Op::OpGroupBitwiseOrKHR},
    {"xor", Op::OpGroupBitwiseXorKHR},
    {"logical_and", Op::OpGroupLogicalAndKHR},
    {"logical_or", Op::OpGroupLogicalOrKHR},
    {"logical_xor", Op::OpGroupLogicalXorKHR},
};

constexpr Combination activeCombinations[] = {
    {"add", Op::OpGroupNonUniformFAdd, Op::OpGroupNonUniformIAdd},
    {"mul", Op::OpGroupNonUniformFMul, Op::OpGroupNonUniformIMul},
    {"min", Op::OpGroupNonUniformFMin, Op::OpGroupNonUniformSMin, Op::OpGroupNonUniformUMin},
    {"max", Op::OpGroupNonUniformFMax, Op::OpGroupNonUniformSMax, Op::OpGroupNonUniformUMax},
    {"and", Op::OpGroupNonUniformBitwiseAnd},
    {"or", Op::OpGroupNonUniformBitwiseOr},
    {"xor", Op::OpGroupNonUniformBitwiseXor},
    {"logical_and", Op::OpGroupNonUniformLogicalAnd},
    {"logical_or", Op::OpGroupNonUniformLogicalOr},
    {"logical_xor", Op::OpGroupNonUniformLogicalXor},
};

template <GroupOperation operation, Capability capability = Capability::Groups>
Object combine(BuiltinCall &call) {
  const ArrayRef<Combination> rows = capability == Capability::Groups
                                         ? ArrayRef<Combination>(uniformCombinations)
                                         : ArrayRef<Combination>(activeCombinations);
  const auto *row =
      find_if(rows, [&](const Combination &each) { return each.name == call.suffix; });
  if (row == rows.end())
    call.refuse();
  const Object group = groupOf(call, capability);
  if (row->onSigned >= Op::OpGroupIMulKHR) {
    call.writer.assembler.requireExtension("SPV_KHR_uniform_group_instructions");
    call.writer.assembler.require(Capability::GroupUniformArithmeticKHR);
  }
  if (call.suffix.starts_with("logical"))
    return call.test(row->onSigned, {group, operation, call.truthOf(0), call.from(1)});
  const Op onIntegers = call.isSigned(0) ? row->onSigned : row->onUnsigned;
  return call.emit(call.result->isFPOrFPVectorTy() ? row->onReals : onIntegers,
                   {group, operation, call.from(0)});
}

using enum spv::GroupOperation;
constexpr Capability ofBallots = Capability::GroupNonUniformBallot;
constexpr Capability ofVotes = Capability::GroupNonUniformVote;
constexpr Capability ofArithmetic = Capability::GroupNonUniformArithmetic;
constexpr Capability ofShuffles = Capability::GroupNonUniformShuffle;
constexpr Capability ofShifts = Capability::GroupNonUniformShuffleRelative;
constexpr Capability ofRotations = Capability::GroupNonUniformRotateKHR;

Object ballot(BuiltinCall &call) {
  return call.emit(Op::OpGroupNonUniformBallot, {groupOf(call, ofBallots), call.truthOf(0)});
}

template <GroupOperation operation>
Object countBits(BuiltinCall &call) {
  return call.emit(Op::OpGroupNonUniformBallotBitCount,
                   {groupOf(call, ofBallots), operation, call[0]});
}

template <BuiltIn builtIn>
Object mask(BuiltinCall &call) {
  groupOf(call, ofBallots);
  return variable<builtIn>(call);
}

Object ofIntel(BuiltinCall &call, Op op, Capability capability) {
  call.writer.assembler.requireExtension("SPV_INTEL_subgroups");
  call.writer.assembler.require(capability);
  return call.emit(op, call.from(0));
}

template <Op op>
Object intelShuffle(BuiltinCall &call) {
  return ofIntel(call, op, Capability::SubgroupShuffleINTEL);
}

template <Op inBuffer, Op inImage>
Object intelBlock(BuiltinCall &call) {
  return call.typeOf(0)->isPointerTy()
             ? ofIntel(call, inBuffer, Capability::SubgroupBufferBlockIOINTEL)
             : ofIntel(call, inImage, Capability::SubgroupImageBlockIOINTEL);
}

constexpr Spelling table[] = {
    {"get_work_dim", variable<BuiltIn::WorkDim>},
    {"get_global_size", along<BuiltIn::GlobalSize, 1>},
    {"get_global_offset", along<BuiltIn::GlobalOffset, 0>},
    {"get_global_id", along<BuiltIn::GlobalInvocationId, 0>},
    {"get_global_linear_id", variable<BuiltIn::GlobalLinearId>},
    {"get_num_groups", along<BuiltIn::NumWorkgroups, 1>},
    {"get_group_id", along<BuiltIn::WorkgroupId, 0>},
    {"get_enqueued_local_size", along<BuiltIn::EnqueuedWorkgroupSize, 1>},
    {"get_local_size", along<BuiltIn::WorkgroupSize, 1>},
    {"get_local_id", along<BuiltIn::LocalInvocationId, 0>},
    {"get_local_linear_id", variable<BuiltIn::LocalInvocationIndex>},
    {"get_sub_group_size", variable<BuiltIn::SubgroupSize>},
    {"get_max_sub_group_size", variable<BuiltIn::SubgroupMaxSize>},
    {"get_num_sub_groups", variable<BuiltIn::NumSubgroups>},
    {"get_enqueued_num_sub_groups", variable<BuiltIn::NumEnqueuedSubgroups>},
    {"get_sub_group_id", variable<BuiltIn::SubgroupId>},
    {"get_sub_group_local_id", variable<BuiltIn::SubgroupLocalInvocationId>},

    {"work_group_all", vote<Op::OpGroupAll, Capability::Groups>},
    {"work_group_any", vote<Op::OpGroupAny, Capability::Groups>},
    {"work_group_broadcast", broadcast},
    {"work_group_reduce_*", combine<Reduce>},
    {"work_group_scan_inclusive_*", combine<InclusiveScan>},
    {"work_group_scan_exclusive_*", combine<ExclusiveScan>},
    {"sub_group_all", vote<Op::OpGroupAll, Capability::Groups>},
    {"sub_group_any", vote<Op::OpGroupAny, Capability::Groups>},
    {"sub_group_broadcast", broadcast},
    {"sub_group_reduce_*", combine<Reduce>},
    {"sub_group_scan_inclusive_*", combine<InclusiveScan>},
    {"sub_group_scan_exclusive_*", combine<ExclusiveScan>},

    {"sub_group_elect", testInGroup<Op::OpGroupNonUniformElect, Capability::GroupNonUniform>},
    {"sub_group_non_uniform_all", vote<Op::OpGroupNonUniformAll, ofVotes>},
    {"sub_group_non_uniform_any", vote<Op::OpGroupNonUniformAny, ofVotes>},
    {"sub_group_non_uniform_all_equal", testInGroup<Op::OpGroupNonUniformAllEqual, ofVotes>},
    {"sub_group_non_uniform_broadcast", broadcastAmongActive},
    {"sub_group_broadcast_first", inGroup<Op::OpGroupNonUniformBroadcastFirst, ofBallots>},
    {"sub_group_non_uniform_reduce_*", combine<Reduce, ofArithmetic>},
    {"sub_group_non_uniform_scan_inclusive_*", combine<InclusiveScan, ofArithmetic>},
    {"sub_group_non_uniform_scan_exclusive_*", combine<ExclusiveScan, ofArithmetic>},
    {"sub_group_clustered_reduce_*",
     combine<ClusteredReduce, Capability::GroupNonUniformClustered>},

    {"sub_group_ballot", ballot},
    {"sub_group_inverse_ballot", testInGroup<Op::OpGroupNonUniformInverseBallot, ofBallots>},
    {"sub_group_ballot_bit_extract", testInGroup<Op::OpGroupNonUniformBallotBitExtract, ofBallots>},
    {"sub_group_ballot_bit_count", countBits<Reduce>},
    {"sub_group_ballot_inclusive_scan", countBits<InclusiveScan>},
    {"sub_group_ballot_exclusive_scan", countBits<ExclusiveScan>},
    {"sub_group_ballot_find_lsb", inGroup<Op::OpGroupNonUniformBallotFindLSB, ofBallots>},
    {"sub_group_ballot_find_msb", inGroup<Op::OpGroupNonUniformBallotFindMSB, ofBallots>},
    {"get_sub_group_eq_mask", mask<BuiltIn::SubgroupEqMask>},
    {"get_sub_group_lt_mask", mask<BuiltIn::SubgroupLtMask>},
    {"get_sub_group_le_mask", mask<BuiltIn::SubgroupLeMask>},
    {"get_sub_group_gt_mask", mask<BuiltIn::SubgroupGtMask>},
    {"get_sub_group_ge_mask", mask<BuiltIn::SubgroupGeMask>},

    {"sub_group_shuffle", inGroup<Op::OpGroupNonUniformShuffle, ofShuffles>},
    {"sub_group_shuffle_xor", inGroup<Op::OpGroupNonUniformShuffleXor, ofShuffles>},
    {"sub_group_shuffle_up", inGroup<Op::OpGroupNonUniformShuffleUp, ofShifts>},
    {"sub_group_shuffle_down", inGroup<Op::OpGroupNonUniformShuffleDown, ofShifts>},
    {"sub_group_rotate", inGroup<Op::OpGroupNonUniformRotateKHR, ofRotations>},
    {"sub_group_clustered_rotate", inGroup<Op::OpGroupNonUniformRotateKHR, ofRotations>},
    {"intel_sub_group_shuffle", intelShuffle<Op::OpSubgroupShuffleINTEL>},
    {"intel_sub_group_shuffle_xor", intelShuffle<Op::OpSubgroupShuffleXorINTEL>},
    {"intel_sub_group_shuffle_up", intelShuffle<Op::OpSubgroupShuffleUpINTEL>},
    {"intel_sub_group_shuffle_down", intelShuffle<Op::OpSubgroupShuffleDownINTEL>},
    {"intel_sub_group_block_read*",
     intelBlock<Op::OpSubgroupBlockReadINTEL, Op::OpSubgroupImageBlockReadINTEL>},
    {"intel_sub_group_block_write*",
     intelBlock<Op::OpSubgroupBlockWriteINTEL, Op::OpSubgroupImageBlockWriteINTEL>},
};

} // namespace

ArrayRef<Spelling> groupSpellings() { return table; }

} // namespace heddle::spirv::out

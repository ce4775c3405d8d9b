// The work-item functions. A work-group is a block, and the NDRange is the range.

#include "frontend/opencl/Builtins.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

/// Gives a size_t for one dimension.
using Measure = Value *(*)(IRBuilderBase &, unsigned dimension);

template <Operation operation>
Value *read(IRBuilderBase &builder, unsigned dimension) {
  return builder.CreateZExt(createOperation(builder, operation, builder.getInt32(dimension)),
                            builder.getInt64Ty());
}

Value *groupId(IRBuilderBase &builder, unsigned dimension) {
  Value *first = read<Operation::RangeFirstBlock>(builder, dimension);
  return builder.CreateAdd(first, read<Operation::BlockId>(builder, dimension));
}

constexpr Measure idInRange = read<Operation::RangeThreadId>;

Value *globalId(IRBuilderBase &builder, unsigned dimension) {
  Value *offset = read<Operation::RangeOffset>(builder, dimension);
  return builder.CreateAdd(offset, idInRange(builder, dimension));
}

/// `beyond` is the result for a dimension that no range has.
template <Measure measure, unsigned beyond>
Value *along(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *result = builder.getInt64(beyond);
  if (const auto *known = dyn_cast<ConstantInt>(call[0]))
    return known->getZExtValue() < 3 ? measure(builder, known->getZExtValue()) : result;
  for (const unsigned dimension : seq(3U)) {
    Value *isAsked = builder.CreateICmpEQ(call[0], builder.getInt32(dimension));
    result = builder.CreateSelect(isAsked, measure(builder, dimension), result);
  }
  return result;
}

Value *globalLinearId(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *id = idInRange(builder, 2);
  for (const unsigned dimension : {1U, 0U}) {
    id = builder.CreateMul(id, read<Operation::RangeThreads>(builder, dimension));
    id = builder.CreateAdd(id, idInRange(builder, dimension));
  }
  return id;
}

template <Operation operation>
Value *plain(Call &call) {
  return call.builder.CreateZExt(createOperation(call.builder, operation), call.result);
}

constexpr Builtin table[] = {
    {"get_work_dim", "w", plain<Operation::RangeDimensions>},
    {"get_global_size", "zw", along<read<Operation::RangeThreads>, 1>},
    {"get_global_offset", "zw", along<read<Operation::RangeOffset>, 0>},
    {"get_global_id", "zw", along<globalId, 0>},
    {"get_global_linear_id", "z", globalLinearId},
    {"get_num_groups", "zw", along<read<Operation::RangeBlocks>, 1>},
    {"get_group_id", "zw", along<groupId, 0>},
    {"get_enqueued_local_size", "zw", along<read<Operation::RangeBlockSize>, 1>},
    {"get_local_size", "zw", along<read<Operation::BlockSize>, 1>},
    {"get_local_id", "zw", along<read<Operation::ThreadId>, 0>},
    {"get_local_linear_id", "z", plain<Operation::ThreadIndex>},
};

} // namespace

ArrayRef<Builtin> workItemBuiltins() { return table; }

} // namespace heddle::opencl

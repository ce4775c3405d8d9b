// Pipes, and what a kernel enqueues. clang calls most of these by names of its own, and has added
// a packet's size and alignment to the arguments, as SPIR-V wants them.

#include "compiler/spirv/BuiltinCall.h"

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using spv::Scope;

template <Op op, Scope group>
Object inGroup(BuiltinCall &call) {
  return call.emit(op, {call.writer.word(group), call.from(0)});
}

Type *eventType(const Writer &writer) {
  return TargetExtType::get(writer.code.getContext(), "spirv.DeviceEvent");
}

/// The count of events to wait for, their list, and the place for the new one.
Operands eventsAt(const BuiltinCall &call, unsigned first) {
  Writer &writer = call.writer;
  Operands operands = call[first];
  for (const unsigned index : {first + 1, first + 2})
    operands.add(writer.pointTo(writer.objectOf(call.argument(index)), eventType(writer)));
  return operands;
}

Operands noEvents(Writer &writer) {
  const Object null = writer.objectOf(ConstantPointerNull::get(writer.types.getPtrTy(Generic)));
  const Object list = writer.pointTo(null, eventType(writer));
  return {writer.word(0), list, list};
}

/// A block's function, its literal, and the size and alignment of that.
Operands blockAt(const BuiltinCall &call, unsigned first) {
  Writer &writer = call.writer;
  const auto *function = dyn_cast<Function>(call.argument(first)->stripPointerCasts());
  const Value *literal = getUnderlyingObject(call.argument(first + 1));
  Type *type = nullptr;
  if (const auto *alloca = dyn_cast<AllocaInst>(literal))
    type = alloca->getAllocatedType();
  else if (const auto *variable = dyn_cast<GlobalVariable>(literal))
    type = variable->getValueType();
  if (!function || !type)
    writer.refuse("a block that is chosen while the kernel runs");
  const DataLayout &layout = writer.code.getDataLayout();
  return {writer.idOf(*function), call[first + 1],
          writer.word(layout.getTypeAllocSize(type).getFixedValue()),
          writer.word(literal->getPointerAlignment(layout).value())};
}

Object rangeAt(const BuiltinCall &call, unsigned index) {
  Writer &writer = call.writer;
  Type *sizes = ArrayType::get(writer.types.getInt64Ty(), 3);
  Type *type = StructType::getTypeByName(writer.code.getContext(), "struct.ndrange_t");
  if (!type)
    type = StructType::get(writer.types.getInt32Ty(), sizes, sizes, sizes);
  return writer.pointTo(writer.objectOf(call.argument(index)), type);
}

Object enqueueKernel(BuiltinCall &call) {
  Writer &writer = call.writer;
  const bool hasEvents = call.suffix.contains("events");
  const unsigned block = hasEvents ? 6 : 3;
  Operands operands{call[0], call[1], rangeAt(call, 2),
                    hasEvents ? eventsAt(call, 3) : noEvents(writer), blockAt(call, block)};
  if (call.suffix.ends_with("varargs")) {
    Type *size = writer.types.getInt64Ty();
    const std::uint64_t count = cast<ConstantInt>(call.argument(block + 2))->getZExtValue();
    const Object sizes =
        writer.pointTo(writer.objectOf(call.argument(block + 3)), ArrayType::get(size, count));
    for (const std::uint64_t index : seq(count))
      operands.add(writer.emit(Op::OpPtrAccessChain, sizes.type,
                               {sizes, writer.word(0), writer.word(index)}, size));
  }
  return call.emit(Op::OpEnqueueKernel, operands);
}

Object enqueueMarker(BuiltinCall &call) {
  return call.emit(Op::OpEnqueueMarker, {call[0], eventsAt(call, 1)});
}

template <Op op>
Object ofBlock(BuiltinCall &call) {
  call.writer.assembler.require(Capability::DeviceEnqueue);
  return call.emit(op, blockAt(call, 0));
}

template <Op op>
Object ofBlockInRange(BuiltinCall &call) {
  call.writer.assembler.require(Capability::DeviceEnqueue);
  return call.emit(op, {rangeAt(call, 0), blockAt(call, 1)});
}

/// The arguments are the size; the size and the group's; or the offset and those two.
template <unsigned dimensions>
Object buildRange(BuiltinCall &call) {
  Writer &writer = call.writer;
  writer.assembler.require(Capability::DeviceEnqueue);
  Type *type = writer.types.getInt64Ty();
  if (dimensions > 1)
    type = ArrayType::get(type, dimensions);
  const auto at = [&](unsigned index, bool isGiven) {
    if (!isGiven)
      return writer.objectOf(Constant::getNullValue(type));
    return dimensions > 1 ? writer.load(writer.objectOf(call.argument(index)), type) : call[index];
  };
  const unsigned first = call.size() > 2 ? 1 : 0;
  const Object range =
      writer.emit(Op::OpBuildNDRange, call.instruction.getParamStructRetType(0),
                  {at(first, true), at(first + 1, call.size() > 1), at(0, first == 1)});
  const Object place = writer.objectOf(call.instruction.getArgOperand(0));
  return call.emit(Op::OpStore, {writer.pointTo(place, range.type), range});
}

constexpr Spelling table[] = {
    {"__read_pipe_2", plain<Op::OpReadPipe>},
    {"__write_pipe_2", plain<Op::OpWritePipe>},
    {"__read_pipe_4", plain<Op::OpReservedReadPipe>},
    {"__write_pipe_4", plain<Op::OpReservedWritePipe>},
    {"__reserve_read_pipe", plain<Op::OpReserveReadPipePackets>},
    {"__reserve_write_pipe", plain<Op::OpReserveWritePipePackets>},
    {"__commit_read_pipe", plain<Op::OpCommitReadPipe>},
    {"__commit_write_pipe", plain<Op::OpCommitWritePipe>},
    {"__work_group_reserve_read_pipe",
     inGroup<Op::OpGroupReserveReadPipePackets, Scope::Workgroup>},
    {"__work_group_reserve_write_pipe",
     inGroup<Op::OpGroupReserveWritePipePackets, Scope::Workgroup>},
    {"__work_group_commit_read_pipe", inGroup<Op::OpGroupCommitReadPipe, Scope::Workgroup>},
    {"__work_group_commit_write_pipe", inGroup<Op::OpGroupCommitWritePipe, Scope::Workgroup>},
    {"__sub_group_reserve_read_pipe", inGroup<Op::OpGroupReserveReadPipePackets, Scope::Subgroup>},
    {"__sub_group_reserve_write_pipe",
     inGroup<Op::OpGroupReserveWritePipePackets, Scope::Subgroup>},
    {"__sub_group_commit_read_pipe", inGroup<Op::OpGroupCommitReadPipe, Scope::Subgroup>},
    {"__sub_group_commit_write_pipe", inGroup<Op::OpGroupCommitWritePipe, Scope::Subgroup>},
    {"__get_pipe_num_packets*", plain<Op::OpGetNumPipePackets>},
    {"__get_pipe_max_packets*", plain<Op::OpGetMaxPipePackets>},
    {"is_valid_reserve_id", plainTest<Op::OpIsValidReserveId>},

    {"__enqueue_kernel_*", enqueueKernel},
    {"enqueue_marker", enqueueMarker},
    {"get_default_queue", plain<Op::OpGetDefaultQueue>},
    {"ndrange_1D", buildRange<1>},
    {"ndrange_2D", buildRange<2>},
    {"ndrange_3D", buildRange<3>},
    {"__get_kernel_work_group_size_impl", ofBlock<Op::OpGetKernelWorkGroupSize>},
    {"__get_kernel_preferred_work_group_size_multiple_impl",
     ofBlock<Op::OpGetKernelPreferredWorkGroupSizeMultiple>},
    {"__get_kernel_max_sub_group_size_for_ndrange_impl",
     ofBlockInRange<Op::OpGetKernelNDrangeMaxSubGroupSize>},
    {"__get_kernel_sub_group_count_for_ndrange_impl",
     ofBlockInRange<Op::OpGetKernelNDrangeSubGroupCount>},
    {"create_user_event", plain<Op::OpCreateUserEvent>},
    {"retain_event", plain<Op::OpRetainEvent>},
    {"release_event", plain<Op::OpReleaseEvent>},
    {"is_valid_event", plainTest<Op::OpIsValidEvent>},
    {"set_user_event_status", plain<Op::OpSetUserEventStatus>},
    {"capture_event_profiling_info", plain<Op::OpCaptureEventProfilingInfo>},
};

} // namespace

ArrayRef<Spelling> enqueueSpellings() { return table; }

} // namespace heddle::spirv::out

// Device-side enqueue. Each function passes a TaskCommand to the runtime, which checks it.

#include "frontend/opencl/Blocks.h"
#include "frontend/opencl/Builtins.h"
#include "module/KernelAbi.h"
#include "module/TaskCommand.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

using Kind = TaskCommand::Kind;

class Command {
public:
  Command(Call &call, Kind kind) : call(call), builder(call.builder) {
    BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    memory =
        new AllocaInst(ArrayType::get(builder.getInt8Ty(), sizeof(TaskCommand)), space::generic,
                       nullptr, Align::Of<TaskCommand>(), "command", entry.begin());
    set(&TaskCommand::kind, builder.getInt64(to_underlying(kind)));
  }

  /// Takes a number, an address or a handle; null for 0.
  template <typename Member>
  Command &set(Member TaskCommand::*member, Value *value) {
    TaskCommand model; // Only its layout matters.
    return setAt(reinterpret_cast<const char *>(&(model.*member)) -
                     reinterpret_cast<const char *>(&model),
                 value);
  }

  /// From the operands `first` on: how many to wait for, their list, and the place for a new one.
  Command &setEvents(std::optional<unsigned> first) {
    const auto operand = [&](unsigned index) { return first ? call[*first + index] : nullptr; };
    return set(&TaskCommand::awaitedCount, operand(0))
        .set(&TaskCommand::awaited, operand(1))
        .set(&TaskCommand::result, operand(2));
  }

  /// Gives the call's result.
  Value *perform() {
    Value *answer = createOperation(builder, Operation::Enqueue, memory);
    return call.result->isVoidTy() ? nullptr : builder.CreateTrunc(answer, call.result);
  }

private:
  Command &setAt(std::size_t offset, Value *value) {
    if (!value)
      value = builder.getInt64(0);
    else if (value->getType()->isPointerTy())
      value = builder.CreateAddrSpaceCast(value, builder.getPtrTy());
    else if (value->getType()->isIntegerTy())
      value = builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
    else
      call.refuse();
    builder.CreateStore(value, builder.CreatePtrAdd(memory, builder.getInt64(offset)));
    return *this;
  }

  Call &call;
  IRBuilder<> &builder;
  Value *memory;
};

/// The operands are a queue, flags, a range, the events if it has any, a block's kernel and
/// literal, and for local memory the number of sizes and their list.
template <bool hasEvents, bool hasSizes>
Value *enqueueKernel(Call &call) {
  const unsigned block = hasEvents ? 6 : 3;
  if (auto *kernel = dyn_cast<Function>(call[block]->stripPointerCasts())) {
    if (kernel->isDeclaration() || !canBeBlockKernel(*kernel))
      call.refuse();
    markBlockKernel(*kernel);
  }
  return Command(call, Kind::Launch)
      .set(&TaskCommand::queue, call[0])
      .set(&TaskCommand::flags, call[1])
      .set(&TaskCommand::range, call[2])
      .setEvents(hasEvents ? std::optional(3U) : std::nullopt)
      .set(&TaskCommand::object, call[block])
      .set(&TaskCommand::closure, call[block + 1])
      .set(&TaskCommand::sharedCount, hasSizes ? call[block + 2] : nullptr)
      .set(&TaskCommand::sharedSizes, hasSizes ? call[block + 3] : nullptr)
      .perform();
}

Value *enqueueMarker(Call &call) {
  return Command(call, Kind::Mark).set(&TaskCommand::queue, call[0]).setEvents(1).perform();
}

template <Kind kind>
Value *ask(Call &call) {
  return Command(call, kind).perform();
}

template <Kind kind>
Value *onEvent(Call &call) {
  return Command(call, kind).set(&TaskCommand::object, call[0]).perform();
}

Value *setStatus(Call &call) {
  return Command(call, Kind::SetEvent)
      .set(&TaskCommand::object, call[0])
      .set(&TaskCommand::flags, call[1])
      .perform();
}

/// The second operand names the information, of which there is one kind.
Value *captureTimes(Call &call) {
  return Command(call, Kind::CaptureTimes)
      .set(&TaskCommand::object, call[0])
      .set(&TaskCommand::result, call[2])
      .perform();
}

/// After the place for the result come the sizes; the sizes and a group's; or offsets and those
/// two.
template <unsigned dimensions>
Value *buildRange(Call &call) {
  enum Field : std::uint8_t { Dimensions, Offset, Threads };
  IRBuilder<> &builder = call.builder;
  Type *size = builder.getInt64Ty();
  Value *range = builder.CreateInsertValue(Constant::getNullValue(rangeType(builder.getContext())),
                                           builder.getInt32(dimensions), Dimensions);
  for (unsigned field = call.operands.size() == 4 ? Offset : Threads;
       const Operand &sizes : drop_begin(call.operands)) {
    for (const unsigned axis : seq(dimensions)) {
      Value *value = sizes.value;
      if (dimensions > 1)
        value = builder.CreateLoad(size, builder.CreateConstGEP1_64(size, value, axis));
      range = builder.CreateInsertValue(range, value, {field, axis});
    }
    ++field;
  }
  return builder.CreateStore(range, call[0]);
}

Value *subGroupCount(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *threads = Command(call, Kind::BlockThreads).set(&TaskCommand::range, call[0]).perform();
  return builder.CreateUDiv(builder.CreateAdd(threads, builder.getInt32(abi::warpSize - 1)),
                            builder.getInt32(abi::warpSize));
}

/// No block has attributes, so all have the device's sizes.
template <unsigned value>
Value *constant(Call &call) {
  return call.builder.getInt32(value);
}

constexpr Builtin table[] = {
    {"__enqueue_kernel_basic", "w*bppp", enqueueKernel<false, false>},
    {"__enqueue_kernel_varargs", "w*bpppbp", enqueueKernel<false, true>},
    {"__enqueue_kernel_basic_events", "w*bpbpppp", enqueueKernel<true, false>},
    {"__enqueue_kernel_events_varargs", "w*bpbppppbp", enqueueKernel<true, true>},
    {"enqueue_marker", "w*bpp", enqueueMarker},
    {"get_default_queue", "z", ask<Kind::DefaultQueue>},
    {"ndrange_1D", "vpz[zz", buildRange<1>},
    {"ndrange_2D", "vpp[pp", buildRange<2>},
    {"ndrange_3D", "vpp[pp", buildRange<3>},

    {"__get_kernel_work_group_size_impl", "wpp", constant<abi::maxThreadsPerBlock>},
    {"__get_kernel_preferred_work_group_size_multiple_impl", "wpp", constant<abi::warpSize>},
    {"__get_kernel_max_sub_group_size_for_ndrange_impl", "wppp", constant<abi::warpSize>},
    {"__get_kernel_sub_group_count_for_ndrange_impl", "wppp", subGroupCount},

    {"create_user_event", "z", ask<Kind::NewEvent>},
    {"is_valid_event", "bz", onEvent<Kind::TestEvent>},
    {"retain_event", "vz", onEvent<Kind::RetainEvent>},
    {"release_event", "vz", onEvent<Kind::ReleaseEvent>},
    {"set_user_event_status", "vzb", setStatus},
    {"capture_event_profiling_info", "vzbp", captureTimes},
};

} // namespace

ArrayRef<Builtin> enqueueBuiltins() { return table; }

} // namespace heddle::opencl

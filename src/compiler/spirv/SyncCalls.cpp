// Barriers, fences, atomics, asynchronous copies, and the questions about a generic pointer.

#include "compiler/spirv/BuiltinCall.h"

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using spv::Scope;
using Semantics = spv::MemorySemanticsMask;
using enum spv::MemorySemanticsMask;

// These are indexed by clang's numbers for memory_scope and memory_order.
constexpr std::array scopes{Scope::Invocation, Scope::Workgroup, Scope::Device, Scope::CrossDevice,
                            Scope::Subgroup};
constexpr std::array orders{MaskNone, Acquire,        Acquire,
                            Release,  AcquireRelease, SequentiallyConsistent};

/// The row of `table` that an argument names. That need not be known before the kernel runs.
Object lookUp(const BuiltinCall &call, unsigned index, const auto &table) {
  Writer &writer = call.writer;
  if (const auto *known = dyn_cast<ConstantInt>(call.argument(index)))
    return writer.word(table[known->getLimitedValue(table.size() - 1)]);
  Object result = writer.word(table.back());
  for (const std::size_t row : seq(table.size() - 1)) {
    const Object isRow =
        writer.emit(Op::OpIEqual, writer.types.getInt1Ty(), {call[index], writer.word(row)});
    result = writer.emit(Op::OpSelect, result.type, {isRow, writer.word(table[row]), result});
  }
  return result;
}

Object scopeAt(const BuiltinCall &call, unsigned index, Scope otherwise) {
  return index < call.size() ? lookUp(call, index, scopes) : call.writer.word(otherwise);
}

/// For each value of cl_mem_fence_flags. An order needs some memory to be about.
std::array<Semantics, 8> fencesWith(Semantics order) {
  std::array<Semantics, 8> table{};
  for (const unsigned flags : seq(1U, 8U))
    table[flags] = order | (flags & 1 ? WorkgroupMemory : MaskNone) |
                   (flags & 2 ? CrossWorkgroupMemory : MaskNone) |
                   (flags & 4 ? ImageMemory : MaskNone);
  return table;
}

template <Scope group>
Object barrier(BuiltinCall &call) {
  return call.emit(Op::OpControlBarrier, {call.writer.word(group), scopeAt(call, 1, group),
                                          lookUp(call, 0, fencesWith(SequentiallyConsistent))});
}

template <Semantics order>
Object fence(BuiltinCall &call) {
  return call.emit(Op::OpMemoryBarrier,
                   {call.writer.word(Scope::Workgroup), lookUp(call, 0, fencesWith(order))});
}

Object scopedFence(BuiltinCall &call) {
  Writer &writer = call.writer;
  const auto *known = dyn_cast<ConstantInt>(call.argument(1));
  Object semantics = lookUp(
      call, 0, fencesWith(known ? orders[known->getLimitedValue(orders.size() - 1)] : MaskNone));
  if (!known)
    semantics = writer.emit(Op::OpBitwiseOr, semantics.type, {semantics, lookUp(call, 1, orders)});
  return call.emit(Op::OpMemoryBarrier, {lookUp(call, 2, scopes), semantics});
}

/// An order, with the memory that a pointer may lead to.
Semantics within(Semantics order, const Type *pointer) {
  const unsigned space = pointer->getPointerAddressSpace();
  if (order == MaskNone)
    return order;
  return order | (space != Global ? WorkgroupMemory : MaskNone) |
         (space != Local ? CrossWorkgroupMemory : MaskNone);
}

/// One atomic access, from any of the three ways to ask for it.
struct Atomic {
  Writer &writer;
  Object pointer;
  Object scope;
  Object semantics;

  /// `type` is that of the memory.
  Object emit(Op op, Type *type, const Operands &operands = {}) const {
    if (type->getScalarSizeInBits() == 64)
      writer.assembler.require(Capability::Int64Atomics);
    const bool isStore = op == Op::OpAtomicStore || op == Op::OpAtomicFlagClear;
    Type *result = op == Op::OpAtomicFlagTestAndSet ? writer.types.getInt1Ty() : type;
    return writer.emit(op, isStore ? writer.types.getVoidTy() : result,
                       {writer.pointTo(pointer, type), scope, semantics, operands});
  }

  [[nodiscard]] Object bitsOf(Object value) const {
    if (value.type->isPointerTy())
      writer.refuse("an atomic operation on a pointer");
    return writer.reinterpret(value, writer.types.getIntNTy(value.type->getScalarSizeInBits()));
  }

  /// Returns the old bits, and whether they were the expected ones.
  [[nodiscard]] std::pair<Object, Object> compareExchange(Object failure, Object expected,
                                                          Object desired) const {
    expected = bitsOf(expected);
    const Object old =
        emit(Op::OpAtomicCompareExchange, expected.type, {failure, bitsOf(desired), expected});
    return {old, writer.emit(Op::OpIEqual, writer.types.getInt1Ty(), {old, expected})};
  }

  Object update(StringRef name, Object value, bool isSigned) const;

private:
  Object updateReal(StringRef name, Object value) const;
};

Object Atomic::update(StringRef name, Object value, bool isSigned) const {
  struct Row {
    StringLiteral name;
    Op onSigned;
    Op onUnsigned = onSigned;
  };
  static constexpr Row rows[] = {
      {"add", Op::OpAtomicIAdd},
      {"sub", Op::OpAtomicISub},
      {"min", Op::OpAtomicSMin, Op::OpAtomicUMin},
      {"max", Op::OpAtomicSMax, Op::OpAtomicUMax},
      {"and", Op::OpAtomicAnd},
      {"or", Op::OpAtomicOr},
      {"xor", Op::OpAtomicXor},
  };
  if (name == "xchg")
    return emit(Op::OpAtomicExchange, value.type,
                value.type->isFloatingPointTy() ? value : bitsOf(value));
  const Row *row = std::ranges::find(rows, name, [](const Row &each) { return each.name.str(); });
  if (row == std::end(rows))
    writer.refuse("the atomic operation '" + name + "'");
  if (value.type->isFloatingPointTy())
    return updateReal(name, value);
  return emit(isSigned ? row->onSigned : row->onUnsigned, value.type, value);
}

Object Atomic::updateReal(StringRef name, Object value) const {
  using enum Capability;
  Assembler &assembler = writer.assembler;
  const unsigned size = Log2_32(value.type->getScalarSizeInBits() / 16);
  if (name == "min" || name == "max") {
    assembler.requireExtension("SPV_EXT_shader_atomic_float_min_max");
    assembler.require(
        std::array{AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT}[size]);
    return emit(name == "min" ? Op::OpAtomicFMinEXT : Op::OpAtomicFMaxEXT, value.type, value);
  }
  assembler.requireExtension("SPV_EXT_shader_atomic_float_add");
  if (value.type->isHalfTy())
    assembler.requireExtension("SPV_EXT_shader_atomic_float16_add");
  assembler.require(
      std::array{AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT}[size]);
  return emit(Op::OpAtomicFAddEXT, value.type,
              name == "sub" ? writer.emit(Op::OpFNegate, value.type, value) : value);
}

Object oldAtomic(BuiltinCall &call) {
  Writer &writer = call.writer;
  const Atomic atomic{writer, call[0], writer.word(Scope::Device), writer.word(MaskNone)};
  if (call.suffix == "inc" || call.suffix == "dec")
    return atomic.emit(call.suffix == "inc" ? Op::OpAtomicIIncrement : Op::OpAtomicIDecrement,
                       call.result);
  if (call.suffix == "cmpxchg")
    return atomic.emit(Op::OpAtomicCompareExchange, call.result,
                       {atomic.semantics, call[2], call[1]});
  return atomic.update(call.suffix, call[1], call.isSigned(0));
}

Object orderAt(const BuiltinCall &call, unsigned index) {
  std::array table = orders;
  for (Semantics &order : table)
    order = within(order, call.typeOf(0));
  return index < call.size() ? lookUp(call, index, table) : call.writer.word(table.back());
}

/// For a function of C11's, whose order and scope may be left out.
Atomic atomicOf(const BuiltinCall &call, unsigned order, unsigned scope) {
  return {call.writer, call.writer.objectOf(call.argument(0)), scopeAt(call, scope, Scope::Device),
          orderAt(call, order)};
}

Object initialize(BuiltinCall &call) {
  const Object pointer = call.writer.objectOf(call.argument(0));
  return call.emit(Op::OpStore, {call.writer.pointTo(pointer, call.typeOf(1)), call[1]});
}

Object load(BuiltinCall &call) { return atomicOf(call, 1, 2).emit(Op::OpAtomicLoad, call.result); }

Object store(BuiltinCall &call) {
  return atomicOf(call, 2, 3).emit(Op::OpAtomicStore, call.typeOf(1), call[1]);
}

Object exchange(BuiltinCall &call) { return atomicOf(call, 2, 3).update("xchg", call[1], false); }

Object fetch(BuiltinCall &call) {
  return atomicOf(call, 2, 3).update(call.suffix.split('_').first, call[1], call.isSigned(0));
}

Object compareExchange(BuiltinCall &call) {
  Writer &writer = call.writer;
  const Object place = writer.objectOf(call.argument(1));
  const Object expected = writer.load(place, call.typeOf(2));
  const auto [old, isEqual] =
      atomicOf(call, 3, 5).compareExchange(orderAt(call, 4), expected, call[2]);
  writer.emit(Op::OpStore, writer.types.getVoidTy(), {writer.pointTo(place, old.type), old});
  return writer.resize(isEqual, call.result);
}

template <Op op>
Object flag(BuiltinCall &call) {
  return atomicOf(call, 1, 2).emit(op, call.writer.types.getInt32Ty());
}

Object copyAsync(BuiltinCall &call) {
  Writer &writer = call.writer;
  const Object stride = call.size() > 4 ? call[3] : writer.number(call.typeOf(2), 1);
  return call.emit(Op::OpGroupAsyncCopy, {writer.word(Scope::Workgroup), call[0], call[1], call[2],
                                          stride, call[call.size() - 1]});
}

Object waitForEvents(BuiltinCall &call) {
  Writer &writer = call.writer;
  const Object events = writer.pointTo(writer.objectOf(call.argument(1)),
                                       TargetExtType::get(writer.code.getContext(), "spirv.Event"));
  return call.emit(Op::OpGroupWaitEvents, {writer.word(Scope::Workgroup), call[0], events});
}

Object toNamedSpace(BuiltinCall &call) {
  return call.emit(
      Op::OpGenericCastToPtrExplicit,
      {call.writer.stored(call.argument(0)), storageOf(call.result->getPointerAddressSpace())});
}

Object fenceOfPointer(BuiltinCall &call) {
  const Object semantics = call.emit(Op::OpGenericPtrMemSemantics, call[0]);
  return call.emit(Op::OpShiftRightLogical,
                   {semantics, call.writer.word(spv::MemorySemanticsShift::WorkgroupMemory)});
}

constexpr Spelling table[] = {
    {"barrier", barrier<Scope::Workgroup>},
    {"work_group_barrier", barrier<Scope::Workgroup>},
    {"sub_group_barrier", barrier<Scope::Subgroup>},
    {"mem_fence", fence<AcquireRelease>},
    {"read_mem_fence", fence<Acquire>},
    {"write_mem_fence", fence<Release>},
    {"atomic_work_item_fence", scopedFence},

    {"atomic_init", initialize},
    {"atomic_load*", load},
    {"atomic_store*", store},
    {"atomic_exchange*", exchange},
    {"atomic_compare_exchange_*", compareExchange},
    {"atomic_fetch_*", fetch},
    {"atomic_flag_test_and_set*", flag<Op::OpAtomicFlagTestAndSet>},
    {"atomic_flag_clear*", flag<Op::OpAtomicFlagClear>},
    {"atomic_*", oldAtomic},
    {"atom_*", oldAtomic},

    {"async_work_group_copy", copyAsync},
    {"async_work_group_strided_copy", copyAsync},
    {"wait_group_events", waitForEvents},
    {"__to_*", toNamedSpace},
    {"get_fence", fenceOfPointer},
};

} // namespace

ArrayRef<Spelling> syncSpellings() { return table; }

Object writeAtomicInstruction(Writer &writer, const Instruction &instruction) {
  const auto operand = [&](unsigned index) {
    return writer.objectOf(instruction.getOperand(index));
  };
  const auto orderOf = [](AtomicOrdering ordering) {
    return orders[static_cast<int>(toCABI(ordering))];
  };
  const Object scope = writer.word(Scope::Device);
  const auto at = [&](Object pointer, AtomicOrdering ordering) {
    return Atomic{writer, pointer, scope, writer.word(within(orderOf(ordering), pointer.type))};
  };
  Type *type = instruction.getType();

  if (const auto *access = dyn_cast<LoadInst>(&instruction))
    return at(operand(0), access->getOrdering()).emit(Op::OpAtomicLoad, type);
  if (const auto *access = dyn_cast<StoreInst>(&instruction)) {
    const Atomic atomic = at(operand(1), access->getOrdering());
    const Object bits = atomic.bitsOf(operand(0));
    return atomic.emit(Op::OpAtomicStore, bits.type, bits);
  }
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    StringRef name = AtomicRMWInst::getOperationName(update->getOperation());
    name.consume_front("f");
    const bool isSigned = !name.consume_front("u");
    return at(operand(0), update->getOrdering()).update(name, operand(1), isSigned);
  }
  if (const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    const Atomic atomic = at(operand(0), swap->getMergedOrdering());
    const Object failure = at(atomic.pointer, swap->getFailureOrdering()).semantics;
    const auto [old, isEqual] = atomic.compareExchange(failure, operand(1), operand(2));
    return writer.emit(Op::OpCompositeConstruct, type, {old, isEqual});
  }
  const Semantics order = orderOf(cast<FenceInst>(instruction).getOrdering());
  return writer.emit(Op::OpMemoryBarrier, type,
                     {scope, writer.word(order | WorkgroupMemory | CrossWorkgroupMemory)});
}

} // namespace heddle::spirv::out

// Pipes: rings of slots without a lock, as module/OpenClHandles.h lays them out.
//
// A slot's word counts its commits, so in lap n it is 2n when a writer may have the slot and 2n + 1
// when a reader may. A reservation checks the words ahead of its end of the ring, and moves that
// end with a compare-and-swap. A commit adds one to each word. Nothing here waits for anyone.
//
// The lanes that reserve together share one compare-and-swap, and get their slots in order.

#include "frontend/opencl/Builtins.h"
#include "frontend/opencl/builtins/Team.h"
#include "kernel/SubGroups.h"
#include "kernel/SyncScopes.h"
#include "module/KernelAbi.h"
#include "module/OpenClHandles.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

enum class Side : std::uint8_t { Write, Read };
enum class Group : std::uint8_t { SubGroup, WorkGroup };

struct Turn {
  Value *goesOn;
  Value *next;
};

/// Runs `body` on `first`, and on each `next` while it `goesOn`. Returns what the last turn had.
Value *createRepeat(IRBuilder<> &builder, Value *first, function_ref<Turn(Value *)> body) {
  Instruction *following = &*builder.GetInsertPoint();
  BasicBlock *before = following->getParent();
  BasicBlock *header = before->splitBasicBlock(following);
  BasicBlock *after = header->splitBasicBlock(following);
  Instruction *leave = header->getTerminator();
  builder.SetInsertPoint(leave);
  PHINode *value = builder.CreatePHI(first->getType(), 2);
  const Turn turn = body(value);
  value->addIncoming(first, before);
  value->addIncoming(turn.next, leave->getParent());
  builder.CreateCondBr(turn.goesOn, header, after);
  leave->eraseFromParent();
  builder.SetInsertPoint(following);
  return value;
}

Value *createIfElseZero(IRBuilder<> &builder, Value *condition, function_ref<Value *()> body) {
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *inner = nullptr;
  Value *value = nullptr;
  createIf(builder, condition, [&] {
    value = body();
    inner = builder.GetInsertBlock();
  });
  PHINode *result = builder.CreatePHI(value->getType(), 2);
  result->addIncoming(Constant::getNullValue(value->getType()), before);
  result->addIncoming(value, inner);
  return result;
}

/// Consecutive slots. As a reserve_id_t, the first plus one is the high half, and the count the
/// low.
struct Reservation {
  Value *isValid;
  Value *first;
  Value *count;
};

/// The pipe of a call, whose last operands are a packet's size and alignment.
class Pipe {
public:
  explicit Pipe(Call &call);

  /// For the caller alone.
  Reservation reserve(Side side, Value *count);
  /// For each of the lanes that are `here`.
  Reservation reserveTogether(Side side, Value *count, Value *here);
  /// Returns the result of read_pipe or write_pipe.
  Value *transfer(Side side, const Reservation &reservation, Value *index, Value *packet);
  /// Commits every `step`th slot from the index `start` on.
  void commit(const Reservation &reservation, Value *start, Value *step,
              SyncScope::ID commitScope = SyncScope::System);
  /// Reserves, transfers and commits one packet for each lane that is here.
  Value *movePacket(Side side, Value *packet);
  Value *packets();

  Value *pack(const Reservation &reservation);
  Reservation unpack(Value *id);

  [[nodiscard]] Value *capacity() const { return slots; }

private:
  /// Takes as many of `wanted` runs of `count` slots as are ready. Gives the first slot, and how
  /// many.
  std::pair<Value *, Value *> claim(Side side, Value *count, Value *wanted);
  /// How many of the next `most` slots are ready.
  Value *countReady(Side side, Value *position, Value *most);
  Value *advance(Value *position, Value *count);
  Value *slotAfter(Value *slot, Value *count);

  Value *at(std::size_t offset) { return builder.CreatePtrAdd(header, builder.getInt64(offset)); }
  Value *endOf(Side side) {
    return at(side == Side::Write ? offsetof(PipeHeader, writing) : offsetof(PipeHeader, reading));
  }
  Value *wordOf(Value *slot) { return builder.CreateGEP(word, at(sizeof(PipeHeader)), wide(slot)); }
  Value *load(Type *type, Value *address);

  Value *wide(Value *value) { return builder.CreateZExtOrTrunc(value, builder.getInt64Ty()); }
  Value *low(Value *value) { return builder.CreateZExtOrTrunc(value, word); }
  Value *high(Value *value) { return low(builder.CreateLShr(value, 32)); }
  Value *join(Value *upper, Value *lower) {
    return builder.CreateOr(builder.CreateShl(wide(upper), 32), wide(lower));
  }
  Value *least(Value *first, Value *second) {
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, first, second);
  }

  IRBuilder<> &builder;
  Type *const word;
  const SyncScope::ID scope;
  Value *const header;
  Value *const slots;
  Value *const packetBytes;
  Align packetAlignment;
};

Pipe::Pipe(Call &call)
    : builder(call.builder), word(builder.getInt32Ty()),
      scope(builder.getContext().getOrInsertSyncScopeID(betweenKernelsScope)),
      header(builder.CreateIntToPtr(call[0], builder.getPtrTy(space::global))),
      slots(builder.CreateLoad(word, at(offsetof(PipeHeader, slots)))),
      packetBytes(wide(call[call.operands.size() - 2])) {
  const auto *size = dyn_cast<ConstantInt>(packetBytes);
  const auto *alignment = dyn_cast<ConstantInt>(call.operands.back().value);
  if (size && alignment)
    packetAlignment =
        commonAlignment(Align::Of<PipeHeader>(), size->getZExtValue() | alignment->getZExtValue());
}

Value *Pipe::load(Type *type, Value *address) {
  LoadInst *access = builder.CreateLoad(type, address);
  access->setAtomic(AtomicOrdering::Acquire, scope);
  return access;
}

/// `count` is at most a lap.
Value *Pipe::slotAfter(Value *slot, Value *count) {
  Value *sum = builder.CreateAdd(slot, count);
  return least(sum, builder.CreateSub(sum, slots));
}

Value *Pipe::advance(Value *position, Value *count) {
  Value *wraps = builder.CreateICmpUGE(builder.CreateAdd(low(position), count), slots);
  Value *lap = builder.CreateAdd(high(position), builder.CreateZExt(wraps, word));
  return join(lap, slotAfter(low(position), count));
}

Value *Pipe::countReady(Side side, Value *position, Value *most) {
  return createRepeat(builder, builder.getInt32(0), [&](Value *ready) -> Turn {
    Value *place = advance(position, ready);
    Value *expected = builder.CreateAdd(builder.CreateShl(high(place), 1),
                                        builder.getInt32(side == Side::Read ? 1 : 0));
    Value *isOpen =
        builder.CreateAnd(builder.CreateICmpULT(ready, most),
                          builder.CreateICmpEQ(load(word, wordOf(low(place))), expected));
    return {isOpen, builder.CreateAdd(ready, builder.getInt32(1))};
  });
}

std::pair<Value *, Value *> Pipe::claim(Side side, Value *count, Value *wanted) {
  // A packet that is larger than the pipe's never has room.
  Value *fits = builder.CreateICmpULE(
      packetBytes, wide(builder.CreateLoad(word, at(offsetof(PipeHeader, packetBytes)))));
  Value *room = builder.CreateSelect(fits, slots, builder.getInt32(0));
  Value *most = low(least(builder.CreateMul(wide(count), wide(wanted)), wide(room)));
  Value *end = endOf(side);
  Value *granted = nullptr;
  Value *position =
      createRepeat(builder, load(builder.getInt64Ty(), end), [&](Value *seen) -> Turn {
        Value *runs = builder.CreateUDiv(
            countReady(side, seen, most),
            builder.CreateBinaryIntrinsic(Intrinsic::umax, count, builder.getInt32(1)));
        granted = builder.CreateSelect(builder.CreateIsNull(count), wanted, runs);
        // Taking nothing needs the swap too: it shows that the words were those ahead of the end.
        Value *swap = builder.CreateAtomicCmpXchg(
            end, seen, advance(seen, builder.CreateMul(runs, count)), Align(8),
            AtomicOrdering::AcquireRelease, AtomicOrdering::Acquire, scope);
        return {builder.CreateNot(builder.CreateExtractValue(swap, 1)),
                load(builder.getInt64Ty(), end)};
      });
  return {low(position), granted};
}

Reservation Pipe::reserve(Side side, Value *count) {
  const auto [first, granted] = claim(side, count, builder.getInt32(1));
  return {builder.CreateIsNotNull(granted), first, count};
}

Reservation Pipe::reserveTogether(Side side, Value *count, Value *here) {
  const auto meet = [&](Operation operation, ArrayRef<Value *> operands) {
    return meetInPlace(createOperation(builder, operation, operands));
  };
  const auto countBits = [&](Value *bits) {
    return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits);
  };
  Value *peers =
      meet(Operation::WarpMatch, {here, builder.CreatePtrToInt(header, builder.getInt64Ty())});
  if (!isa<Constant>(count))
    peers = builder.CreateAnd(peers, meet(Operation::WarpMatch, {here, wide(count)}));
  Value *lane = createRank(builder, builder.getInt32(abi::warpSize));
  Value *rank = countBits(builder.CreateAnd(peers, createLowBits(builder, lane)));
  Value *wanted = countBits(peers);

  Value *outcome = createIfElseZero(builder, builder.CreateIsNull(rank), [&] {
    const auto [first, granted] = claim(side, count, wanted);
    return join(first, granted);
  });
  Value *leader = builder.CreateBinaryIntrinsic(Intrinsic::cttz, peers, builder.getFalse());
  Value *first = meet(Operation::WarpShuffle, {here, high(outcome), leader});
  Value *granted = meet(Operation::WarpShuffle, {here, low(outcome), leader});
  return {builder.CreateICmpULT(rank, granted), slotAfter(first, builder.CreateMul(rank, count)),
          count};
}

Value *Pipe::transfer(Side side, const Reservation &reservation, Value *index, Value *packet) {
  index = low(index);
  Value *isInside =
      builder.CreateAnd(reservation.isValid, builder.CreateICmpULT(index, reservation.count));
  createIf(builder, isInside, [&] {
    constexpr unsigned wordsInLine = alignof(PipeHeader) / sizeof(std::uint32_t);
    Value *words = builder.CreateAnd(builder.CreateAdd(slots, builder.getInt32(wordsInLine - 1)),
                                     -wordsInLine);
    Value *offset = builder.CreateMul(wide(slotAfter(reservation.first, index)), packetBytes);
    Value *slot = builder.CreatePtrAdd(wordOf(words), offset);
    const auto [to, from] = side == Side::Write ? std::pair(slot, packet) : std::pair(packet, slot);
    builder.CreateMemCpy(to, packetAlignment, from, packetAlignment, packetBytes);
  });
  return builder.CreateSExt(builder.CreateNot(isInside), word);
}

void Pipe::commit(const Reservation &reservation, Value *start, Value *step,
                  SyncScope::ID commitScope) {
  Value *count = builder.CreateSelect(reservation.isValid, reservation.count, builder.getInt32(0));
  createLoop(builder, start, count, step, [&](Value *index) {
    // Nobody else changes the word of a reserved slot.
    Value *address = wordOf(slotAfter(reservation.first, index));
    Value *commits = builder.CreateAdd(builder.CreateLoad(word, address), builder.getInt32(1));
    builder.CreateStore(commits, address)->setAtomic(AtomicOrdering::Release, commitScope);
  });
}

Value *Pipe::movePacket(Side side, Value *packet) {
  Value *zero = builder.getInt32(0);
  Value *one = builder.getInt32(1);
  Value *here = createOperation(builder, Operation::WarpActive);
  const Reservation reservation = reserveTogether(side, one, here);
  Value *result = transfer(side, reservation, zero, packet);
  commit(reservation, zero, one, scope);
  // Or the commit might move out of a loop in which the other lanes wait for what it sets off.
  meetInPlace(createOperation(builder, Operation::WarpSync, here));
  return result;
}

Value *Pipe::packets() {
  // In this order the writers are never behind.
  Value *reading = load(builder.getInt64Ty(), endOf(Side::Read));
  Value *writing = load(builder.getInt64Ty(), endOf(Side::Write));
  Value *laps = wide(builder.CreateSub(high(writing), high(reading)));
  Value *ahead = builder.CreateAdd(builder.CreateMul(laps, wide(slots)), wide(low(writing)));
  return low(least(builder.CreateSub(ahead, wide(low(reading))), wide(slots)));
}

Value *Pipe::pack(const Reservation &reservation) {
  Value *id = join(builder.CreateAdd(reservation.first, builder.getInt32(1)), reservation.count);
  return builder.CreateSelect(reservation.isValid, id, builder.getInt64(0));
}

/// Other compilers' CLK_NULL_RESERVE_ID is all ones.
Value *isValidId(IRBuilder<> &builder, Value *id) {
  return builder.CreateICmpSGT(id, builder.getInt64(0));
}

Reservation Pipe::unpack(Value *id) {
  return {isValidId(builder, id), builder.CreateSub(high(id), builder.getInt32(1)), low(id)};
}

Value *countOf(Call &call) {
  return call.builder.CreateZExtOrTrunc(call[1], call.builder.getInt32Ty());
}

Value *callOther(Call &call, StringRef name, Type *result, ArrayRef<Value *> values = {}) {
  Call other{call.builder, name, result, {}, call.place};
  for (Value *value : values)
    other.operands.push_back({value});
  return emitBuiltin(std::move(other));
}

/// A work-item's rank in its group, and the group's size.
std::pair<Value *, Value *> placeIn(Group group, Call &call) {
  Type *word = call.builder.getInt32Ty();
  if (group == Group::SubGroup)
    return {callOther(call, "get_sub_group_local_id", word),
            callOther(call, "get_sub_group_size", word)};
  return {createOperation(call.builder, Operation::ThreadIndex),
          createBlockThreads(call.builder, {})};
}

template <Side side>
Value *movePacket(Call &call) {
  return Pipe(call).movePacket(side, call[1]);
}

template <Side side>
Value *moveReserved(Call &call) {
  Pipe pipe(call);
  return pipe.transfer(side, pipe.unpack(call[1]), call[2], call[3]);
}

template <Side side>
Value *reserve(Call &call) {
  Pipe pipe(call);
  Value *here = createOperation(call.builder, Operation::WarpActive);
  return pipe.pack(pipe.reserveTogether(side, countOf(call), here));
}

Value *commit(Call &call) {
  Pipe pipe(call);
  pipe.commit(pipe.unpack(call[1]), call.builder.getInt32(0), call.builder.getInt32(1));
  return nullptr;
}

template <Group group, Side side>
Value *reserveAs(Call &call) {
  IRBuilder<> &builder = call.builder;
  Pipe pipe(call);
  Value *id = createIfElseZero(builder, builder.CreateIsNull(placeIn(group, call).first),
                               [&] { return pipe.pack(pipe.reserve(side, countOf(call))); });
  return callOther(call, group == Group::SubGroup ? "sub_group_broadcast" : "work_group_broadcast",
                   id->getType(), {id, builder.getInt32(0)});
}

/// Between the two waits, each work-item commits its share.
template <Group group>
Value *commitAs(Call &call) {
  const auto wait = [&] {
    if (group == Group::SubGroup)
      Team::subGroup(call.builder, Attendance::All).wait();
    else
      createBarrier(call.builder);
  };
  Pipe pipe(call);
  const auto [rank, size] = placeIn(group, call);
  wait();
  pipe.commit(pipe.unpack(call[1]), rank, size);
  wait();
  return nullptr;
}

Value *isValid(Call &call) {
  return call.builder.CreateZExt(isValidId(call.builder, call[0]), call.result);
}

using enum Group;
using enum Side;

// These are clang's names, with a packet's size and alignment after the arguments of the source.
constexpr Builtin table[] = {
    {"__read_pipe_2", "wzpbb", movePacket<Read>},
    {"__write_pipe_2", "wzpbb", movePacket<Write>},
    {"__read_pipe_4", "wzzbpbb", moveReserved<Read>},
    {"__write_pipe_4", "wzzbpbb", moveReserved<Write>},
    {"__reserve_read_pipe", "zzbbb", reserve<Read>},
    {"__reserve_write_pipe", "zzbbb", reserve<Write>},
    {"__commit_read_pipe", "vzzbb", commit},
    {"__commit_write_pipe", "vzzbb", commit},
    {"__work_group_reserve_read_pipe", "zzbbb", reserveAs<WorkGroup, Read>},
    {"__work_group_reserve_write_pipe", "zzbbb", reserveAs<WorkGroup, Write>},
    {"__work_group_commit_read_pipe", "vzzbb", commitAs<WorkGroup>},
    {"__work_group_commit_write_pipe", "vzzbb", commitAs<WorkGroup>},
    {"__sub_group_reserve_read_pipe", "zzbbb", reserveAs<SubGroup, Read>},
    {"__sub_group_reserve_write_pipe", "zzbbb", reserveAs<SubGroup, Write>},
    {"__sub_group_commit_read_pipe", "vzzbb", commitAs<SubGroup>},
    {"__sub_group_commit_write_pipe", "vzzbb", commitAs<SubGroup>},
    {"__get_pipe_num_packets*", "wzbb", [](Call &call) { return Pipe(call).packets(); }},
    {"__get_pipe_max_packets*", "wzbb", [](Call &call) { return Pipe(call).capacity(); }},
    {"is_valid_reserve_id", "bz", isValid},
};

} // namespace

ArrayRef<Builtin> pipeBuiltins() { return table; }

} // namespace heddle::opencl

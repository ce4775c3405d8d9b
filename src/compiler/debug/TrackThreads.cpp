// Has each thread keep its abi::DebugThread, so that a debugger sees which thread runs, and where
// the others wait, without knowing the runtime.
//
// Before:
//   define void @k(ptr %context, i32 %thread, ptr %out) !dbg !1
//     call %barrier(%context, 0)
// After:
//   define void @heddle.thread(ptr %context, i32 %thread)
//     fill in the record, and point @__heddle_thread to it
//     if it is the thread in @__heddle_wanted: call void @__heddle_arrived()
//     call void @heddle.kernel(%context, %thread)
//     record.state = Ended
//   define void @k(ptr %out) !dbg !1                    ; a debugger can call it as C++ declares it
//     %context = @__heddle_thread->context
//     call @heddle.wait(AtBarrier, %barrier, %context, 0)
//   define @heddle.wait(%state, %service, ...)
//     note the state and the caller's registers in the record
//     call %service(...)
//     point @__heddle_thread to the record again

#include "compiler/Optimize.h"
#include "compiler/cpu/ContextBuilder.h"
#include "compiler/debug/Debugging.h"
#include "module/DebugAbi.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace heddle {
namespace {

using abi::BlockContext;
using abi::DebugThread;
using abi::Services;
using State = DebugThread::State;

/// The pointer and the offset that `value` is loaded from, or null.
std::pair<const Value *, std::uint64_t> sourceOf(const Value *value) {
  const auto *load = dyn_cast_or_null<LoadInst>(value);
  if (!load)
    return {};
  APInt offset(64, 0);
  const Value *base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      load->getDataLayout(), offset, true);
  return {base, offset.getZExtValue()};
}

/// What a thread is during a call, if that is of a service which may not go on at once.
std::optional<State> stateDuring(const CallInst &call) {
  const auto [table, service] = sourceOf(call.getCalledOperand());
  const auto [context, member] = sourceOf(table);
  if (!context || member != offsetof(BlockContext, services))
    return std::nullopt;
  switch (service) {
  case offsetof(Services, barrier):
  case offsetof(Services, barrierAmong):
    return State::AtBarrier;
  case offsetof(Services, warp):
    return State::AtWarpOperation;
  case offsetof(Services, poll):
  case offsetof(Services, sleep):
  case offsetof(Services, awaitEnqueued):
    return State::Polling;
  case offsetof(Services, step):
    return State::Ready;
  case offsetof(Services, exit):
    return State::Ended;
  default:
    return std::nullopt;
  }
}

Value *fieldOf(IRBuilderBase &builder, Value *record, std::size_t offset) {
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), record, offset);
}

void put(IRBuilderBase &builder, Value *record, std::size_t offset, Value *value) {
  builder.CreateStore(value, fieldOf(builder, record, offset));
}

class Tracker {
public:
  explicit Tracker(llvm::Module &code) : code(code), builder(code.getContext()) {
    defineAccessors();
  }

  void wrapWaits(Function &function);
  void dropContext(Function &function);
  Function &createEntry(Function &kernel);

private:
  /// The builder moves to its start.
  Function &define(const Twine &name, Type *result, ArrayRef<Type *> parameters);
  GlobalVariable *defineVariable(StringRef name, Constant *value);
  void defineAccessors();
  Function &waiterFor(FunctionType *service);
  Value *stateOf(State state) { return builder.getInt32(to_underlying(state)); }
  void noteIds(ContextBuilder &at, Value *record, Value *thread);
  void announceIfWanted(ContextBuilder &at, Value *record, Function &marker);

  llvm::Module &code;
  IRBuilder<> builder;
  // Calls, so that the variable's address is not kept while a block moves to another worker.
  Function *getRunning = nullptr;
  Function *setRunning = nullptr;
  DenseMap<FunctionType *, Function *> waiters;
};

Function &Tracker::define(const Twine &name, Type *result, ArrayRef<Type *> parameters) {
  Function *function = Function::Create(FunctionType::get(result, parameters, false),
                                        Function::InternalLinkage, name, code);
  function->setDoesNotThrow();
  builder.SetInsertPoint(BasicBlock::Create(code.getContext(), "", function));
  return *function;
}

GlobalVariable *Tracker::defineVariable(StringRef name, Constant *value) {
  return new GlobalVariable(code, value->getType(), false, GlobalValue::InternalLinkage, value,
                            name);
}

void Tracker::defineAccessors() {
  PointerType *pointer = builder.getPtrTy();
  GlobalVariable *running = defineVariable(runningThreadSymbol, ConstantPointerNull::get(pointer));
  running->setThreadLocal(true);
  getRunning = &define("heddle.running", pointer, {});
  builder.CreateRet(builder.CreateLoad(pointer, builder.CreateThreadLocalAddress(running)));
  setRunning = &define("heddle.resume", builder.getVoidTy(), pointer);
  Value *record = setRunning->getArg(0);
  builder.CreateStore(record, builder.CreateThreadLocalAddress(running));
  put(builder, record, offsetof(DebugThread, state), stateOf(State::Running));
  builder.CreateRetVoid();
}

Function &Tracker::waiterFor(FunctionType *service) {
  Function *&waiter = waiters[service];
  if (waiter)
    return *waiter;
  Type *pointer = builder.getPtrTy();
  SmallVector<Type *> parameters{builder.getInt32Ty(), pointer};
  append_range(parameters, service->params());
  waiter = &define("heddle.wait", service->getReturnType(), parameters);

  Value *record = builder.CreateCall(getRunning);
  Value *returnSlot = builder.CreateIntrinsic(pointer, Intrinsic::addressofreturnaddress, {});
  put(builder, record, offsetof(DebugThread, programCounter),
      builder.CreateLoad(pointer, returnSlot));
  put(builder, record, offsetof(DebugThread, stackPointer),
      fieldOf(builder, returnSlot, sizeof(void *)));
  put(builder, record, offsetof(DebugThread, framePointer),
      builder.CreateIntrinsic(pointer, Intrinsic::frameaddress, builder.getInt32(1)));
  put(builder, record, offsetof(DebugThread, state), waiter->getArg(0));
  Value *result =
      builder.CreateCall(service, waiter->getArg(1),
                         SmallVector<Value *>(make_pointer_range(drop_begin(waiter->args(), 2))));
  builder.CreateCall(setRunning, record);
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
  return *waiter;
}

void Tracker::wrapWaits(Function &function) {
  Value *filler = nullptr;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const std::optional<State> state = call ? stateDuring(*call) : std::nullopt;
    if (!state)
      continue;
    if (!filler)
      filler = new AllocaInst(builder.getInt8Ty(), 0, "", function.getEntryBlock().begin());
    SmallVector<Value *> arguments{stateOf(*state), call->getCalledOperand()};
    append_range(arguments, call->args());
    IRBuilder<> at(call);
    if (!at.getCurrentDebugLocation() && function.getSubprogram())
      at.SetCurrentDebugLocation(
          DILocation::get(code.getContext(), 0, 0, function.getSubprogram()));
    Value *result = at.CreateCall(&waiterFor(call->getFunctionType()), arguments);
    // The thread goes on in the line that it waits in, even if the call was the last of that line.
    at.CreateStore(at.getInt8(0), filler, /*isVolatile=*/true);
    replaceInstruction(*call, result);
  }
}

void Tracker::dropContext(Function &function) {
  Function &plain = moveBody(
      function, FunctionType::get(function.getReturnType(),
                                  function.getFunctionType()->params().drop_front(2), false));
  IRBuilder<> at(&plain.getEntryBlock(), plain.getEntryBlock().begin());
  Value *record = at.CreateCall(getRunning);
  function.getArg(0)->replaceAllUsesWith(
      at.CreateLoad(at.getPtrTy(), fieldOf(at, record, offsetof(DebugThread, context))));
  function.getArg(1)->replaceAllUsesWith(
      at.CreateLoad(at.getInt32Ty(), fieldOf(at, record, offsetof(DebugThread, index))));
  for (auto [old, moved] : zip_equal(drop_begin(function.args(), 2), plain.args()))
    old.replaceAllUsesWith(&moved);
  for (User *user : to_vector(function.users())) {
    auto &call = *cast<CallInst>(user);
    replaceInstruction(call, IRBuilder<>(&call).CreateCall(
                                 &plain, SmallVector<Value *>(drop_begin(call.args(), 2))));
  }
  function.eraseFromParent();
}

void Tracker::noteIds(ContextBuilder &at, Value *record, Value *thread) {
  Value *rest = thread;
  for (const unsigned axis : seq(3U)) {
    const auto read = [&](std::size_t array, unsigned bytes) {
      return at.CreateZExt(at.read(array + (axis * bytes), at.getIntNTy(8 * bytes)),
                           at.getInt64Ty());
    };
    const auto ofRange = [&](std::size_t array, unsigned bytes) {
      return read(offsetof(BlockContext, range) + array, bytes);
    };
    Value *extent = at.CreateTrunc(read(offsetof(BlockContext, blockSize), 4), at.getInt32Ty());
    Value *id = at.CreateURem(rest, extent);
    rest = at.CreateUDiv(rest, extent);
    Value *group = at.CreateAdd(ofRange(offsetof(abi::Range, firstBlock), 8),
                                read(offsetof(BlockContext, blockId), 4));
    Value *first = at.CreateAdd(ofRange(offsetof(abi::Range, offset), 8),
                                at.CreateMul(group, ofRange(offsetof(abi::Range, blockSize), 4)));
    put(at, record, offsetof(DebugThread, threadId) + (4 * axis), id);
    put(at, record, offsetof(DebugThread, groupId) + (8 * axis), group);
    put(at, record, offsetof(DebugThread, globalId) + (8 * axis),
        at.CreateAdd(first, at.CreateZExt(id, at.getInt64Ty())));
  }
}

/// A breakpoint's condition would cost a thousand times as much for each thread that it turns away.
void Tracker::announceIfWanted(ContextBuilder &at, Value *record, Function &marker) {
  Value *wanted = defineVariable(
      wantedThreadSymbol, Constant::getAllOnesValue(FixedVectorType::get(at.getInt64Ty(), 6)));
  Value *isWanted = at.getTrue();
  const auto require = [&](unsigned word, std::size_t offset, Type *type) {
    Value *ours = at.CreateZExt(at.CreateLoad(type, fieldOf(at, record, offset)), at.getInt64Ty());
    Value *theirs = at.CreateLoad(at.getInt64Ty(), fieldOf(at, wanted, 8 * word));
    isWanted = at.CreateAnd(at.CreateICmpEQ(ours, theirs), isWanted);
  };
  for (const unsigned axis : seq(3U)) {
    require(axis, offsetof(DebugThread, groupId) + (8 * axis), at.getInt64Ty());
    require(3 + axis, offsetof(DebugThread, threadId) + (4 * axis), at.getInt32Ty());
  }
  Instruction *next = &*at.GetInsertPoint();
  IRBuilder<>(SplitBlockAndInsertIfThen(isWanted, next, false)).CreateCall(&marker);
  at.SetInsertPoint(next);
}

Function &Tracker::createEntry(Function &kernel) {
  Function *written = &kernel;
  for (Instruction &instruction : instructions(kernel))
    if (const auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && isAsWritten(*call->getCalledFunction()))
      written = call->getCalledFunction();
  defineVariable(kernelAddressSymbol, written);

  Function &marker = define("__heddle_arrived", builder.getVoidTy(), {});
  builder.CreateRetVoid();
  Function &entry =
      define("heddle.thread", builder.getVoidTy(), kernel.getFunctionType()->params());
  ContextBuilder at(builder.CreateRetVoid());
  Value *context = entry.getArg(0);
  Value *thread = entry.getArg(1);

  Function &lister = *code.getFunction(sharedVariablesSymbol);
  const unsigned words = count_if(instructions(lister), IsaPred<StoreInst>);
  Value *shared = at.CreateAlloca(ArrayType::get(at.getInt64Ty(), words));
  at.CreateCall(&lister, {context, thread, shared});

  Value *record = at.CreateGEP(
      ArrayType::get(at.getInt8Ty(), sizeof(DebugThread)),
      at.read(abi::debugRecordsOffset + offsetof(abi::DebugRecords, threads), at.getPtrTy()),
      thread);
  put(at, record, offsetof(DebugThread, context), context);
  put(at, record, offsetof(DebugThread, blockSerial),
      at.read(abi::debugRecordsOffset + offsetof(abi::DebugRecords, blockSerial), at.getInt64Ty()));
  put(at, record, offsetof(DebugThread, sharedVariables), shared);
  put(at, record, offsetof(DebugThread, index), thread);
  noteIds(at, record, thread);
  at.CreateCall(setRunning, record);
  announceIfWanted(at, record, marker);
  at.CreateCall(&kernel, {context, thread});
  put(at, record, offsetof(DebugThread, state), stateOf(State::Ended));
  return entry;
}

} // namespace

Function &trackThreads(Function &kernel) {
  llvm::Module &code = *kernel.getParent();
  const SmallVector<Function *> functions = definedFunctions(code);
  Tracker tracker(code);
  for (Function *function : functions) {
    tracker.wrapWaits(*function);
    if (isAsWritten(*function))
      tracker.dropContext(*function);
  }
  Function &entry = tracker.createEntry(kernel);
  // A suspended thread's frames are found from its record alone.
  for (Function *function : definedFunctions(code))
    function->addFnAttr("frame-pointer", "all");
  return entry;
}

} // namespace heddle

#include "kernel/KernelForm.h"

#include "kernel/UsersCode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace heddle {
namespace {

struct Row {
  StringLiteral symbol;
  StringLiteral signature;
  Effects effects;
};

constexpr std::array rows{
#define OPERATION(name, symbol, signature, effects) Row{symbol, signature, Effects::effects},
#include "kernel/Operations.def"
};

const Row &rowOf(Operation operation) { return rows.at(static_cast<std::size_t>(operation)); }

/// Ends an overloaded operation's symbol, and each type after it.
constexpr char overloadMark = '$';

/// Null for a type that the signature leaves open.
Type *typeOf(char letter, LLVMContext &context) {
  switch (letter) {
  case 'b':
    return Type::getInt1Ty(context);
  case 'i':
    return Type::getInt32Ty(context);
  case 'l':
    return Type::getInt64Ty(context);
  case 'f':
    return Type::getFloatTy(context);
  case 'd':
    return Type::getDoubleTy(context);
  case 'p':
    return PointerType::get(context, space::generic);
  case 'g':
    return PointerType::get(context, space::global);
  case 's':
    return PointerType::get(context, space::shared);
  case '*':
    return nullptr;
  default:
    return Type::getVoidTy(context);
  }
}

/// The result's type, then the parameters'.
SmallVector<Type *> typesOf(StringRef signature, LLVMContext &context) {
  SmallVector<Type *> types;
  for (; !signature.empty(); signature = signature.drop_front()) {
    unsigned length = 0;
    const bool isScalar = signature.consumeInteger(10, length);
    Type *type = typeOf(signature.front(), context);
    types.push_back(isScalar ? type : FixedVectorType::get(type, length));
  }
  return types;
}

std::string spell(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return "v" + utostr(vector->getNumElements()) + spell(vector->getElementType());
  if (type->isPointerTy())
    return "p" + utostr(type->getPointerAddressSpace());
  return (type->isIntegerTy() ? "i" : "f") + utostr(type->getPrimitiveSizeInBits());
}

std::optional<Operation> operationNamed(StringRef name) {
  if (!name.starts_with("heddle."))
    return std::nullopt;
  name = name.split(overloadMark).first;
  for (auto [index, row] : enumerate(rows))
    if (row.symbol == name)
      return static_cast<Operation>(index);
  return std::nullopt;
}

void setEffects(Function *function, Effects effects) {
  function->setDoesNotThrow();
  switch (effects) {
  case Effects::Pure:
    function->setDoesNotAccessMemory();
    function->setWillReturn();
    function->setSpeculatable();
    break;
  case Effects::Exchanges:
    function->setOnlyAccessesInaccessibleMemory();
    function->setWillReturn();
    [[fallthrough]];
  case Effects::Synchronizes:
    function->setConvergent();
    break;
  case Effects::WarpComputes:
    function->setDoesNotAccessMemory();
    [[fallthrough]];
  case Effects::WarpWrites:
    function->setConvergent();
    [[fallthrough]];
  case Effects::Writes:
    function->setWillReturn();
    break;
  case Effects::WarpReads:
    function->setConvergent();
    [[fallthrough]];
  case Effects::Reads:
    function->setOnlyReadsMemory();
    function->setWillReturn();
    break;
  case Effects::CallsHost:
    break;
  case Effects::Ends:
    function->setDoesNotReturn();
    break;
  }
}

Function *declare(llvm::Module &code, const Row &row, StringRef symbol, ArrayRef<Type *> types) {
  if (Function *known = code.getFunction(symbol))
    return known;
  auto *type = FunctionType::get(types.front(), types.drop_front(), false);
  Function *function = Function::Create(type, Function::ExternalLinkage, symbol, code);
  setEffects(function, row.effects);
  return function;
}

} // namespace

Effects effectsOf(Operation operation) { return rowOf(operation).effects; }

std::optional<Operation> operationOf(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee ? operationNamed(callee->getName()) : std::nullopt;
}

CallInst *createOperation(IRBuilderBase &builder, Operation operation, ArrayRef<Value *> operands,
                          Type *result, StringRef variant) {
  const Row &row = rowOf(operation);
  SmallVector<Type *> types = typesOf(row.signature, builder.getContext());
  std::string symbol = row.symbol.str();
  for (auto [index, type] : enumerate(types)) {
    if (type)
      continue;
    type = index == 0 ? result : operands[index - 1]->getType();
    symbol += overloadMark + spell(type);
  }
  if (!variant.empty())
    symbol = (row.symbol + Twine(overloadMark) + variant).str();
  return builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), row, symbol, types),
                            operands);
}

StringRef variantOf(const CallInst &call) {
  return call.getCalledFunction()->getName().split(overloadMark).second;
}

void declareOperations(llvm::Module &code) {
  for (Function &function : code)
    if (const std::optional<Operation> operation = operationNamed(function.getName()))
      setEffects(&function, effectsOf(*operation));
  for (const Row &row : rows)
    if (!row.signature.contains('*'))
      declare(code, row, row.symbol, typesOf(row.signature, code.getContext()));
}

Value *createBlockThreads(IRBuilderBase &builder, const std::array<std::uint32_t, 3> &blockSize) {
  Value *threads = builder.getInt32(1);
  for (auto [dimension, extent] : enumerate(blockSize)) {
    Value *factor = builder.getInt32(extent);
    if (extent == 0)
      factor = createOperation(builder, Operation::BlockSize, builder.getInt32(dimension));
    threads = builder.CreateMul(threads, factor);
  }
  return threads;
}

bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::PTX_Kernel;
}

bool isBarrier(const Instruction &instruction) {
  auto operation = operationOf(&instruction);
  return operation == Operation::Barrier || operation == Operation::BarrierCount ||
         operation == Operation::BarrierSum || operation == Operation::BarrierAmong;
}

bool needsWholeWarp(const Instruction &instruction) {
  auto operation = operationOf(&instruction);
  return operation && is_contained({Effects::WarpComputes, Effects::WarpReads, Effects::WarpWrites},
                                   effectsOf(*operation));
}

SmallVector<Function *> definedFunctions(llvm::Module &code) {
  SmallVector<Function *> defined;
  for (Function &function : code)
    if (!function.isDeclaration())
      defined.push_back(&function);
  return defined;
}

Function &moveBody(Function &function, FunctionType *type) {
  Function *moved = Function::Create(type, function.getLinkage(), "", function.getParent());
  moved->takeName(&function);
  moved->setCallingConv(function.getCallingConv());
  moved->setDoesNotThrow();
  moved->setSubprogram(function.getSubprogram());
  function.setSubprogram(nullptr);
  moved->splice(moved->end(), &function);
  return *moved;
}

SmallVector<CallInst *> callsOf(Function &function, Operation operation) {
  SmallVector<CallInst *> calls;
  // Most operations are absent from most modules, which spares the search.
  if (const Row &row = rowOf(operation); !row.signature.contains('*')) {
    const Function *callee = function.getParent()->getFunction(row.symbol);
    if (!callee || callee->use_empty())
      return calls;
  }
  for (Instruction &instruction : instructions(function))
    if (operationOf(&instruction) == operation)
      calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

void replaceInstruction(Instruction &instruction, Value *value) {
  if (!instruction.use_empty())
    instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

SourcePlace placeOf(const Instruction &instruction) {
  if (!instruction.getDebugLoc())
    return {};
  const DILocation *location = usersLocation(instruction.getDebugLoc());
  return {location->getFilename().str(), location->getLine(), location->getColumn()};
}

} // namespace heddle

// Brings in the functions of the device library that the kernel calls. LLVM's own maths
// operations and the C library's names mean the same functions.
//
// Before:
//   %a = call float @llvm.sin.f32(float %x)
//   %b = frem double %y, %z
// After:
//   %a = call float @__heddle_sinf(float %x)
//   %b = call double @__heddle_fmod(double %y, double %z)

#include "compiler/transform/Transforms.h"
#include "devlib/DeviceLibrary.h"
#include "kernel/KernelForm.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral libraryMark = "heddle-library";

constexpr StringLiteral prefix = "__heddle_";

/// The C name of the double form of an operation for which CPUs have no instruction.
StringRef libraryNameOf(const Instruction &instruction) {
  if (instruction.getOpcode() == Instruction::FRem)
    return "fmod";
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  // These two leave open which zero they return.
  case Intrinsic::minnum:
    return "fmin";
  case Intrinsic::maxnum:
    return "fmax";
  case Intrinsic::acos:
  case Intrinsic::asin:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::cos:
  case Intrinsic::cosh:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::ldexp:
  case Intrinsic::llrint:
  case Intrinsic::llround:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::lrint:
  case Intrinsic::lround:
  case Intrinsic::pow:
  case Intrinsic::sin:
  case Intrinsic::sinh:
  case Intrinsic::tan:
  case Intrinsic::tanh:
    return Intrinsic::getBaseName(call->getIntrinsicID()).drop_front(std::strlen("llvm."));
  default:
    return {};
  }
}

void callLibrary(Instruction &instruction, const llvm::Module &library) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  std::string name = libraryNameOf(instruction).str();
  if (!name.empty() && instruction.getOperand(0)->getType()->isFloatTy())
    name += 'f';
  if (name.empty() && call && call->getCalledFunction()->isDeclaration())
    name = call->getCalledFunction()->getName();
  const Function *model = name.empty() ? nullptr : library.getFunction((prefix + name).str());
  if (!model)
    return;

  SmallVector<Value *> operands(call ? call->args() : instruction.operands());
  auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  auto *type = FunctionType::get(instruction.getType(), types, false);
  if (type != model->getFunctionType())
    return;
  IRBuilder<> builder(&instruction);
  FunctionCallee callee = instruction.getModule()->getOrInsertFunction(model->getName(), type);
  replaceInstruction(instruction, builder.CreateCall(callee, operands));
}

const Instruction *firstUse(const Value &value) {
  for (const User *user : value.users())
    if (const Instruction *use =
            isa<ConstantExpr>(user) ? firstUse(*user) : dyn_cast<Instruction>(user))
      return use;
  return nullptr;
}

[[noreturn]] void undefined(std::string_view kind, const GlobalValue &symbol,
                            const Instruction &use) {
  userError(fmt::format("the device {} '{}' is used here, and not defined; one in another source "
                        "needs -rdc=true on both",
                        kind, demangle(symbol.getName())),
            placeOf(use));
}

void requireDefinitions(llvm::Module &code) {
  for (const Function &function : code) {
    if (!function.isDeclaration() || function.isIntrinsic())
      continue;
    for (const User *user : function.users())
      if (const auto *call = dyn_cast<CallInst>(user); call && !operationOf(call))
        undefined("function", function, *call);
  }
  for (const GlobalVariable &variable : code.globals())
    if (variable.isDeclaration() && variable.getAddressSpace() != space::shared)
      if (const Instruction *use = firstUse(variable))
        undefined("variable", variable, *use);
}

} // namespace

bool isFromLibrary(const Function &function) { return function.hasFnAttribute(libraryMark); }

void linkDeviceLibrary(llvm::Module &code, Linking linking) {
  auto library =
      getLazyBitcodeModule(MemoryBufferRef(deviceLibraryBitcode(), "devlib"), code.getContext());
  if (!library)
    internalError("the device library is damaged: " + toString(library.takeError()));

  const auto ours = definedFunctions(code);
  const SmallPtrSet<Function *, 16> isOurs(from_range, ours);
  for (Function *function : ours)
    for (Instruction &instruction : make_early_inc_range(instructions(*function)))
      callLibrary(instruction, **library);

  // The linker takes a declaration for a need, even where nothing calls it.
  for (Function &function : make_early_inc_range(code))
    if (function.isDeclaration() && function.use_empty())
      function.eraseFromParent();

  (*library)->setDataLayout(code.getDataLayout());
  (*library)->setTargetTriple(code.getTargetTriple());
  if (Linker::linkModules(code, std::move(*library), Linker::LinkOnlyNeeded))
    internalError("the device library does not link");
  for (Function *function : definedFunctions(code)) {
    function->setComdat(nullptr);
    if (!isOurs.contains(function))
      function->addFnAttr(libraryMark);
    const bool isExported =
        linking == Linking::Relocatable && !function->getName().starts_with(prefix);
    if (!isKernel(*function) && !isExported)
      function->setLinkage(Function::InternalLinkage);
  }
  if (linking == Linking::Whole)
    requireDefinitions(code);
}

} // namespace heddle

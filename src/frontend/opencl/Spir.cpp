#include "frontend/opencl/Spir.h"

#include "frontend/opencl/Linking.h"
#include "kernel/KernelForm.h"
#include "module/KernelAbi.h"
#include "support/Installation.h"
#include "support/Process.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

[[noreturn]] void damaged(const std::string &fault) {
  userError(
      fmt::format("the SPIR bitcode is damaged ({})", StringRef(fault).split('\n').first.str()));
}

void requireTarget(const Triple &target) {
  if (target.getArch() == Triple::spir)
    unsupported("32-bit SPIR", "compile it for the target spir64");
  if (target.getArch() != Triple::spir64)
    userError(fmt::format("the bitcode is for the target '{}', and not SPIR", target.str()));
}

/// Whether it means nothing on a device, or only on another.
bool isForeign(const IntrinsicInst &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::addressofreturnaddress:
  case Intrinsic::clear_cache:
  case Intrinsic::eh_sjlj_longjmp:
  case Intrinsic::eh_sjlj_setjmp:
  case Intrinsic::frameaddress:
  case Intrinsic::get_rounding:
  case Intrinsic::not_intrinsic:
  case Intrinsic::readcyclecounter:
  case Intrinsic::readsteadycounter:
  case Intrinsic::returnaddress:
  case Intrinsic::set_rounding:
  case Intrinsic::thread_pointer:
  case Intrinsic::vastart:
    return true;
  default:
    return call.getCalledFunction()->isTargetIntrinsic() || isa<ConstrainedFPIntrinsic>(call);
  }
}

/// clang takes more than OpenCL C has.
void requireOpenCl(const Instruction &instruction) {
  const auto refuse = [&](const std::string &what) {
    userError(fmt::format("OpenCL has no {}", what), placeOf(instruction));
  };
  if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
    refuse("inline assembly");
  if (isa<IndirectBrInst>(instruction) || any_of(instruction.operands(), IsaPred<BlockAddress>))
    refuse("addresses of labels");
  if (isa<InvokeInst, ResumeInst>(instruction) || instruction.isEHPad())
    refuse("exceptions");
  if (const auto *call = dyn_cast<CallBase>(&instruction);
      call && call->hasOperandBundles() && !isa<AssumeInst>(call))
    refuse("operand bundles");
  if (isa<VAArgInst>(instruction))
    refuse("variadic functions");
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction); call && isForeign(*call))
    refuse(fmt::format("operation '{}'", call->getCalledFunction()->getName().str()));
}

/// As in OpenCL C, only the low bits of a count matter. clang masks them; SPIR leaves that to us.
void maskShiftCounts(Function &function) {
  using namespace PatternMatch;
  for (Instruction &shift : instructions(function)) {
    const unsigned bits = shift.getType()->getScalarSizeInBits();
    if (shift.isShift() && isPowerOf2_32(bits) &&
        !match(shift.getOperand(1), m_And(m_Value(), m_SpecificInt(bits - 1))))
      shift.setOperand(1, IRBuilder<>(&shift).CreateAnd(shift.getOperand(1), bits - 1));
  }
}

void lowerTraps(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || !is_contained({Intrinsic::trap, Intrinsic::debugtrap}, call->getIntrinsicID()))
      continue;
    IRBuilder<> builder(&instruction);
    createOperation(builder, Operation::Trap,
                    builder.getInt32(to_underlying(abi::Trap::Instruction)));
    instruction.eraseFromParent();
  }
}

} // namespace

std::string importSpir(std::string_view bitcode) {
  // LLVM's reader trusts its input, so another process has the first look.
  const File input = File::inMemory("heddle-spir", bitcode);
  const File output = File::inMemory("heddle-spir");
  const ProcessResult result =
      runProcess({installation::clangPath(), "-cc1", "-triple", "spir64-unknown-unknown",
                  "-emit-llvm-bc", "-w", "-disable-llvm-passes", "-fno-temp-file", "-o",
                  output.procPath(), "-x", "ir", input.procPath()});
  std::string sound = output.read().value_or("");
  if (result.status != 0 || sound.empty()) {
    const StringRef reason = StringRef(result.output).split("error: ").second;
    damaged(reason.empty() ? "LLVM cannot read it" : reason.str());
  }
  // clang has replaced the target.
  Expected<std::string> target = getBitcodeTargetTriple(MemoryBufferRef(bitcode, "spir"));
  if (!target)
    damaged(toString(target.takeError()));
  requireTarget(Triple(*target));
  return sound;
}

std::unique_ptr<llvm::Module> readSpir(std::string_view bitcode, LLVMContext &context) {
  auto code = parseBitcodeFile(MemoryBufferRef(bitcode, "spir"), context);
  if (!code)
    damaged(toString(code.takeError()));
  requireTarget((*code)->getTargetTriple());
  return std::move(*code);
}

Translation translateSpir(std::unique_ptr<llvm::Module> code, const StringSet<> &definedElsewhere) {
  if (!code->getModuleInlineAsm().empty())
    userError("OpenCL has no inline assembly", {code->getSourceFileName(), 1, 1});
  for (const GlobalValue &symbol : code->global_values())
    if (symbol.getName().starts_with("heddle.") || symbol.getName().starts_with("__heddle_"))
      userError(fmt::format("the name '{}' is reserved", symbol.getName().str()),
                placeOfDefinition(symbol));
  for (Function &function : *code)
    for (const Instruction &instruction : instructions(function))
      requireOpenCl(instruction);

  std::vector<Kernel> kernels = describeKernels(*code);
  adoptTypes(*code);
  for (Function *function : definedFunctions(*code)) {
    maskShiftCounts(*function);
    lowerTraps(*function);
  }
  lowerSpirBlocks(*code);
  lowerBuiltinCalls(*code, definedElsewhere);
  return {std::move(code), std::move(kernels)};
}

} // namespace heddle::opencl

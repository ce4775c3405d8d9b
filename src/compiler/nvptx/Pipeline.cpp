#include "compiler/nvptx/Pipeline.h"

#include "compiler/Optimize.h"
#include "compiler/Prepare.h"
#include "compiler/nvptx/Lowering.h"
#include "compiler/transform/LowerImages.h"
#include "kernel/FlatAddresses.h"
#include "kernel/Guards.h"
#include "module/KernelAbi.h"
#include "module/PtxSymbols.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace heddle {
namespace {

std::unique_ptr<TargetMachine> makeMachine(const Triple &triple, const Module &module) {
  static const Target *target = [&] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string problem;
    const Target *found = TargetRegistry::lookupTarget(triple, problem);
    if (!found)
      internalError("LLVM has no back end for PTX: " + problem);
    return found;
  }();
  TargetOptions options;
  // Every sum and product then names its rounding, so that no assembler fuses any more of them.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  const bool hasLargeArguments = any_of(module.kernels, [](const KernelDescription &kernel) {
    return kernel.argumentBytes > smallArgumentBytes;
  });
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "sm_80", hasLargeArguments ? "+ptx81" : "+ptx80", options, std::nullopt));
}

/// For a function whose address a variable holds, and which no kernel of the module can call.
void defineAsTrap(Function &function) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  createOperation(builder, Operation::Trap,
                  builder.getInt32(to_underlying(abi::Trap::InvalidFunction)));
  builder.CreateUnreachable();
  function.setSubprogram(nullptr);
  function.setLinkage(Function::InternalLinkage);
}

/// Cuts the code down to what its kernels, and perhaps other modules, need. Returns the functions
/// that must stay as they are: those, and the ones that have addresses.
SmallVector<Function *> extractEntries(Stages &stages, const Module &module, Linking linking) {
  llvm::Module &code = stages.code();
  SmallVector<Function *> addressed;
  for (const std::string &name : module.addressedFunctions)
    addressed.push_back(code.getFunction(name));
  SetVector<Function *> entries;
  for (Function &function : code)
    if (!function.isDeclaration() &&
        (module.findKernel(function.getName()) ||
         (linking == Linking::Relocatable && !function.isDiscardableIfUnused())))
      entries.insert(&function);
  if (linking == Linking::Relocatable)
    entries.insert_range(addressed);
  keepOnlyReachable(code, entries.getArrayRef(), addressed);
  stages.materialize();
  for (GlobalVariable &variable : make_early_inc_range(code.globals()))
    if (variable.getName().starts_with("llvm."))
      variable.eraseFromParent();

  for (Function &function : code) {
    function.removeDeadConstantUsers();
    if (!function.hasAddressTaken())
      continue;
    entries.insert(&function);
    const bool isDefinedElsewhere =
        function.getName().starts_with("__heddle_") ||
        (linking == Linking::Relocatable && !function.getName().starts_with("__cxa_"));
    if (function.isDeclaration() && !isDefinedElsewhere)
      defineAsTrap(function);
  }
  return entries.takeVector();
}

} // namespace

std::string compileToPtx(const Module &module, Linking linking, Host host) {
  Stages stages(module.code, {});
  llvm::Module &code = stages.code();
  const std::unique_ptr<TargetMachine> machine = makeMachine(code.getTargetTriple(), module);

  if (module.language == Module::Language::KernelForm)
    stages.materialize();
  const bool isOpenCl = hasFlatAddresses(code);
  if (isOpenCl) {
    dropUnreachableFunctions(code, module);
    settleIsChecked(code, false);
    nvptx::flattenAddresses(code);
    stages.check("flatten-addresses");
    nvptx::bindRanges(code, host);
    stages.check("bind-ranges");
  }

  // Linking the device library replaces the declarations of its functions.
  const auto entries = to_vector_of<WeakTrackingVH>(extractEntries(stages, module, linking));
  nvptx::fitConstantBank(code);
  translate(stages, module.language, linking);
  nvptx::leaveRelocations(code, module, host);
  if (host == Host::Heddle)
    nvptx::reachIndirectly(code, module);
  stages.run("use-hardware-maths", nvptx::useHardwareMaths);
  const auto roots = to_vector(map_range(entries, CastTo<Function>));
  settleRounding(stages, roots);
  if (isOpenCl)
    stages.run("translate-prints", nvptx::translatePrints);
  // The runtime's images are plain memory, and PTX has no instruction that takes OpenCL's samplers.
  if (host == Host::Heddle || isOpenCl) {
    stages.run("clean", [](Function &function) { optimizeForGpu(function, "instsimplify,adce"); });
    lowerImages(roots);
    stages.check("lower-images");
  }

  stages.run("lower-operations", nvptx::lowerOperations);
  stages.run("simplify", [](Function &function) { optimizeForGpu(function, simplifyThread); });
  stages.run("pin-allocations", nvptx::pinAllocations);
  stages.run("spell-atomics", nvptx::spellAtomics);
  nvptx::prepareSymbols(code, module, host);
  // LLVM's back end would crash on broken code, and take the program with it.
  stages.check("the pipeline", true);

  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    internalError("LLVM cannot emit PTX");
  passes.run(code);
  stages.check("emit");
  return std::string(text);
}

} // namespace heddle

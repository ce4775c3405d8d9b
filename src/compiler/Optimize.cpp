#include "compiler/Optimize.h"

#include "kernel/KernelForm.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral debuggerMark = "heddle.for.debugger";

/// Whether it steps through powers of two, as trees and butterflies do. Unrolled, their distances
/// are constants, and accesses have shapes.
bool halvesOrDoubles(const Loop &loop) {
  return any_of(loop.getHeader()->phis(), [&](const PHINode &counter) {
    if (!counter.getType()->isIntegerTy() ||
        none_of(counter.incoming_values(), [](const Value *one) { return isa<ConstantInt>(one); }))
      return false;
    return any_of(counter.uses(), [&](const Use &use) {
      const auto *step = cast<Instruction>(use.getUser());
      const bool scales = step->isShift() || step->getOpcode() == Instruction::SDiv;
      return scales && (use.getOperandNo() == 0 ? is_contained(counter.incoming_values(), step)
                                                : isa<ConstantInt>(step->getOperand(0)));
    });
  });
}

class GpuTarget final : public TargetTransformInfoImplCRTPBase<GpuTarget> {
public:
  explicit GpuTarget(const DataLayout &layout) : TargetTransformInfoImplCRTPBase(layout) {}

  bool hasBranchDivergence(const Function * /*function*/) const override { return true; }
  [[nodiscard]] unsigned getFlatAddressSpace() const override { return space::generic; }
  /// A table look-up would be a gather.
  [[nodiscard]] bool shouldBuildLookupTables() const override { return false; }

  unsigned getAssumedAddrSpace(const Value *value) const override {
    return isFromHost(value) ? space::global : ~0U;
  }

  /// Kernels count on unrolling to keep a small array in registers.
  void getUnrollingPreferences(Loop *loop, ScalarEvolution & /*evolution*/,
                               TTI::UnrollingPreferences &preferences,
                               OptimizationRemarkEmitter * /*remarks*/) const override {
    preferences.Threshold = 200;
    for (const BasicBlock *block : loop->blocks())
      for (const Instruction &instruction : *block)
        if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction);
            address && !loop->hasLoopInvariantOperands(address) &&
            isa<AllocaInst>(getUnderlyingObject(address)))
          preferences.Threshold = 800;
    if (halvesOrDoubles(*loop)) {
      preferences.Threshold = 2400;
      preferences.FullUnrollMaxCount = 64;
    }
    // A private array's shadow and tests go away with it.
    if (preferences.Threshold == 800 && loop->getHeader()->getModule()->getFunction("heddle.probe"))
      preferences.Threshold *= 4;
  }
};

/// Address spaces do not overlap, and nothing writes to the constant one.
class SpaceAliases : public AAResultBase {
public:
  static AliasResult alias(const MemoryLocation &first, const MemoryLocation &second,
                           AAQueryInfo & /*query*/, const Instruction * /*context*/) {
    unsigned ours = spaceOf(first);
    unsigned theirs = spaceOf(second);
    bool apart = ours != theirs && ours != space::generic && theirs != space::generic;
    return apart ? AliasResult::NoAlias : AliasResult::MayAlias;
  }

  static ModRefInfo getModRefInfoMask(const MemoryLocation &location, AAQueryInfo & /*query*/,
                                      bool /*ignoreLocals*/) {
    return spaceOf(location) == space::constant ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
  }

  static bool invalidate(Function & /*function*/, const PreservedAnalyses & /*preserved*/,
                         FunctionAnalysisManager::Invalidator & /*invalidator*/) {
    return false;
  }

private:
  static unsigned spaceOf(const MemoryLocation &location) {
    return location.Ptr->getType()->getPointerAddressSpace();
  }
};

struct SpaceAliasAnalysis : AnalysisInfoMixin<SpaceAliasAnalysis> {
  using Result = SpaceAliases;
  static Result run(Function & /*function*/, FunctionAnalysisManager & /*analyses*/) {
    return Result();
  }
  static inline AnalysisKey Key; // NOLINT(readability-identifier-naming): LLVM's name.
};

bool areMany(const LoopInfo &loops) {
  constexpr std::size_t few = 64;
  return loops.getTopLevelLoops().size() > few || loops.getLoopsInPreorder().size() > 2 * few;
}

void run(Function &function, StringRef passes, TargetIRAnalysis target) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;

  // With no C library in sight, no pass turns a loop or a formula into a call.
  TargetLibraryInfoImpl library(function.getParent()->getTargetTriple());
  library.disableAllFunctions();
  functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  functions.registerPass([&] { return std::move(target); });
  functions.registerPass([] { return SpaceAliasAnalysis(); });
  functions.registerPass([] {
    AAManager aliases;
    aliases.registerFunctionAnalysis<SpaceAliasAnalysis>();
    aliases.registerFunctionAnalysis<BasicAA>();
    aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
    aliases.registerFunctionAnalysis<TypeBasedAA>();
    return aliases;
  });

  // For each load that it hoists, LICM may walk back over all earlier loops, in quadratic time.
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, const Any &) {
    return pass != "LICMPass" || !areMany(functions.getResult<LoopAnalysis>(function));
  });
  const auto instrument = [&] { return PassInstrumentationAnalysis(&callbacks); };
  functions.registerPass(instrument);
  loops.registerPass(instrument);

  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  FunctionPassManager pipeline;
  if (llvm::Error error = builder.parsePassPipeline(pipeline, passes))
    internalError(toString(std::move(error)));
  pipeline.run(function, functions);
}

} // namespace

bool hasManyLoops(Function &function) { return areMany(LoopInfo(DominatorTree(function))); }

bool isFromHost(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  return load && isKernel(*load->getFunction()) &&
         isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
}

void markForDebugger(llvm::Module &code) { code.getOrInsertNamedMetadata(debuggerMark); }

bool isAsWritten(const Function &function) {
  return function.getSubprogram() && function.getParent()->getNamedMetadata(debuggerMark);
}

void optimizeForGpu(Function &function, StringRef passes) {
  if (!isAsWritten(function))
    transformForGpu(function, passes);
}

void transformForGpu(Function &function, StringRef passes) {
  run(function, passes, TargetIRAnalysis([](const Function &subject) {
        return TargetTransformInfo(std::make_unique<GpuTarget>(subject.getDataLayout()));
      }));
}

void optimizeForCpu(Function &function, StringRef passes, TargetMachine &machine) {
  run(function, passes, machine.getTargetIRAnalysis());
}

} // namespace heddle

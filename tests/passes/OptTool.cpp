// heddle-opt PASS[,PASS...] [--lanes N] [--isa I] [--block X,Y,Z] [--huge-grid] [--order N] FILE.ll
//
// Runs single passes on textual IR in the kernel form, verifies the code after each, and prints it
// for FileCheck. A list that ends in an analysis (print-...) prints only what that finds.
//
// The file needs no data layout, and no declarations of the kernel form's operations, overloaded
// ones aside. As in the compiler, each kernel is taken on its own, in a copy of the module without
// the other kernels.

#include "PrintAnalyses.h"

#include "compiler/Describe.h"
#include "compiler/Optimize.h"
#include "compiler/analysis/DecisiveValues.h"
#include "compiler/analysis/Registers.h"
#include "compiler/cpu/CallProbes.h"
#include "compiler/cpu/Lowering.h"
#include "compiler/cpu/routines/Routines.h"
#include "compiler/cpu/vector/Vectorize.h"
#include "compiler/debug/Debugging.h"
#include "compiler/nvptx/Lowering.h"
#include "compiler/probes/Counts.h"
#include "compiler/probes/Probes.h"
#include "compiler/probes/Shaders.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InterleavedRange.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

using namespace llvm;

namespace heddle {
namespace {

struct Options {
  std::vector<std::string> passes;
  unsigned lanes;
  KernelVariant variant;
};

constexpr probe::Selection allProbes{true, true, true, true};

constexpr std::array<StringLiteral, 5> sourceNames{"argument", "grid", "shared", "buffer", "large"};

/// From SOURCE.PLACE=VALUE. An integer has four bytes.
FixedValue parseFixedValue(StringRef text) {
  const auto [name, number] = text.split('=');
  const auto [sourceName, place] = name.split('.');
  const auto *source = find(sourceNames, sourceName);
  FixedValue value{{static_cast<LaunchValue::Source>(source - sourceNames.begin())}};
  if (source == sourceNames.end() || place.getAsInteger(10, value.which.place) ||
      number.getAsInteger(10, value.bits))
    userError("cannot fix '" + text.str() + "'");
  if (value.which.source == LaunchValue::Source::Buffer)
    value.which.bytes = sizeof(void *);
  return value;
}

void verify(const llvm::Module &code, const std::string &when) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(code, &stream))
    userError("the code is wrong " + when + ": " + problems);
}

void read(const std::string &path, llvm::Module &code) {
  code.setTargetTriple(Triple("nvptx64-nvidia-cuda"));
  code.setDataLayout(code.getTargetTriple().computeDataLayout());
  declareOperations(code);
  const auto text = MemoryBuffer::getFileOrSTDIN(path);
  if (!text)
    userError("cannot read '" + path + "': " + text.getError().message());
  SMDiagnostic problem;
  if (parseAssemblyInto(**text, &code, nullptr, problem))
    userError(path + ":" + std::to_string(problem.getLineNo()) + ": " + problem.getMessage().str());
  declareOperations(code);
  verify(code, "as written");
}

/// One kernel's way through the passes, or that of a module with no kernel.
class Compilation {
public:
  Compilation(const llvm::Module &source, StringRef kernelName, const Options &options)
      : options(options), machine(options.variant.isa), code(CloneModule(source)),
        kernelName(kernelName), current(code->getFunction(kernelName)) {
    for (Function *function : definedFunctions(*code))
      if (isKernel(*function) && function != current)
        function->eraseFromParent();
    module = describeModule(*code, source.getModuleIdentifier());
  }

  void run() {
    const auto table = passes();
    for (const std::string &name : options.passes) {
      const auto pass = table.find(name);
      if (pass == table.end())
        userError("there is no pass '" + name + "'");
      pass->second();
      verify(*code, "after '" + name + "'");
    }
    if (options.passes.back().starts_with("print-"))
      return;
    for (const Function *function : definedFunctions(*code))
      outs() << *function << '\n';
    for (const GlobalVariable &variable : code->globals())
      outs() << variable << '\n';
  }

private:
  using Pass = std::function<void()>;

  Function &kernel() {
    if (!current)
      userError("this pass needs a kernel");
    return *current;
  }

  template <typename... Arguments>
  Pass each(auto transform, const Arguments &...arguments) {
    return [this, transform, &arguments...] {
      for (Function *function : definedFunctions(*code))
        transform(*function, arguments...);
    };
  }

  Pass printer(void (*print)(Function &, const ShapeAnalysis &)) {
    return each([this, print](Function &function) {
      outs() << '@' << function.getName() << ":\n";
      print(function, ShapeAnalysis(function, options.lanes));
    });
  }

  void vectorizeKernel() {
    Remarks remarks;
    current = &vectorize(kernel(), options.lanes, machine, options.variant, remarks);
    for (const Remark &remark : remarks)
      outs() << "; remark on " << kernelName << ": " << remark.message << '\n';
  }

  void printDecisiveValues() {
    outs() << '@' << kernelName << ':';
    for (const LaunchValue value : findDecisiveValues(kernel()))
      outs() << ' ' << sourceNames[to_underlying(value.source)] << '.' << value.place;
    outs() << ";\n";
  }

  void countShader() {
    for (Function *function : definedFunctions(*code)) {
      if (!isProbed(*function))
        continue;
      probeRequests(*function, probes);
      probeInvocations(*function, probes);
    }
  }

  void printCharges() {
    constexpr std::array works{"site",     "instruction", "branch", "barrier", "exchange",
                               "fp16",     "fp32",        "fp64",   "special", "integer",
                               "division", "conversion",  "matrix"};
    outs() << '@' << kernelName << ": " << probes.localBytes << " local bytes\n";
    for (const probe::Charge &charge : probes.charges)
      outs() << "site " << charge.site << " of " << probes.sites[charge.site].bytes
             << " bytes: " << charge.amount << ' ' << works.at(to_underlying(charge.work)) << '\n';
  }

  std::map<std::string, Pass> passes() {
    return {
        {"extract-kernel", [this] { extractKernel(*code, module, kernel().getName()); }},
        {"unpack-arguments",
         [this] { current = &unpackArguments(kernel(), *module.findKernel(kernelName)); }},
        {"define-arithmetic", each(defineArithmetic)},
        {"report-assertions", each(reportAssertions)},
        {"link-device-library", [this] { linkDeviceLibrary(*code); }},
        {"instantiate-templates", [this] { instantiateTemplates(*code); }},
        {"inline", [this] { inlineCalls(&kernel()); }},
        {"recover-pointers", each(recoverPointers)},
        {"rotate-loops", each(rotateLoops)},
        {"drop-idle-clamps", each(dropIdleClamps)},
        {"fuse-products", each(fuseProducts)},
        {"specialize-shape", each(specializeShape, options.variant)},
        {"run-lanes-along-y", each(runLanesAlongY, options.variant)},
        {"specialize-arguments", each(specializeArguments, options.variant)},
        {"expand-memory-intrinsics", each(expandMemoryIntrinsics)},
        {"fold-space-tests", each(foldSpaceTests)},
        {"expand-half-conversions", each(expandHalfConversions, machine)},
        {"expand-phase-barriers", each(expandPhaseBarriers)},
        {"lower-named-barriers", [this] { lowerNamedBarriers(*code, options.variant); }},
        {"call-routines", each(callRoutines, machine)},
        {"restore-extensions", each(restoreExtensions)},
        {"scalarize-accesses", each(scalarizeAccesses)},
        {"canonicalize", each(canonicalizeControlFlow)},
        {"take-turns",
         [this] {
           if (!takeTurns(kernel()))
             outs() << "; " << kernelName << " cannot take turns\n";
         }},
        {"separate-exits", [this] { separateExits(kernel()); }},
        {"check-meetings", [this] { checkMeetings(kernel()); }},
        {"insert-polls", each([](Function &function) { insertPolls(function, false); })},
        {"insert-steps", each(insertSteps)},
        {"outline-scalar-loops",
         [this] {
           Remarks remarks;
           outlineScalarLoops(kernel(), options.lanes, choices, remarks);
         }},
        {"inline-scalar-loops", [this] { inlineScalarLoops(*code, machine); }},
        {"lay-out-private", each(layOutPrivateMemory, options.lanes)},
        {"unroll-row-walks", each(unrollRowWalks, options.lanes)},
        {"pack-fields", each(packFields, options.lanes)},
        {"guess-shapes", each(guessShapes)},
        {"clone-for-full-warps", [this] { cloneForFullWarps(kernel(), options.lanes); }},
        {"widen-indices", each(widenIndices, options.lanes)},
        {"vectorize", [this] { vectorizeKernel(); }},
        {"bind-runtime", [this] { current = &bindRuntime(kernel(), module, probes); }},
        {"interleave-warps", [this] { interleaveWarps(kernel(), options.lanes, choices); }},
        {"loop-over-warps",
         [this] {
           if (!loopOverWarps(kernel(), options.lanes, options.variant))
             outs() << "; " << kernelName << " stays a warp's code\n";
         }},
        {"bind-remainder", each(bindRemainder)},
        {"expand-gathers",
         each([this](Function &function) { expandGathers(function, machine, choices); })},
        {"separate-buffers", each(separateBuffers, options.variant)},
        {"find-deferrable-atomics", [this] { findDeferrableAtomics(kernel()); }},
        {"defer-atomics", [this] { deferAtomics(kernel()); }},
        {"skip-idle-atomics", [this] { skipIdleAtomics(*code); }},
        {"split-vectors", each(splitVectors, machine)},
        {"outline-pieces",
         each([](Function &function) { outlinePieces(function, {.whole = 20, .piece = 8}); })},
        {"bound-warp-loops", each(boundWarpLoops)},
        {"split-loops", each(splitLoops, machine)},
        {"stream-stores",
         [this] {
           if (mayStreamStores(kernel()))
             streamStores(kernel(), machine);
         }},
        {"prefetch-rows", [this] { prefetchRows(kernel(), options.lanes, options.variant); }},
        {"widen-masks", each(widenMasks, machine)},
        {"expand-high-products", each(expandHighProducts, machine)},
        {"use-range-instructions", each(useRangeInstructions, machine)},
        {"split-shuffles", each(splitShuffles, machine)},
        {"mark-source", [this] { markSource(*code, Module::Language::Cuda, allProbes); }},
        {"add-probes", [this] { probes = addProbes(*code, module, allProbes); }},
        {"hold-library-calls", [this] { holdLibraryCalls(*code); }},
        {"hold-shader", [this] { holdShader(*code); }},
        {"release-library-calls", [this] { releaseLibraryCalls(kernel()); }},
        {"trust-restrict", [this] { trustRestrict(kernel()); }},
        {"probe-work", [this] { probeWork(kernel(), probes); }},
        {"probe-requests", [this] { probeRequests(kernel(), probes); }},
        {"count-shader", [this] { countShader(); }},
        {"print-charges", [this] { printCharges(); }},
        {"fold-probe-tests", each(foldProbeTests)},
        {"call-probes", each(callProbes)},
        {"keep-as-written", [this] { current = &keepAsWritten(kernel()); }},
        {"place-ptx-in-source", each(placePtxInSource)},
        {"home-variables", each(homeVariables)},
        {"poll-cautiously", each(pollCautiously)},
        {"locate-variables", [this] { variables = locateVariables(*code, module); }},
        {"track-threads", [this] { current = &trackThreads(kernel()); }},
        {"separate-lines", each(separateLines)},
        {"describe-program", [this] { describeProgram(*code, variables); }},
        {"flatten-addresses", [this] { nvptx::flattenAddresses(*code); }},
        {"bind-ranges", [this] { nvptx::bindRanges(*code, Host::Heddle); }},
        {"bind-whole-ranges", [this] { nvptx::bindRanges(*code, Host::Any); }},
        {"translate-prints", each(nvptx::translatePrints)},
        {"fit-constant-bank", [this] { nvptx::fitConstantBank(*code); }},
        {"leave-relocations", [this] { nvptx::leaveRelocations(*code, module, Host::Heddle); }},
        {"refuse-relocations", [this] { nvptx::leaveRelocations(*code, module, Host::Any); }},
        {"reach-indirectly", [this] { nvptx::reachIndirectly(*code, module); }},
        {"use-hardware-maths", each(nvptx::useHardwareMaths)},
        {"lower-operations", each(nvptx::lowerOperations)},
        {"pin-allocations", each(nvptx::pinAllocations)},
        {"spell-atomics", each(nvptx::spellAtomics)},
        {"prepare-symbols", [this] { nvptx::prepareSymbols(*code, module, Host::Heddle); }},
        {"prepare-plain-symbols", [this] { nvptx::prepareSymbols(*code, module, Host::Any); }},
        {"print-module", [this] { outs() << *code; }},
        {"simplify", each([](Function &function) { optimizeForGpu(function, simplifyThread); })},
        // Folds constants and drops what is unused, so that a test sees only what counts.
        {"fold", each([](Function &function) {
           optimizeForGpu(function, "instsimplify,sccp,adce,simplifycfg,instsimplify,adce");
         })},
        {"print-shapes", printer(printShapes)},
        {"print-schedule", printer(printSchedule)},
        {"print-polling", printer(printPollingLoops)},
        {"print-lockstep", printer(printLockstepHazard)},
        {"print-access-groups", printer(printAccessGroups)},
        {"print-assembly",
         [this] {
           machine.adopt(*code);
           outs() << emitCode(*code, machine, CodeGenFileType::AssemblyFile);
         }},
        {"print-registers", each([](Function &function) {
           outs() << '@' << function.getName() << ": " << estimateRegisters(function) << '\n';
         })},
        {"print-decisive", [this] { printDecisiveValues(); }},
        {"print-lanes",
         [this] {
           const std::vector<unsigned> widths = rankLanes(kernel(), machine, options.variant);
           outs() << '@' << kernelName << ": " << interleaved(widths, " or ") << " lanes\n";
         }},
        {"choose-axis",
         [this] {
           Choices own = choices;
           const bool isAlongY = choosesLanesAlongY(kernel(), options.variant, own);
           outs() << '@' << kernelName << ": along " << (isAlongY ? 'y' : 'x')
                  << (own.alternatives().empty() ? "\n" : ", raced\n");
         }},
    };
  }

  const Options &options;
  Machine machine;
  Choices choices{options.variant.strategy};
  std::unique_ptr<llvm::Module> code;
  std::string kernelName;
  ProbeTable probes{options.variant.probes};
  Function *current;
  Module module;
  std::vector<LocatedVariable> variables;
};

void runFile(const std::string &path, const Options &options) {
  LLVMContext context;
  llvm::Module source(path, context);
  read(path, source);
  if (none_of(source, isKernel))
    Compilation(source, "", options).run();
  for (const Function &function : source)
    if (isKernel(function))
      Compilation(source, function.getName(), options).run();
}

} // namespace
} // namespace heddle

int main(int argc, char **argv) {
  using heddle::Isa;
  cl::opt<std::string> passes(cl::Positional, cl::Required, cl::desc("PASS[,PASS...]"));
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.ll"));
  cl::opt<unsigned> lanes("lanes", cl::init(heddle::abi::warpSize));
  // The host's own is no choice, so that no test can depend on it.
  cl::opt<Isa> isa("isa", cl::init(Isa::Avx2),
                   cl::values(clEnumValN(Isa::Avx512, "avx512", ""),
                              clEnumValN(Isa::Avx2, "avx2", ""),
                              clEnumValN(Isa::Sse4, "sse4", "")));
  cl::list<unsigned> block("block", cl::CommaSeparated, cl::desc("X,Y,Z; 0 is any extent"));
  cl::opt<bool> hugeGrid("huge-grid");
  cl::opt<bool> partOfRange("part-of-range");
  cl::opt<unsigned> order("order", cl::desc("The flags of Departure"));
  cl::opt<unsigned> countedWord("counted-word", cl::desc("The bytes of a bank"));
  cl::list<std::string> fixed("fix", cl::CommaSeparated, cl::desc("SOURCE.PLACE=VALUE,..."));
  cl::ParseCommandLineOptions(argc, argv);

  try {
    heddle::Options options{{}, lanes, {.isa = isa, .hugeGrid = hugeGrid}};
    options.variant.partOfRange = partOfRange;
    options.variant.probes.countedWordBytes = countedWord;
    options.variant.strategy.order = order;
    for (const StringRef pass : split(passes, ','))
      options.passes.push_back(pass.str());
    for (auto [extent, given] : zip(options.variant.blockSize, block))
      extent = given;
    for (const std::string &value : fixed)
      options.variant.fixed.push_back(heddle::parseFixedValue(value));
    heddle::runFile(path, options);
  } catch (const std::exception &error) {
    errs() << error.what() << '\n';
    return 1;
  }
}

#include "compiler/cpu/Machine.h"

#include "support/Error.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

using namespace llvm;

namespace heddle {
namespace {

struct Level {
  Isa isa;
  StringLiteral name;
  StringLiteral cpu;
  StringLiteral feature; ///< One that only a CPU of this level has.
  unsigned vectorBytes;
};

constexpr std::array levels{
    Level{Isa::Avx512, "AVX-512", "x86-64-v4", "avx512bw", 64},
    Level{Isa::Avx2, "AVX2", "x86-64-v3", "avx2", 32},
    Level{Isa::Sse4, "SSE4", "x86-64-v2", "sse4.2", 16},
    Level{Isa::Native, "128-bit vectors", "", "", 16},
};

const Level &levelOf(Isa isa) {
  return *find_if(levels, [&](auto &row) { return row.isa == isa; });
}

/// In a virtual machine, each cpuid traps.
StringRef hostName() {
  static const StringRef name = sys::getHostCPUName();
  return name;
}

const Target &hostTarget(const Triple &triple) {
  static const bool failed = InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  std::string problem;
  const Target *target = failed ? nullptr : TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    internalError("LLVM has no back end for this machine: " + problem);
  return *target;
}

} // namespace

Machine::Machine(Isa isa) : level(isa) {
  StringRef cpu = levelOf(isa).cpu;
  SubtargetFeatures features;
  if (isa == Isa::Native) {
    cpu = hostName();
    const StringMap<bool> host = sys::getHostCPUFeatures();
    for (const auto &feature : host)
      features.AddFeature(feature.getKey(), feature.getValue());
    level = find_if(levels, [&](const Level &row) {
              return row.feature.empty() || host.lookup(row.feature);
            })->isa;
  }

  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  options.TrapUnreachable = true;
  const Triple triple(sys::getProcessTriple());
  targetMachine.reset(hostTarget(triple).createTargetMachine(triple, cpu, features.getString(),
                                                             options, Reloc::PIC_));
}

StringRef Machine::name() const { return levelOf(level).name; }
unsigned Machine::vectorBytes() const { return levelOf(level).vectorBytes; }

/// AMD's CPUs run gathers and scatters from microcode. Where one misses the cache, it takes ten
/// times as long as scalar accesses.
bool Machine::hasFastGather(unsigned elementBytes, bool isCached) const {
  const StringRef cpu = hostName();
  return hasGather(elementBytes) && (!cpu.starts_with("znver") || (isCached && cpu != "znver4"));
}

bool Machine::convertsHalves() const {
  return !targetMachine->getTargetTriple().isX86() ||
         targetMachine->getMCSubtargetInfo()->checkFeatures("+f16c");
}

void Machine::adopt(llvm::Module &code) const {
  code.setTargetTriple(targetMachine->getTargetTriple());
  code.setDataLayout(targetMachine->createDataLayout());
  for (Function &function : code) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("tune-cpu", hostName());
    function.addFnAttr("prefer-vector-width", utostr(vectorBytes() * 8));
    // A frame larger than the stack's guard must not step over it.
    function.addFnAttr("probe-stack", "inline-asm");
    function.setUWTableKind(UWTableKind::Sync);
  }
}

} // namespace heddle

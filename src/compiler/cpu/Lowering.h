// The passes that take the kernel form, or a warp's vector code, to code that the runtime can call.
// Each has a file of its name, which opens with what it does. Pipeline.cpp gives their order.

#pragma once

#include "compiler/cpu/Choices.h"
#include "compiler/cpu/Machine.h"
#include "module/KernelAbi.h"
#include "module/KernelVariant.h"
#include "module/Module.h"

namespace heddle {

class ProbeTable;

// LowerImages.cpp
/// Lowers the operations in all of the kernel's module, and inlines what takes their place.
void lowerImages(llvm::Function &kernel);

// InsertServices.cpp
void reportAssertions(llvm::Function &function);
/// Returns whether the function now has any. The function's loops must be in simplified form.
bool insertPolls(llvm::Function &function, bool inLockFreeLoops);
void insertSteps(llvm::Function &function);

// TakeTurns.cpp
/// The kernel must be canonical, and stays so. Returns false, and changes nothing, if it cannot.
bool takeTurns(llvm::Function &kernel);

// SeparateExits.cpp
/// The kernel must be canonical, and stays so.
void separateExits(llvm::Function &kernel);

// ExpandHalfConversions.cpp and ExpandPhaseBarriers.cpp. They go before any optimisation.
void expandHalfConversions(llvm::Function &function, const Machine &machine);
void expandPhaseBarriers(llvm::Function &function);

// LowerNamedBarriers.cpp
/// Returns whether the runtime keeps them, for which warps need fibers.
bool lowerNamedBarriers(llvm::Module &code, const KernelVariant &variant);

// CheckMeetings.cpp
/// The kernel must be canonical, and stays so.
void checkMeetings(llvm::Function &kernel);

// BindRuntime.cpp
/// Returns the new kernel. It and every other function take a BlockContext and a thread's index
/// first. Only barriers are left of the kernel form.
llvm::Function &bindRuntime(llvm::Function &kernel, const Module &module, ProbeTable &probes);
/// Binds what loopOverWarps has added, and the barriers that it has not removed.
void bindRemainder(llvm::Function &function);

// DeferAtomics.cpp
/// Marks them, in a thread's code whose buffers have been separated. The kernel must not poll.
void findDeferrableAtomics(llvm::Function &kernel);
[[nodiscard]] bool isDeferred(const llvm::Instruction &atomic);
/// For a kernel that is bound to the runtime.
void deferAtomics(llvm::Function &kernel);

// SkipIdleAtomics.cpp
void skipIdleAtomics(llvm::Module &code);

// InterleaveWarps.cpp
/// Returns whether the kernel now has yields, which only loopOverWarps understands.
bool interleaveWarps(llvm::Function &kernel, unsigned lanes, Choices &choices);
/// A yield is a barrier that waits for no other warp.
[[nodiscard]] bool isYield(const llvm::Instruction &barrier);

// LoopOverWarps.cpp
/// Makes the kernel run a whole block. Returns false, with its meaning unchanged, where that would
/// copy too much code.
bool loopOverWarps(llvm::Function &kernel, unsigned lanes, const KernelVariant &variant);

// ExpandGathers.cpp and SplitVectors.cpp, in that order.
void expandGathers(llvm::Function &function, const Machine &machine, Choices &choices);
void splitVectors(llvm::Function &function, const Machine &machine);

// SplitLoops.cpp. Vectors must be split into registers.
void splitLoops(llvm::Function &function, const Machine &machine);

// BoundWarpLoops.cpp
void boundWarpLoops(llvm::Function &kernel);

// StreamStores.cpp
/// Whether streamStores may run later, and might find anything. For a thread's code.
[[nodiscard]] bool mayStreamStores(llvm::Function &kernel);
void streamStores(llvm::Function &kernel, const Machine &machine);

// PrefetchRows.cpp
void prefetchRows(llvm::Function &kernel, unsigned lanes, const KernelVariant &variant);

// WidenMasks.cpp and SplitShuffles.cpp. LLVM's optimiser would undo them.
void widenMasks(llvm::Function &function, const Machine &machine);
void splitShuffles(llvm::Function &function, const Machine &machine);

// ExpandHighProducts.cpp and UseRangeInstructions.cpp. Vectors must be split into registers.
void expandHighProducts(llvm::Function &function, const Machine &machine);
void useRangeInstructions(llvm::Function &function, const Machine &machine);

// OutlinePieces.cpp
/// In instructions, of which an access counts as several.
struct PieceSizes {
  unsigned whole = 10000; ///< Functions and loops up to this size are not cut.
  unsigned piece = 2500;
};
[[nodiscard]] bool isVeryLong(const llvm::Function &function, const PieceSizes &sizes = {});
void outlinePieces(llvm::Function &function, const PieceSizes &sizes = {});

// Emit.cpp
/// What an abi::KernelImage says that cannot be read from the code.
struct ImageFacts {
  abi::Unit unit = abi::Unit::Thread;
  bool polls = false;
  bool enqueues = false;
  bool provisional = false;
  std::string explanation;
  std::vector<Strategy> alternatives;
  std::vector<LaunchValue> decisive;
};
/// Adds the abi::KernelImage.
void exportImage(llvm::Function &kernel, const ImageFacts &facts, const ProbeTable &probes);
[[nodiscard]] std::string emitCode(llvm::Module &code, const Machine &machine,
                                   llvm::CodeGenFileType type);

// SharedObject.cpp
[[nodiscard]] std::string linkSharedObject(llvm::StringRef object);

} // namespace heddle

// Turns the functions of one thread into functions of one warp, whose lanes are SIMD lanes.

#pragma once

#include "compiler/Remark.h"
#include "compiler/cpu/Choices.h"
#include "compiler/cpu/Machine.h"
#include "module/KernelVariant.h"
#include "module/Module.h"

namespace heddle {

/// How many threads the vector code for this kernel could run at once, the likely best first.
/// Unless the kernel can tell, that need not be a warp's 32. Its functions must be canonical.
/// Widths beyond the likely best may each cost an analysis.
[[nodiscard]] std::vector<unsigned> rankLanes(llvm::Function &kernel, const Machine &machine,
                                              const KernelVariant &variant, bool wantsWider = true);

// These prepare a thread's code. It must be canonical, and stays so.

void unrollRowWalks(llvm::Function &kernel, unsigned lanes);
void packFields(llvm::Function &function, unsigned lanes);
void guessShapes(llvm::Function &function);
void cloneForFullWarps(llvm::Function &kernel, unsigned lanes);
/// Whether cloneForFullWarps has left the access to the warps that lack some lanes.
[[nodiscard]] bool isForPartialWarps(const llvm::Instruction &access);
void outlineScalarLoops(llvm::Function &kernel, unsigned lanes, Choices &choices, Remarks &remarks);
/// Whether outlineScalarLoops made the function, or it only computes and is marked as cold.
[[nodiscard]] bool isScalar(const llvm::Function &function);
/// Puts those functions back, once the code round them is a warp's.
void inlineScalarLoops(llvm::Module &code);

/// Replaces every function of the kernel's module but the scalar ones, and returns the new kernel.
/// Afterwards Operation::ThreadIndex is the index of the warp's first thread. The functions must be
/// canonical, and their private memory laid out for `lanes`.
llvm::Function &vectorize(llvm::Function &kernel, unsigned lanes, const Machine &machine,
                          const KernelVariant &variant, Remarks &remarks);

} // namespace heddle

// Turns the functions of one thread into functions of one warp, whose lanes are SIMD lanes.

#pragma once

#include "compiler/Remark.h"
#include "compiler/cpu/Machine.h"
#include "module/KernelVariant.h"
#include "module/Module.h"

namespace heddle {

/// How many threads the vector code for this kernel runs at once. Unless the kernel can tell, that
/// need not be a warp's 32. Its functions must be canonical.
[[nodiscard]] unsigned chooseLanes(llvm::Function &kernel, const Machine &machine,
                                   const KernelVariant &variant);

/// The kernel must be canonical, and stays so.
void outlineScalarLoops(llvm::Function &kernel, unsigned lanes, Remarks &remarks);
/// Whether outlineScalarLoops made the function.
[[nodiscard]] bool isScalar(const llvm::Function &function);

/// Replaces every function of the kernel's module but the scalar ones, and returns the new kernel.
/// Afterwards Operation::ThreadIndex is the index of the warp's first thread. The functions must be
/// canonical, and their private memory laid out for `lanes`.
llvm::Function &vectorize(llvm::Function &kernel, unsigned lanes, const Machine &machine,
                          const KernelVariant &variant, Remarks &remarks);

} // namespace heddle

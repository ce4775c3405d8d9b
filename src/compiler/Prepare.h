// The first steps of every compilation, which do not depend on the back end.

#pragma once

#include "compiler/Stages.h"
#include "compiler/transform/Transforms.h"

namespace heddle {

/// Turns all the code into the kernel form and links the device library. Throws Error for code
/// that is wrong or unsupported.
void translate(Stages &stages, Module::Language language, Linking linking = Linking::Whole);

/// Inlines all that it can into `roots`, drops what they do not reach, and fuses products.
void settleRounding(Stages &stages, llvm::ArrayRef<llvm::Function *> roots);

/// Keeps the user's functions as they now are. Returns the function that takes the kernel's place.
llvm::Function &prepareForDebugger(Stages &stages, llvm::Function &kernel);

/// Cuts the code down to one kernel in the kernel form, inlined, and with its rounding settled.
llvm::Function &prepareKernel(Stages &stages, const Module &module, std::string_view kernelName,
                              const KernelVariant &variant = {});

} // namespace heddle

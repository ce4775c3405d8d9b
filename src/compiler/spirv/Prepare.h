// Makes clang's code for spir64 into what the Writer takes.

#pragma once

#include <llvm/IR/Module.h>

namespace heddle::spirv::out {

/// Afterwards every function with a kernel's calling convention is an entry point.
void prepare(llvm::Module &code);

/// Removes the kernels of the source but one, and what only they needed.
void keepKernel(llvm::Module &code, llvm::StringRef name);

} // namespace heddle::spirv::out

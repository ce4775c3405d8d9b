// SPIR: LLVM's bitcode for the target spir64, from clang or in the versions 1.2 and 2.0.

#pragma once

#include "frontend/opencl/Translation.h"

#include <llvm/ADT/StringSet.h>

namespace heddle::opencl {

/// Checks bitcode from outside, which may be damaged, and returns it in today's encoding.
[[nodiscard]] std::string importSpir(std::string_view bitcode);

/// Reads what ClangOutput.cpp or importSpir wrote, both of which verify it.
[[nodiscard]] std::unique_ptr<llvm::Module> readSpir(std::string_view bitcode,
                                                     llvm::LLVMContext &context);

/// A function that is `definedElsewhere` is the program's own, even with a built-in one's name.
[[nodiscard]] Translation translateSpir(std::unique_ptr<llvm::Module> code,
                                        const llvm::StringSet<> &definedElsewhere);

// The steps of translateSpir.

/// What the metadata says of the kernels that a program can name.
[[nodiscard]] std::vector<Kernel> describeKernels(const llvm::Module &code);
/// Gives the module the kernel form's address spaces, handles and calling convention.
void adoptTypes(llvm::Module &code);
void lowerSpirBlocks(llvm::Module &code);
void lowerBuiltinCalls(llvm::Module &code, const llvm::StringSet<> &definedElsewhere);

namespace spir {
inline constexpr unsigned globalSpace = 1;
inline constexpr unsigned constantSpace = 2;
inline constexpr unsigned localSpace = 3;
inline constexpr unsigned genericSpace = 4;
} // namespace spir

} // namespace heddle::opencl

// Reads the symbols of OpenCL's built-in functions, which are a small part of Itanium's mangling.

#pragma once

#include "frontend/opencl/Builtins.h"

namespace heddle::opencl {

/// What a symbol tells of a parameter's type.
struct MangledType {
  llvm::Type *type = nullptr; ///< Null for void and for a type that is only a name.
  llvm::Type *pointee = nullptr;
  bool isSigned = false;
  bool isHandle = false;
  bool isSampler = false;
  std::optional<ImageType> image{};
};

struct MangledFunction {
  std::string name;
  llvm::SmallVector<MangledType, 4> parameters;
};

/// None for a symbol that no built-in function could have.
[[nodiscard]] std::optional<MangledFunction> demangleBuiltin(llvm::StringRef symbol,
                                                             llvm::LLVMContext &context);

/// For a name as in OpenCL C, such as "image2d_array_t", or in a symbol after its "ocl_".
[[nodiscard]] std::optional<ImageType> imageTypeNamed(llvm::StringRef name);

} // namespace heddle::opencl

// Any symbol is read as a built-in function's, with a name that it holds, or is none.

#include "frontend/opencl/Mangling.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  static llvm::LLVMContext context;
  const std::string symbol = std::string("_Z").append(data, size);
  const auto function = heddle::opencl::demangleBuiltin(symbol, context);
  if (function && symbol.find(function->name) == std::string::npos)
    std::abort();
  return 0;
}

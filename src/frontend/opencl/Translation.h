// One unit of an OpenCL program in the kernel form, before it is linked. Units from OpenCL C, SPIR
// and SPIR-V link with each other, so they agree on these things:
//
//   - Private and generic pointers are generic, local ones shared; global and constant stay so.
//   - Images, samplers, pipes, queues, events and reservations are handles of the type i64.
//   - A structure that is passed by value is a `byval` pointer, and one that is returned `sret`.
//   - No call of a built-in function is left: emitBuiltin has made its code.
//   - A kernel is still an ordinary function of its name and parameters. Linking gives it an entry.

#pragma once

#include "module/OpenClProgram.h"

#include <llvm/IR/Module.h>

namespace heddle::opencl {

struct Translation {
  std::unique_ptr<llvm::Module> code;
  std::vector<Kernel> kernels;
};

} // namespace heddle::opencl

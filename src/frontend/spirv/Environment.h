// What SPIR-V leaves to the API that runs it.

#pragma once

#include "frontend/spirv/Type.h"

namespace heddle::spirv {

struct Step;

class Environment {
public:
  virtual ~Environment() = default;

  /// Refuses capabilities, extensions and models that the environment lacks.
  virtual void admit(const Binary &binary) const = 0;
  [[nodiscard]] virtual unsigned addressSpaceOf(spv::StorageClass storage,
                                                const Instruction &user) const = 0;
  /// The value of a built-in variable.
  virtual llvm::Value *readBuiltIn(Step &step, spv::BuiltIn builtIn, const Type &type) const = 0;
  /// Translates an OpExtInst. Its result is null for void.
  virtual llvm::Value *callExtended(Step &step, llvm::StringRef set) const = 0;
};

} // namespace heddle::spirv

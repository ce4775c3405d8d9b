// The CPU that a kernel is compiled for.

#pragma once

#include "support/Target.h"

#include <llvm/Target/TargetMachine.h>

#include <memory>

namespace heddle {

class Machine {
public:
  /// This host, held to `isa`.
  explicit Machine(Isa isa);

  [[nodiscard]] llvm::TargetMachine &target() const { return *targetMachine; }
  [[nodiscard]] llvm::StringRef name() const;
  [[nodiscard]] unsigned vectorBytes() const;
  [[nodiscard]] unsigned vectorRegisters() const { return hasMaskRegisters() ? 32 : 16; }
  /// Whether any access can be masked at no cost.
  [[nodiscard]] bool hasMaskRegisters() const { return level == Isa::Avx512; }
  [[nodiscard]] bool hasMaskedAccess(unsigned elementBytes) const {
    return hasMaskRegisters() || (level == Isa::Avx2 && elementBytes >= 4);
  }

  [[nodiscard]] bool hasGather(unsigned elementBytes) const {
    return hasMaskRegisters() && elementBytes >= 4;
  }
  [[nodiscard]] bool hasFastGather(unsigned elementBytes, bool isCached) const;
  /// Whether it has instructions that convert between f16 and f32.
  [[nodiscard]] bool convertsHalves() const;

  /// Makes the module and its functions this machine's.
  void adopt(llvm::Module &code) const;

private:
  Isa level; ///< Native stands for any other CPU with 128-bit vectors.
  std::unique_ptr<llvm::TargetMachine> targetMachine;
};

} // namespace heddle

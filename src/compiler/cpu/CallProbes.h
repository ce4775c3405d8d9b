// Calls a tool's handlers (module/Probes.h), in the same way from both engines.

#pragma once

#include "compiler/cpu/vector/LaneBuilder.h"

namespace heddle {

/// For one function, whose probes share the memory for their operands.
class ProbeCaller {
public:
  /// Each is null where it differs between lanes in another way.
  struct Place {
    llvm::Value *view = nullptr;
    llvm::Value *offset = nullptr; ///< Lane 0's.
    std::int32_t stride = 0;
  };

  explicit ProbeCaller(LaneBuilder &builder) : builder(builder) {}

  /// Returns the warp's result.
  llvm::Value *call(const llvm::CallInst &probe, llvm::Value *mask, const Place &place,
                    llvm::function_ref<llvm::Value *(llvm::Value *)> vectorOf);
  /// The lanes' results of the last call. Those of inactive lanes mean nothing.
  Parts results();

private:
  llvm::Value *column(std::size_t offset);
  void write(std::size_t offset, llvm::Value *vector);
  llvm::Value *read(std::size_t offset);

  LaneBuilder &builder;
  llvm::Value *memory = nullptr;
};

[[nodiscard]] bool isProbe(const llvm::Instruction &instruction);

/// For the reference engine: replaces the function's probes and their tests.
void callProbes(llvm::Function &function);

} // namespace heddle

// Loads and stores a few neighbouring elements at each lane's own address, such as a float4 or the
// next steps along a row. Each lane makes one access of up to 16 bytes, and permutes transpose
// them.

#pragma once

#include "compiler/cpu/vector/LaneScalars.h"

namespace heddle {

inline constexpr unsigned maxRunBytes = 16;

/// Returns a vector for each of `count` elements of `type`, which has four or eight bytes.
Parts gatherRuns(LaneBuilder &builder, const LaneScalars &addressOf, llvm::Type *type,
                 unsigned count, llvm::Align alignment);
void scatterRuns(LaneBuilder &builder, const LaneScalars &addressOf,
                 llvm::ArrayRef<llvm::Value *> fields, llvm::Align alignment);

} // namespace heddle

// Takes a vector apart into a scalar for each lane, for accesses that the lanes make one by one. An
// inactive lane gets the last active one's value, so it only repeats that lane's access.

#pragma once

#include "compiler/cpu/vector/LaneBuilder.h"

#include <functional>

namespace heddle {

/// Builds one lane's value where the builder then is.
using LaneScalars = std::function<llvm::Value *(unsigned lane)>;

/// `mask` must have a lane.
[[nodiscard]] LaneScalars scalarsOf(LaneBuilder &builder, llvm::Value *vector, llvm::Value *mask);
/// The same for pointers. It leaves to each lane the arithmetic that an x86 address includes.
[[nodiscard]] LaneScalars addressesOf(LaneBuilder &builder, llvm::Value *vector, llvm::Value *mask);

/// The vector, with the last active lane's value in the inactive ones.
[[nodiscard]] llvm::Value *fillInactive(LaneBuilder &builder, llvm::Value *vector,
                                        llvm::Value *mask);

llvm::Value *gatherScalars(LaneBuilder &builder, const LaneScalars &addressOf, llvm::Type *type,
                           llvm::Align alignment);
void scatterScalars(LaneBuilder &builder, const LaneScalars &addressOf, const LaneScalars &valueOf,
                    llvm::Align alignment);

} // namespace heddle

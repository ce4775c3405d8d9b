// LLVM's analysis of how values change from turn to turn of a loop, with all that it rests on.

#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace heddle {

struct Evolution {
  explicit Evolution(llvm::Function &function)
      : dominators(function), loops(dominators), functions(function.getParent()->getTargetTriple()),
        library(functions), assumptions(function),
        scalars(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl functions;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution scalars;
};

} // namespace heddle

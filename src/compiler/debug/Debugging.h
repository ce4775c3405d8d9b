// The passes that make a kernel fit for a debugger. The user's functions stay as they were written:
// see isAsWritten in Optimize.h. Each pass has a file that opens with what it does.

#pragma once

#include "module/Module.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace heddle {

/// The thread-local pointer to the abi::DebugThread that runs.
inline constexpr llvm::StringLiteral runningThreadSymbol = "__heddle_thread";
/// The coordinates of the block, and of the thread, at whose start the debugger wants to stop.
inline constexpr llvm::StringLiteral wantedThreadSymbol = "__heddle_wanted";
/// The address of the function that the user wrote as the kernel.
inline constexpr llvm::StringLiteral kernelAddressSymbol = "__heddle_kernel";
/// A function that fills an array for abi::DebugThread::sharedVariables.
inline constexpr llvm::StringLiteral sharedVariablesSymbol = "heddle.shared.variables";

// KeepAsWritten.cpp
/// Returns the function that takes the kernel's place.
llvm::Function &keepAsWritten(llvm::Function &kernel);

// HomeVariables.cpp and PlacePtxInSource.cpp. They go just after it.
void homeVariables(llvm::Function &function);
void placePtxInSource(llvm::Function &function);

// PollCautiously.cpp
/// Stands for insertPolls.
bool pollCautiously(llvm::Function &function);

// LocateVariables.cpp
struct LocatedVariable {
  std::string symbol;
  llvm::Type *type;
  llvm::DIGlobalVariable *source; ///< Null if the front end has not described it.
  bool isShared;
  bool isDynamic; ///< Of a shared array whose length the launch gives.
  unsigned index; ///< Among the shared variables, or in Module::variables.
};
/// Goes just before bindRuntime, which erases the variables.
[[nodiscard]] std::vector<LocatedVariable> locateVariables(llvm::Module &code,
                                                           const Module &module);

// TrackThreads.cpp
/// For a kernel that is wholly bound to the runtime. Returns the function that takes its place.
llvm::Function &trackThreads(llvm::Function &kernel);

// SeparateLines.cpp
void separateLines(llvm::Function &function);

// DescribeProgram.cpp
/// Goes after trackThreads.
void describeProgram(llvm::Module &code, llvm::ArrayRef<LocatedVariable> variables);

// ExportSources.cpp
/// Returns an array of the names and texts, each ended by a NUL.
llvm::GlobalVariable &exportSources(llvm::Module &code);

} // namespace heddle

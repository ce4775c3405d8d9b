// Runs LLVM's own passes, with what Heddle knows about kernels.

#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
class TargetMachine;
class Value;
} // namespace llvm

namespace heddle {

/// What a GPU's compiler does to one thread's code.
inline constexpr llvm::StringLiteral simplifyThread =
    "sroa,early-cse,instcombine<no-verify-fixpoint>,infer-address-spaces,simplifycfg,"
    "correlated-propagation,loop-mssa(loop-rotate,licm),simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop(loop-deletion,loop-unroll-full),sroa,"
    "infer-address-spaces,gvn<no-pre;no-load-pre>,sccp,instcombine<no-verify-fixpoint>,"
    "simplifycfg,dse,loop-mssa(licm),adce";

/// `passes` is a function pipeline in the syntax of `opt -passes`. The target is a GPU whose
/// branches diverge, so no pass moves or copies a barrier or a warp operation.
void transformForGpu(llvm::Function &function, llvm::StringRef passes);
/// The same for passes that code can do without. They leave out a function that isAsWritten.
void optimizeForGpu(llvm::Function &function, llvm::StringRef passes);

/// From now on, its functions that have debug information are for a debugger to show.
void markForDebugger(llvm::Module &code);
/// Whether it is such a function, which must keep its frame, its variables and its lines' order.
[[nodiscard]] bool isAsWritten(const llvm::Function &function);

/// The same, for code in which threads are already lanes, loops or fibers.
void optimizeForCpu(llvm::Function &function, llvm::StringRef passes, llvm::TargetMachine &machine);

/// Whether it has so many loops that LLVM's passes over them would take most of the time.
[[nodiscard]] bool hasManyLoops(llvm::Function &function);

/// Whether it is a load of a kernel's argument. The host can pass only global pointers.
[[nodiscard]] bool isFromHost(const llvm::Value *value);

} // namespace heddle

// The passes that turn the kernel form into what LLVM's NVPTX target takes. Pipeline.cpp gives
// their order.

#pragma once

#include "compiler/nvptx/Pipeline.h"
#include "kernel/KernelForm.h"
#include "module/Module.h"

namespace heddle::nvptx {

// These three are for OpenCL's code.
void flattenAddresses(llvm::Module &code);
void bindRanges(llvm::Module &code, Host host);
void translatePrints(llvm::Function &function);

void fitConstantBank(llvm::Module &code);
void leaveRelocations(llvm::Module &code, const Module &module, Host host);
void reachIndirectly(llvm::Module &code, const Module &module);
/// Replaces calls of the device library for which a GPU has an instruction.
void useHardwareMaths(llvm::Function &function);
void lowerOperations(llvm::Function &function);
/// These two go after any optimisation.
void pinAllocations(llvm::Function &function);
void spellAtomics(llvm::Function &function);
/// Says what PTX can say of the module's variables and lines, and drops what it cannot.
void prepareSymbols(llvm::Module &code, const Module &module, Host host);
/// Has the code take a texture's or a surface's handle where it took the variable's address.
void takeHandles(llvm::GlobalVariable &variable);

/// Writes `text` as inline PTX before `call`, with the effects that its callee declares, and
/// returns the result. $0 is a result of type `result`, and $1, $2, ... are `operands`. A short
/// vector becomes a list in braces, a constant integer a literal, and a pointer a 64-bit register
/// that holds the address in its space.
llvm::Value *writePtx(llvm::CallInst &call, const llvm::Twine &text, llvm::Type *result,
                      llvm::ArrayRef<llvm::Value *> operands);
/// The same, with the call's own result and operands.
llvm::Value *writePtx(llvm::CallInst &call, const llvm::Twine &text);

#define COMPOSE(operation, function) llvm::Value *function(llvm::CallInst &call);
#include "compiler/nvptx/Spellings.def"

} // namespace heddle::nvptx

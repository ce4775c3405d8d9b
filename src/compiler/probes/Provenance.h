// Follows a pointer back to the object that it came from, and computes its offset there beside it.

#pragma once

#include "compiler/probes/ProbeTable.h"
#include "module/Module.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ValueHandle.h>

namespace heddle {

/// Where an access goes.
struct Target {
  std::uint32_t root = 0; ///< 0 unless there is one that it always goes to.
  /// A private object or a literal, which has no view.
  llvm::Value *object = nullptr;
  llvm::WeakTrackingVH view;
  llvm::WeakTrackingVH offset;
};

class Provenance {
public:
  /// The function must have no constant expressions on variables.
  Provenance(llvm::Function &function, const Module &module, ProbeTable &table)
      : function(function), module(module), table(table) {}

  /// It adds instructions, but no blocks.
  Target targetOf(llvm::Instruction &access, llvm::Value *pointer);
  /// Those that `pointer` may have come from. 0 stands for any.
  llvm::SmallVector<std::uint32_t, 2> rootsOf(llvm::Value *pointer);
  /// Of a private object, or of its unset contents.
  std::uint32_t privateRootOf(llvm::Value &object);
  /// Reads the field at that offset in probe::View. A root's is read once, at the entry.
  llvm::Value *read(llvm::IRBuilderBase &builder, llvm::Value *view, std::size_t field);

private:
  llvm::SmallSetVector<llvm::Value *, 2> sourcesOf(llvm::Value *pointer);
  std::uint32_t rootOf(llvm::Value *source);
  std::uint32_t rootOf(llvm::GlobalVariable &variable);
  [[nodiscard]] bool hasView(std::uint32_t root) const;
  llvm::Value *viewOf(std::uint32_t root);
  /// `alone` says that there is one source, and it has no view.
  Target follow(llvm::Value *pointer, bool alone);
  Target begin(llvm::Value *source, bool alone);
  Target find(llvm::Value *pointer, llvm::Instruction *before);
  [[nodiscard]] llvm::Instruction *after(llvm::Value *value) const;

  llvm::Function &function;
  const Module &module;
  ProbeTable &table;
  std::array<llvm::DenseMap<llvm::Value *, Target>, 2> followed;
  llvm::DenseMap<std::uint32_t, llvm::Value *> views;
  llvm::DenseMap<std::pair<llvm::Value *, std::size_t>, llvm::Value *> fields;
};

} // namespace heddle

// Writes LLVM's types, constants and instructions as SPIR-V's.
//
// LLVM's pointers have no pointee, and SPIR-V's do. Here a pointer keeps the pointee that it was
// made with, and is cast where it is used with another. One that lies in memory, joins others or
// passes between functions points to bytes, so no type is recursive and modules agree on
// signatures.

#pragma once

#include "compiler/spirv/Assembler.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/MapVector.h>

namespace heddle::spirv::out {

/// The address spaces of the target spir64.
enum Space : unsigned { Private, Global, UniformConstant, Local, Generic };

/// A value that has been written.
struct Object {
  Id id = 0;
  llvm::Type *type = nullptr;
  llvm::Type *pointee = nullptr; ///< Of a pointer.

  operator Id() const { return id; }
};

class Writer {
public:
  Writer(const llvm::Module &code, bool withLines);

  Assembler assembler;
  const llvm::Module &code;
  llvm::IRBuilder<> types; ///< Only to name types and constants with.

  /// `pointee` is for a pointer, and by default a byte.
  [[nodiscard]] Id typeOf(llvm::Type *type, llvm::Type *pointee = nullptr);
  [[nodiscard]] Id idOf(const llvm::Function &function);
  [[nodiscard]] Object objectOf(const llvm::Value *value);
  /// An integer, or a vector of equal ones.
  [[nodiscard]] Object number(llvm::Type *type, std::int64_t value);
  template <typename Number>
  [[nodiscard]] Object word(Number value) {
    return number(types.getInt32Ty(), static_cast<std::int32_t>(value));
  }
  /// The value of a built-in variable.
  [[nodiscard]] Object input(spv::BuiltIn builtIn, llvm::Type *type);
  /// The variables that an entry point has to list.
  [[nodiscard]] Operands interface() const;

  /// `result` is void for an instruction that has none. Outside a function this makes a constant.
  Object emit(Op op, llvm::Type *result, const Operands &operands, llvm::Type *pointee = nullptr);
  [[nodiscard]] Object pointTo(Object pointer, llvm::Type *pointee);
  [[nodiscard]] Object toSpace(Object pointer, unsigned space);
  /// The value as memory and other functions have it.
  [[nodiscard]] Object stored(const llvm::Value *value);
  [[nodiscard]] Object load(Object pointer, llvm::Type *type);
  /// A new private variable.
  [[nodiscard]] Object temporary(llvm::Type *type);
  /// `count` copies of a scalar; a vector stays as it is.
  [[nodiscard]] Object spread(Object value, unsigned count);
  [[nodiscard]] Object resize(Object integer, llvm::Type *type, bool isSigned = false);
  [[nodiscard]] Object reinterpret(Object value, llvm::Type *type);
  /// `whenTrue` or 0.
  [[nodiscard]] Object fromTruth(Object truth, llvm::Type *type, int whenTrue = 1);

  void writeFunction(const llvm::Function &function);

  /// Throws the error that SPIR-V cannot say `feature`, at the place that is being written.
  [[noreturn]] void refuse(const llvm::Twine &feature) const;

private:
  struct Block {
    Id label = 0;
    Words head; ///< Variables or phis.
    Words body;
  };

  // TypesAndConstants.cpp
  Id writeType(llvm::Type *type, llvm::Type *pointee);
  Id writeStructure(llvm::StructType &type);
  Id writeOpaqueType(llvm::TargetExtType &type);
  Object writeConstant(const llvm::Constant &constant);
  Object writeComposite(const llvm::Constant &constant);
  Object writeVariable(const llvm::GlobalVariable &variable);
  void writeLinkage(Id id, const llvm::GlobalValue &symbol);

  // Functions.cpp
  void writeParameter(Words &out, const llvm::Argument &parameter, llvm::Type *pointee);
  void writeBlock(const llvm::BasicBlock &block);
  void writeLine(const llvm::Instruction &instruction);
  void writeTerminator(const llvm::Instruction &terminator);
  Object writeCall(const llvm::CallInst &call);

  // Instructions.cpp
  Object writeInstruction(const llvm::Instruction &instruction);
  Object writeOperator(const llvm::Operator &operation);
  Object writeArithmetic(const llvm::Operator &operation);
  Object writeCast(const llvm::Operator &operation);
  Object writeComparison(const llvm::CmpInst &comparison);
  Object writeAddress(const llvm::GEPOperator &address);
  Object writeAlloca(const llvm::AllocaInst &alloca);

  bool withLines;
  llvm::DenseMap<std::pair<llvm::Type *, llvm::Type *>, Id> typeIds;
  llvm::DenseMap<const llvm::Function *, Id> functionIds;
  llvm::DenseMap<const llvm::Value *, Object> objects;
  std::map<spv::BuiltIn, Id> inputs;
  std::vector<Id> variables;
  llvm::SmallPtrSet<const llvm::GlobalVariable *, 4> openVariables;

  llvm::MapVector<const llvm::BasicBlock *, Block> blocks;
  llvm::DenseMap<const llvm::PHINode *, Operands> incoming;
  Words *body = nullptr; ///< Of the present block; null while a constant is written.
  const llvm::Instruction *present = nullptr;
  const llvm::DILocation *line = nullptr;
};

[[nodiscard]] inline unsigned widthOf(const llvm::Type *type) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

[[nodiscard]] inline llvm::Type *truthFor(llvm::Type *type) {
  return llvm::CmpInst::makeCmpResultType(type);
}

[[nodiscard]] spv::StorageClass storageOf(unsigned space);

/// LLVM's own atomic instructions, which clang's extensions make. It is in SyncCalls.cpp.
Object writeAtomicInstruction(Writer &writer, const llvm::Instruction &instruction);

/// Writes a kernel's entry point, once all functions are there.
void writeEntryPoint(Writer &writer, const llvm::Function &kernel);

/// What a kernel's parameter points to, by the type that it has in the source.
[[nodiscard]] llvm::Type *declaredPointee(const llvm::Argument &parameter);

/// Marks a kernel that runs before or after all others. Its value is the execution mode's name.
inline constexpr llvm::StringLiteral roleAttribute = "heddle-role";

} // namespace heddle::spirv::out

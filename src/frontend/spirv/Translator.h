// Goes through a module, and keeps what its ids have become.

#pragma once

#include "frontend/spirv/Environment.h"
#include "frontend/spirv/SourceMap.h"
#include "module/OpenClProgram.h"

#include <llvm/ADT/MapVector.h>

#include <deque>

namespace heddle::spirv {

/// Whether LLVM or the kernel form gives a meaning to a symbol of this name.
[[nodiscard]] bool isReserved(llvm::StringRef name);

class Translator {
public:
  Translator(const Binary &binary, const Environment &environment,
             llvm::ArrayRef<opencl::Specialization> specializations, llvm::Module &code);

  /// Makes the variables and functions. They are internal and nameless until the environment has
  /// linked them.
  void translate();
  /// Names what is still nameless, and verifies the code.
  void finish();

  // Each of these refuses `user` if the id is not what it asks for, or may not be used there.
  [[nodiscard]] const Type &type(Id id, const Instruction &user);
  [[nodiscard]] const Type &typeOfValue(Id id, const Instruction &user);
  [[nodiscard]] llvm::Value *value(Id id, const Instruction &user);
  [[nodiscard]] std::uint64_t integerConstant(Id id, const Instruction &user);
  [[nodiscard]] llvm::Function &function(Id id, const Instruction &user);
  [[nodiscard]] llvm::BasicBlock &block(Id label, const Instruction &user);

  void defineType(const Instruction &definition, Type type);
  /// The larger of the type's own alignment and what the id is decorated with.
  [[nodiscard]] llvm::Align alignmentOf(const Instruction &definition, const Type &type);
  [[nodiscard]] llvm::AllocaInst *allocate(llvm::Type *type);
  [[nodiscard]] llvm::PHINode *createPhi(const Instruction &definition, llvm::Type *type);
  /// The labels that a block's last instruction may go to. A switch's default comes first.
  [[nodiscard]] llvm::SmallVector<Id> targetsOf(const Instruction &end);
  [[nodiscard]] bool isInFunction() const { return body.definition != nullptr; }

  /// Makes a nameless function without a result, which stands for `definition`. `builder` is left
  /// before its return.
  llvm::Function &createWrapper(const Instruction &definition,
                                llvm::ArrayRef<llvm::Type *> parameters,
                                llvm::IRBuilder<> &builder);

  /// A function or a variable of the module.
  struct Symbol {
    const Instruction *definition;
    llvm::GlobalObject *object;
    llvm::SmallVector<Id, 0> parameters{};
    bool isImplied = false; ///< `definition` only needed it, and has another result.
  };
  [[nodiscard]] const Symbol &symbolOf(const Instruction &function) const;

  const Binary &binary;
  const Environment &environment;
  const llvm::ArrayRef<opencl::Specialization> specializations;
  llvm::Module &code;
  SourceMap source;
  llvm::IRBuilder<> builder;
  std::vector<Symbol> symbols;
  llvm::DenseSet<const llvm::Value *> volatileObjects;
  bool hasPackedStructures = false;

private:
  /// What one instruction's result has become.
  struct Entry {
    const Type *type = nullptr; ///< The one that it declares.
    llvm::Value *value = nullptr;
    const llvm::Function *owner = nullptr; ///< Where `value` may be used; null for everywhere.
    /// It stands outside functions and is no constant, so each function that uses it computes it.
    bool isRecomputed = false;
    unsigned operations = 0; ///< See maxConstantOperations.
    unsigned symbol = 0;
  };

  struct Block {
    llvm::ArrayRef<Instruction> instructions; ///< After the label.
    llvm::BasicBlock *first = nullptr;        ///< Null if it cannot be reached.
  };

  /// A use of a value in another block than its own.
  struct FarUse {
    const Instruction *user;
    Id id;
    const llvm::Instruction *value;
    const llvm::BasicBlock *block;
  };

  /// The function that is being made. Outside functions, it is one that is then thrown away.
  struct Body {
    const Instruction *definition = nullptr;
    llvm::Function *function = nullptr;
    llvm::Instruction *prologueEnd = nullptr;
    llvm::BasicBlock *current = nullptr; ///< Where the current block began.
    llvm::MapVector<Id, Block> blocks{};
    llvm::DenseMap<const llvm::BasicBlock *, Id> labelsOfEnds{};
    std::vector<std::pair<const Instruction *, llvm::PHINode *>> phis{};
    std::vector<FarUse> farUses{};
  };

  std::vector<llvm::ArrayRef<Instruction>> translateDeclarations();
  void translateInstruction(const Instruction &instruction);
  void define(const Instruction &instruction, llvm::Value *value);
  void recompute(const Instruction &definition);
  const Instruction &definitionOfValue(Id id, const Instruction &user);

  // Functions.cpp
  void declareFunction(llvm::ArrayRef<Instruction> instructions);
  void declareParameter(const Instruction &parameter, llvm::Argument &argument);
  void translateBody(llvm::ArrayRef<Instruction> instructions);
  void findBlocks(llvm::ArrayRef<Instruction> instructions);
  std::vector<Id> orderBlocks();
  void translateBlock(Id label);
  void fillPhi(const Instruction &definition, llvm::PHINode &phi);
  void checkDominance();

  std::vector<Entry> entries; ///< By an instruction's index.
  std::deque<Type> types;
  Body body;
  unsigned operationsUsed = 0; ///< By the operands of the current instruction.
};

} // namespace heddle::spirv

// Builds the tests and probes of one access. ProbeAccesses.cpp shows what they look like.

#pragma once

#include "compiler/probes/Definedness.h"
#include "compiler/probes/Provenance.h"

namespace heddle {

/// Neighbouring loads or stores that one test serves, or one access of any other kind.
struct ProbedAccess {
  llvm::SmallVector<llvm::Instruction *, 1> members; ///< In the order of their addresses.
  llvm::Use *pointer = nullptr;                      ///< The first one's.
  probe::Site site;                                  ///< For them all.
  Target target{};
  bool isInBounds = false; ///< The compiler has proved it.
  bool isAligned = false;
};

class AccessBuilder : public ProbeBuilder {
public:
  AccessBuilder(llvm::Instruction *before, ProbeTable &table, Provenance &provenance,
                Definedness &definedness)
      : ProbeBuilder(before, table), table(table), provenance(provenance),
        definedness(definedness) {}

  // These replace the members.
  void load(const ProbedAccess &access);
  void store(const ProbedAccess &access);
  /// For an object with no view. `twin` may be null.
  void accessDirectly(const ProbedAccess &access, llvm::AllocaInst *twin);

  /// For an access that stays as it is. `value` and `shadow` are what it writes, and may be null.
  /// Gives what to add to its address, and the shadow of the first eight bytes that it reads.
  std::pair<llvm::Value *, llvm::Value *> guard(const ProbedAccess &access, llvm::Value *value,
                                                llvm::Value *shadow);
  void divert(llvm::Use &pointer, llvm::Value *distance);

private:
  /// The usual way leads from where the builder is to `done`, and `other` joins it there.
  struct Ways {
    llvm::BasicBlock *other;
    llvm::BasicBlock *done;
  };

  Ways part();
  void require(llvm::Value *condition, const Ways &ways);
  /// Ends the usual way, and returns its last block. The builder goes on in the other.
  llvm::BasicBlock *turnToOther(const Ways &ways);
  /// Ends the other way. The builder goes on after both.
  void rejoin(const Ways &ways);
  llvm::Value *merge(llvm::Value *usual, llvm::BasicBlock *usualEnd, llvm::Value *other,
                     const Ways &ways);

  void requirePlace(const ProbedAccess &access, const Ways &ways);
  void requireZero(llvm::ArrayRef<llvm::Value *> shadows, const Ways &ways);
  void requireDefinedBytes(const ProbedAccess &access, const Ways &ways);
  llvm::Value *shadowAddress(const Target &target, std::uint64_t offset);
  llvm::Value *cleanShadow(const Target &target, llvm::Type *type);
  llvm::Value *loadShadow(const Target &target, std::uint64_t offset, llvm::Type *type);
  /// A copy of the member, at that offset from the first one's address.
  llvm::Instruction *repeat(const ProbedAccess &access, llvm::Instruction &member,
                            std::uint64_t offset);
  ProbeOperands operandsAt(const Target &target, std::uint64_t offset);

  ProbeTable &table;
  Provenance &provenance;
  Definedness &definedness;
};

} // namespace heddle

// What the runtime and the compiler agree on about the PTX for a GPU (Compiler::emitPtxForDevice).
//
// - Every kernel and variable of the module is visible, by the name that ptxSymbolOf gives.
// - A variable that is `isIndirect` holds only an address, which the runtime writes: that of its
//   storage, or of its image's descriptor.
// - The runtime does the relocations that are `isLeftToRuntime`.
// - A kernel that asks about its range has an abi::Range as one more parameter.

#pragma once

#include "module/Module.h"

#include <fmt/core.h>

#include <set>

namespace heddle {

/// What a kernel's arguments may take in PTX 8.0, which every driver for CUDA 12 reads. A module
/// that needs more is PTX 8.1.
inline constexpr std::size_t smallArgumentBytes = 4096;

/// PTX's names have only letters, digits, _ and $.
[[nodiscard]] inline std::string spellForPtx(std::string_view name) {
  std::string symbol;
  for (const char letter : name) {
    const bool isPlain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                         (letter >= '0' && letter <= '9') || letter == '_' || letter == '$';
    symbol += isPlain ? std::string(1, letter)
                      : fmt::format("${:02x}", static_cast<unsigned char>(letter));
  }
  return symbol;
}

/// It also avoids the names that PTX keeps for itself.
[[nodiscard]] inline std::string ptxSymbolOf(std::string_view name) {
  const bool isTaken =
      name == "_" || name == "WARP_SZ" || name == "function_name" || name == "inlined_at";
  return spellForPtx(name) + (isTaken ? "$" : "");
}

[[nodiscard]] inline bool isIndirect(const Variable &variable) {
  return variable.space == Variable::Space::Managed || variable.isImage();
}

/// Whether the first values of variables lead from the relocation's target back to its holder.
/// PTX can only name a variable that it has already defined.
[[nodiscard]] inline bool isCyclic(const Module &module, std::size_t holder,
                                   const Relocation &relocation) {
  std::set<std::size_t> seen{relocation.target};
  for (std::vector<std::size_t> open{relocation.target}; !open.empty() && !seen.contains(holder);) {
    const Variable &variable = module.variables[open.back()];
    open.pop_back();
    for (const Relocation &next : variable.relocations)
      if (seen.insert(next.target).second)
        open.push_back(next.target);
  }
  return seen.contains(holder);
}

[[nodiscard]] inline bool isLeftToRuntime(const Module &module, std::size_t holder,
                                          const Relocation &relocation) {
  return isIndirect(module.variables[holder]) || isIndirect(module.variables[relocation.target]) ||
         isCyclic(module, holder, relocation);
}

} // namespace heddle

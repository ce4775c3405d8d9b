// The words of a SPIR-V module, which are written in any order and joined in the one it requires.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <spirv/unified1/spirv.hpp11>

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace heddle::spirv::out {

using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;
using spv::Capability;
using spv::Decoration;
using spv::Op;

/// An instruction's operands: ids, numbers, enumerants, strings and lists of words.
class Operands {
public:
  template <typename... Each>
  Operands(const Each &...each) {
    (add(each), ...);
  }

  void add(std::uint32_t word) { words.push_back(word); }
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void add(Enum enumerant) {
    add(static_cast<std::uint32_t>(enumerant));
  }
  void add(llvm::StringRef text);
  /// A template, so that nothing is converted to it.
  void add(const std::same_as<Operands> auto &more) { words.append(more.words); }
  void add(llvm::ArrayRef<std::uint32_t> more) { words.append(more.begin(), more.end()); }

  llvm::SmallVector<std::uint32_t, 8> words;
};

/// Throws Error if the instruction is longer than SPIR-V allows.
void append(Words &code, Op op, const Operands &operands);

class Assembler {
public:
  enum class Section : std::uint8_t {
    Preamble, ///< Capabilities, extensions, imports and the memory model.
    EntryPoints,
    ExecutionModes,
    Strings,
    Names,
    Decorations,
    Globals, ///< Types, constants and variables.
    Declarations,
    Definitions,
  };

  [[nodiscard]] Id newId() { return bound++; }
  void add(Section section, Op op, const Operands &operands);
  [[nodiscard]] Words &operator[](Section section) { return sections[static_cast<int>(section)]; }

  // These three write each thing once, however often they are asked for it.
  [[nodiscard]] Id type(Op op, const Operands &operands = {});
  [[nodiscard]] Id constant(Op op, Id type, const Operands &operands = {});
  Id string(llvm::StringRef text);

  void name(Id target, llvm::StringRef text);
  void decorate(Id target, Decoration decoration, const Operands &operands = {});

  void require(Capability capability) { capabilities.insert(capability); }
  void requireExtension(llvm::StringRef name) { extensions.insert(name.str()); }
  void requireVersion(unsigned minor) { minorVersion = std::max(minorVersion, minor); }
  [[nodiscard]] unsigned version() const { return minorVersion; }
  /// The set of extended instructions OpenCL.std.
  [[nodiscard]] Id library() const { return libraryId; }

  [[nodiscard]] Words finish();

private:
  Id once(Section section, Op op, const Operands &before, const Operands &after);

  Id bound = 1;
  Id libraryId = newId();
  unsigned minorVersion = 0;
  std::set<Capability> capabilities{Capability::Addresses, Capability::Kernel};
  std::set<std::string> extensions;
  std::array<Words, static_cast<int>(Section::Definitions) + 1> sections;
  std::map<llvm::SmallVector<std::uint32_t, 8>, Id> written;
};

} // namespace heddle::spirv::out

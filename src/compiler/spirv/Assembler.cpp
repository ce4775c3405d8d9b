#include "compiler/spirv/Assembler.h"

#include "support/Error.h"

using namespace llvm;

namespace heddle::spirv::out {

void Operands::add(StringRef text) {
  const std::size_t first = words.size();
  words.append((text.size() / 4) + 1, 0);
  for (const auto [index, letter] : enumerate(text.bytes()))
    words[first + (index / 4)] |= std::uint32_t{letter} << (index % 4 * 8);
}

void append(Words &code, Op op, const Operands &operands) {
  const std::size_t count = operands.words.size() + 1;
  if (count > spv::OpCodeMask)
    unsupported("SPIR-V for a structure, a switch or a name that needs more than 65,535 words",
                "split it, or use --target host");
  code.push_back((count << spv::WordCountShift) | static_cast<std::uint32_t>(op));
  append_range(code, operands.words);
}

void Assembler::add(Section section, Op op, const Operands &operands) {
  append((*this)[section], op, operands);
}

Id Assembler::once(Section section, Op op, const Operands &before, const Operands &after) {
  const auto [place, isNew] = written.try_emplace(Operands(op, before, after).words, bound);
  if (isNew)
    add(section, op, {before, newId(), after});
  return place->second;
}

Id Assembler::type(Op op, const Operands &operands) {
  return once(Section::Globals, op, {}, operands);
}

Id Assembler::constant(Op op, Id type, const Operands &operands) {
  return once(Section::Globals, op, type, operands);
}

Id Assembler::string(StringRef text) { return once(Section::Strings, Op::OpString, {}, text); }

void Assembler::name(Id target, StringRef text) {
  if (!text.empty())
    add(Section::Names, Op::OpName, {target, text});
}

void Assembler::decorate(Id target, Decoration decoration, const Operands &operands) {
  add(Section::Decorations, Op::OpDecorate, {target, decoration, operands});
}

Words Assembler::finish() {
  for (const Capability capability : capabilities)
    add(Section::Preamble, Op::OpCapability, capability);
  for (const std::string &extension : extensions)
    add(Section::Preamble, Op::OpExtension, extension);
  add(Section::Preamble, Op::OpExtInstImport, {libraryId, "OpenCL.std"});
  add(Section::Preamble, Op::OpMemoryModel,
      {spv::AddressingModel::Physical64, spv::MemoryModel::OpenCL});

  constexpr std::uint32_t unregisteredGenerator = 0;
  Words module{spv::MagicNumber, (1U << 16) | (minorVersion << 8), unregisteredGenerator, bound, 0};
  for (const Words &section : sections)
    append_range(module, section);
  return module;
}

} // namespace heddle::spirv::out

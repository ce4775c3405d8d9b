// Statements are parsed one by one. Once all labels are known, targets are filled in, and each
// instruction is checked and encoded.

#include "gen7/isa/Assembler.h"

#include "gen7/isa/InstructionParser.h"
#include "gen7/isa/Rules.h"

#include <algorithm>
#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

class Assembler {
public:
  Assembler(std::string_view text, const AssemblerOptions &options)
      : scanner(text, options.file), operands(scanner, options.advanced),
        advanced(options.advanced) {}

  Assembly run() && {
    while (!scanner.atEnd())
      parseStatement();
    for (Statement &statement : statements) {
      const Encoded encoded = statement.raw ? *statement.raw : finish(statement);
      const auto bytes = std::as_bytes(encoded.used());
      assembly.code.insert(assembly.code.end(), bytes.begin(), bytes.end());
      assembly.places.emplace(statement.offset, statement.place);
    }
    return std::move(assembly);
  }

private:
  void parseStatement() {
    if (scanner.take(";"))
      return;
    Statement statement;
    statement.offset = size;
    statement.place = scanner.place();
    if (const auto label = scanner.label())
      return define(*label, statement.place);
    if (scanner.takeSuffix("raw"))
      statement.raw = rawWords();
    else if (scanner.peek() == '.')
      return directive();
    else
      parseInstruction(scanner, operands, advanced, defaultSize, statement);
    scanner.expect(";");
    size += statement.raw ? statement.raw->bytes() : statement.instruction.bytes();
    if (size > maxKernelBytes)
      scanner.fail(fmt::format("a kernel has at most {} MiB of code", maxKernelBytes >> 20));
    statements.push_back(std::move(statement));
  }

  /// Sources for intel-gen4asm repeat the labels of their macros, so that is no error.
  void define(std::string_view label, const SourcePlace &place) {
    std::vector<std::uint32_t> &offsets = labels[std::string(label)];
    if (offsets.size() == 1)
      assembly.warnings.push_back(
          {place, fmt::format("the label '{}' is defined again; a branch goes to the next "
                              "definition, or else to the first",
                              label)});
    offsets.push_back(size);
  }

  Encoded rawWords() {
    Encoded encoded;
    for (unsigned index = 0; index < encoded.used().size(); ++index)
      encoded.words[index] = scanner.factor();
    return encoded;
  }

  void directive() {
    const auto takesAny = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::any_of(names, [&](auto name) { return scanner.takeSuffix(name); });
    };
    if (takesAny({"kernel", "end_kernel", "code", "end_code"})) {
      scanner.skipLine();
    } else if (takesAny({"reg_count_total", "reg_count_payload"})) {
      scanner.factor();
    } else if (scanner.takeSuffix("default_execution_size")) {
      defaultSize = std::min<std::uint64_t>(scanner.factor(), 0xff);
    } else if (scanner.takeSuffix("default_register_type")) {
      operands.defaultType = operands.type().value_or(operands.defaultType);
    } else if (scanner.takeSuffix("declare")) {
      operands.declaration();
    } else {
      scanner.take(".");
      scanner.expected("a directive");
    }
  }

  /// In bytes. A label may be defined many times: the next one counts, or else the first.
  [[nodiscard]] std::int64_t distanceTo(const BranchTarget &target, std::uint32_t from) const {
    if (target.label.empty())
      return target.instructions * 16;
    const auto found = labels.find(target.label);
    if (found == labels.end())
      userError(fmt::format("there is no label '{}'", target.label), target.place);
    const auto next = std::ranges::lower_bound(found->second, from);
    return std::int64_t{next != found->second.end() ? *next : found->second.front()} - from;
  }

  Encoded finish(Statement &statement) {
    Instruction &instruction = statement.instruction;
    std::uint32_t &bits = instruction.sources[1].immediate;
    for (unsigned index = 0; index < statement.targets.size(); ++index) {
      const BranchTarget &target = statement.targets[index];
      const std::int64_t distance = distanceTo(target, statement.offset);
      if (instruction.form() == Form::Jump) {
        const bool isZero = target.label.empty() && distance == 0; // Which goes on to the next.
        bits = isZero ? 0 : std::uint32_t((distance - instruction.bytes()) / 8);
      } else if (distance / 8 != std::int16_t(distance / 8)) {
        userError("the target is more than 256 KiB away", target.place);
      } else {
        bits |= std::uint32_t{std::uint16_t(distance / 8)} << (16 * index);
      }
    }
    std::string problem;
    const Encoded encoded = encode(instruction, problem);
    if (problem.empty())
      problem = malformation(instruction);
    if (!problem.empty())
      userError(problem, statement.place);
    std::ranges::move(statement.warnings, std::back_inserter(assembly.warnings));
    for (std::string &rule : brokenRules(instruction))
      assembly.warnings.push_back({statement.place, std::move(rule)});
    return encoded;
  }

  Scanner scanner;
  OperandParser operands;
  const bool advanced;
  unsigned defaultSize = 0;
  std::uint32_t size = 0;
  Assembly assembly;
  std::vector<Statement> statements;
  std::map<std::string, std::vector<std::uint32_t>> labels;
};

} // namespace

Assembly assemble(std::string_view text, const AssemblerOptions &options) {
  return Assembler(text, options).run();
}

} // namespace heddle::gen7

#include "gen7/isa/InstructionParser.h"

#include "gen7/isa/Rules.h"
#include "gen7/isa/Syntax.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

constexpr Region scalar{0, 1, 0}, eightWide{8, 8, 1}, pair{2, 2, 1}, packed{0, 1, 1};
constexpr std::uint32_t endOfThread = 1U << 31;

class InstructionParser {
public:
  InstructionParser(Scanner &scanner, OperandParser &operands, bool advanced, Statement &statement)
      : scanner(scanner), operands(operands), advanced(advanced), statement(statement),
        instruction(statement.instruction) {}

  void parse(unsigned defaultSize) {
    predicate();
    mnemonic();
    suffixes();
    instruction.executionSize = instruction.form() == Form::Bare ? 1 : defaultSize;
    if (scanner.take("(")) {
      instruction.executionSize = scanner.bounded(1, 32, "the execution size");
      scanner.expect(")");
    } else if (defaultSize == 0 && instruction.form() <= Form::TwoTargets &&
               instruction.form() != Form::Jump) {
      scanner.expected("an execution size, such as (8)");
    }
    parseOperands();
    options();
    resolvePredicate();
    complete();
  }

private:
  [[noreturn]] void fail(std::string_view message) const { userError(message, statement.place); }

  void predicate() {
    if (!scanner.take("("))
      return;
    instruction.invertPredicate = !scanner.take("+") && scanner.take("-");
    instruction.flag = operands.flag();
    instruction.predicate = predicatedByChannel;
    if (scanner.take(".")) {
      predicateName = scanner.peekKeyword();
      scanner.name("the predicate's kind");
    }
    scanner.expect(")");
  }

  void resolvePredicate() {
    if (predicateName.empty())
      return;
    const auto names = instruction.align16 ? std::span<const std::string_view>(align16Predicates)
                                           : align1Predicates;
    const auto found = std::ranges::find(names, predicateName);
    if (found == names.end())
      fail(
          fmt::format("Align{} has no predicate .{}", instruction.align16 ? 16 : 1, predicateName));
    instruction.predicate = found - names.begin();
  }

  void mnemonic() {
    const auto rows = opcodeRows();
    const auto row = std::ranges::find(rows, scanner.peekKeyword(), &OpcodeRow::mnemonic);
    if (row == rows.end())
      scanner.expected("an instruction of Gen7");
    scanner.take(row->mnemonic);
    instruction.opcode = row->opcode;
  }

  bool condition() {
    if (instruction.form() > Form::Ternary || instruction.control != 0)
      return false;
    for (unsigned code = 1; code < conditionNames.size(); ++code) {
      if (scanner.takeSuffix(conditionNames[code]) ||
          (code <= 2 && scanner.takeSuffix(code == 1 ? "e" : "ne"))) {
        instruction.control = code;
        return true;
      }
    }
    return false;
  }

  void suffixes() {
    while (scanner.peek() == '.') {
      if (instruction.isArithmetic() && scanner.takeSuffix("sat")) {
        instruction.saturate = true;
      } else if (!condition()) {
        scanner.take(".");
        if (scanner.peek() != 'f')
          scanner.expected("a condition, a flag register or sat");
        const std::uint8_t flag = operands.flag();
        if (instruction.predicate != unpredicated && flag != instruction.flag)
          fail("the predicate and the condition must name the same flag register");
        instruction.flag = flag;
      }
    }
  }

  void target() {
    BranchTarget &added = statement.targets.emplace_back();
    added.place = scanner.place();
    if (!scanner.peekName().empty())
      added.label = scanner.name("a label");
    else
      added.instructions =
          instruction.form() == Form::Jump ? scanner.expression() : scanner.factor();
  }

  void parseOperands() {
    switch (instruction.form()) {
    case Form::Plain:
    case Form::Ternary:
    case Form::Math:
    case Form::Return:
      destination = operands.destination();
      for (unsigned index = 0; index < instruction.row().sources; ++index)
        sources[index] = operands.source();
      if (instruction.form() == Form::Math)
        mathFunction();
      return;
    case Form::Send:
      return sendOperands();
    case Form::Jump:
      if (operands.atRegister())
        sources[1] = operands.source();
      else
        target();
      return;
    case Form::Call:
      destination = operands.destination();
      return target();
    case Form::TwoTargets:
      target();
      return target();
    case Form::OneTarget:
      return target();
    case Form::Wait:
      sources[0] = operands.source();
      return;
    case Form::Bare:
      return;
    }
  }

  void mathFunction() {
    const std::string name = scanner.peekKeyword();
    const auto *const found = std::ranges::find(mathNames, name);
    if (name.empty() || found == mathNames.end())
      scanner.expected("a function of math, such as inv");
    scanner.take(name);
    instruction.control = found - mathNames.begin();
  }

  /// `(a, b, ...)`, each of so many bits. Those past `least` may be missing, and are then 1.
  std::vector<std::uint32_t> arguments(std::initializer_list<unsigned> widths, unsigned least) {
    std::vector<std::uint32_t> values;
    scanner.expect("(");
    for (const unsigned width : widths) {
      if (values.size() >= least && scanner.peek() != ',') {
        values.push_back(1);
        continue;
      }
      if (!values.empty())
        scanner.expect(",");
      values.push_back(scanner.bounded(0, (1 << width) - 1, "the argument"));
    }
    return values;
  }

  /// The older way to write a message. Returns the descriptor without its lengths.
  std::uint32_t namedMessage() {
    constexpr std::uint32_t header = 1U << 19;
    const auto to = [&](unsigned function, std::uint32_t descriptor, bool hasArguments = true) {
      if (hasArguments)
        scanner.expect(")");
      instruction.control = function;
      return descriptor;
    };
    if (scanner.takeName("null"))
      return to(0, 0, false);
    if (scanner.takeName("gateway"))
      return to(3, 0, false);
    if (scanner.takeName("sampler")) {
      const auto values = arguments({8, 4}, 2);
      scanner.expect(",");
      operands.type();
      return to(2, header | 2 << 17 | values[1] << 8 | values[0]);
    }
    if (scanner.takeName("read")) {
      const auto values = arguments({8, 8, 6, 4}, 4);
      return to(4, header | values[3] << 14 | values[2] << 8 | values[0]);
    }
    if (scanner.takeName("write")) {
      const auto values = arguments({8, 6, 4, 8, 1}, 4);
      return to(5, values[4] * header | values[2] << 14 | values[1] << 8 | values[0]);
    }
    if (scanner.takeName("thread_spawner")) {
      const auto values = arguments({1, 1, 1}, 3);
      return to(7, values[2] << 4 | values[1] << 1 | values[0]);
    }
    if (scanner.takeName("vme")) {
      const auto values = arguments({8, 3, 2, 2}, 4);
      return to(8, header | values[3] << 13 | values[2] << 11 | values[1] << 8 | values[0]);
    }
    if (scanner.takeName("data_port")) {
      const auto values = arguments({4, 4, 6, 8, 1, 1}, 6);
      return to(values[0], values[5] * header | values[4] << 18 | values[1] << 14 | values[2] << 8 |
                               values[3]);
    }
    scanner.expected("a message, such as data_port(...)");
  }

  void sendOperands() {
    ParsedOperand &payload = sources[0], &descriptor = sources[1];
    if (operands.atRegister()) {
      destination = operands.destination();
      payload = operands.source();
      if (!payload.hasType)
        payload.type = Type::UB;
      const std::int64_t extended = scanner.factor();
      if ((extended & ~0x2f) != 0)
        fail("the extended descriptor has the shared function in bits 0 to 3, and may have 0x20");
      descriptor = operands.source();
      instruction.control = extended & 0xf;
      descriptor.immediate = (descriptor.immediate & ~endOfThread) | (extended & 0x20) << 26;
      return;
    }
    payload.file = File::General;
    payload.type = Type::D;
    payload.number = scanner.bounded(0, 127, "the payload's register");
    destination = operands.destination();
    operands.source(); // What older chips moved into the payload.
    descriptor.file = File::Immediate;
    descriptor.type = Type::D;
    descriptor.immediate = namedMessage();
    scanner.expect("mlen");
    descriptor.immediate |= scanner.bounded(0, 15, "mlen") << 25;
    scanner.expect("rlen");
    descriptor.immediate |= scanner.bounded(0, 31, "rlen") << 20;
  }

  /// Of options that exclude each other.
  void choose(std::string &chosen, const std::string &name) {
    if (!chosen.empty() && chosen != name)
      scanner.fail(fmt::format("the options {} and {} exclude each other", chosen, name));
    chosen = name;
  }

  void option() {
    const std::string name = scanner.peekKeyword();
    const auto *const quarter = std::ranges::find(quarterNames, name);
    const auto *const found = std::ranges::find(
        switchOptions, name == "mask_disable" ? "nomask" : name, &SwitchOption::name);
    if (name == "align1" || name == "align16")
      choose(modeOption, name);
    else if (quarter != quarterNames.end())
      choose(quarterOption, name);

    if (found != switchOptions.end())
      instruction.*found->member = true;
    else if (quarter != quarterNames.end())
      instruction.quarter = quarter - quarterNames.begin();
    else if (name == filledOption)
      isFilled = true;
    else if (name == "eot" && instruction.form() == Form::Send)
      sources[1].immediate |= endOfThread;
    else if (name != "align1" && name != "compr") // Gen7 compresses by itself.
      scanner.expected("an option or '}'");
    scanner.take(name);
  }

  void options() {
    if (!scanner.take("{"))
      return;
    while (!scanner.take("}"))
      if (!scanner.take(","))
        option();
  }

  /// What intel-gen4asm gives a source with no region under -a.
  [[nodiscard]] Region impliedRegion(const ParsedOperand &source) const {
    constexpr std::array scalarOpcodes{Opcode::Mul, Opcode::Mac, Opcode::Cmp,
                                       Opcode::Asr, Opcode::Add, Opcode::Shl};
    std::uint8_t width = instruction.executionSize;
    if (source.is(Special::Accumulator))
      width = std::min<std::uint8_t>(width, 8);
    else if (source.is(Special::Address) || width == 1 || width == 32 ||
             std::ranges::count(scalarOpcodes, instruction.opcode) != 0 ||
             sizeOf(source.type) * (width + source.subRegister) > registerBytes)
      return scalar;
    return {width, width, 1};
  }

  /// A register of eight floats is two vectors of four, whatever the text says.
  void strideByVectors(ParsedOperand &source) {
    if (source.hasRegion && source.region.vertical != 4 && !source.is(Special::Null))
      statement.warnings.push_back(
          {source.place,
           "in Align16 the vertical stride must be 0 or 4; this one is encoded as 4"});
    source.region.vertical = 4;
  }

  void completeSource(ParsedOperand &source) {
    if (source.isImmediate())
      return;
    if (!instruction.align16 && source.swizzle != identitySwizzle)
      userError("a swizzle needs {align16}", source.place);
    if (source.is(Special::Null)) {
      source.region = isFilled ? eightWide : scalar;
      source.hasRegion = isFilled;
    }
    const bool takesRegion = source.file == File::General || source.special() < Special::State;
    if (advanced && !source.hasRegion && !source.isIndirect && takesRegion)
      source.region = impliedRegion(source);
    if (instruction.align16 && source.region.vertical == 8)
      strideByVectors(source);
  }

  void completeTernary() {
    if (!destination.isDirect())
      userError("an instruction with three sources writes a general register", destination.place);
    for (ParsedOperand &source : sources) {
      if (!source.isDirect())
        userError("an instruction with three sources reads general registers", source.place);
      if (source.type != sources[0].type)
        userError("the three sources must have one type", source.place);
      if (source.region.vertical != 0) {
        strideByVectors(source);
        continue;
      }
      if (!source.hasChannels)
        source.swizzle = 0;
      source.byte += 4 * (source.swizzle & 3);
      if (source.swizzle != (source.swizzle & 3) * 0x55 || source.byte >= registerBytes)
        userError("with a vertical stride of 0, this source is one element of its register",
                  source.place);
    }
  }

  /// The operands that the syntax of a branch leaves out.
  void completeBranch() {
    auto &[first, second, third] = instruction.sources;
    const Opcode opcode = instruction.opcode;
    const bool isIndexed = opcode == Opcode::Brd || opcode == Opcode::Brc;
    instruction.switchThread |= isIndexed;
    if (isFilled) {
      const Region region = instruction.align16 ? Region{4, 1, 0} : eightWide;
      instruction.destination = Operand::of(Special::Null, Type::D, packed);
      first = Operand::of(Special::Null, Type::D, opcode == Opcode::If ? scalar : region);
      second.file = File::Immediate;
      second.type = opcode >= Opcode::Break ? Type::D : Type::W;
    } else if (isIndexed || opcode == Opcode::Halt) {
      instruction.destination.region = packed;
    }
  }

  void complete() {
    const Form form = instruction.form();
    if (!instruction.align16 && destination.writeMask != 0xf)
      userError("a write mask needs {align16}", destination.place);
    if (instruction.isArithmetic())
      for (unsigned index = 0; index < instruction.row().sources; ++index)
        completeSource(sources[index]);
    else if (form == Form::Jump || form == Form::Send)
      completeSource(sources[1]);
    if (form == Form::Ternary)
      completeTernary();
    instruction.destination = destination;
    std::ranges::copy(sources, instruction.sources.begin());

    auto &[first, second, third] = instruction.sources;
    switch (form) {
    case Form::Plain:
      if (isFilled && instruction.row().sources == 1 && first.isImmediate())
        second.type = Type(first.type < Type::UV ? unsigned(first.type) : unsigned(first.type) - 4);
      break;
    case Form::Jump:
      instruction.executionSize = 1;
      instruction.noMask |= advanced;
      instruction.destination = Operand::of(Special::Ip, Type::UD, packed);
      first = Operand::of(Special::Ip, Type::UD);
      if (!statement.targets.empty())
        second = {.file = File::Immediate, .type = Type::D};
      break;
    case Form::OneTarget:
    case Form::TwoTargets:
      completeBranch();
      break;
    case Form::Call:
      instruction.executionSize = 2;
      instruction.destination.type = Type::D;
      first = Operand::of(Special::Null, Type::D, pair);
      break;
    case Form::Return:
      instruction.executionSize = 2;
      instruction.destination = Operand::of(Special::Null, Type::UD, packed);
      first.type = Type::D;
      first.region = pair;
      break;
    case Form::Wait:
      instruction.executionSize = 1;
      first.type = isFilled ? Type::UD : Type::D;
      instruction.destination = first;
      instruction.destination.region = packed;
      if (isFilled)
        second = Operand::of(Special::Null, Type::F, eightWide);
      break;
    default:
      break;
    }
  }

  Scanner &scanner;
  OperandParser &operands;
  const bool advanced;
  Statement &statement;
  Instruction &instruction;
  std::string predicateName;
  std::string modeOption, quarterOption;
  ParsedOperand destination;
  std::array<ParsedOperand, 3> sources;
  bool isFilled = false;
};

} // namespace

void parseInstruction(Scanner &scanner, OperandParser &operands, bool advanced,
                      unsigned defaultSize, Statement &statement) {
  InstructionParser(scanner, operands, advanced, statement).parse(defaultSize);
}

} // namespace heddle::gen7

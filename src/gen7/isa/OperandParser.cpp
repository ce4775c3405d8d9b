#include "gen7/isa/OperandParser.h"

#include "gen7/isa/Syntax.h"
#include "support/Characters.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

/// Gen7 has no message registers, and the last sixteen general ones stand for them.
constexpr unsigned firstMessageRegister = 112;

struct RegisterName {
  File file;
  unsigned base, index, count;
};

std::optional<RegisterName> registerNamed(std::string_view name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const std::string_view stem = name.substr(0, digits);
  unsigned index = 0;
  const auto [end, error] = std::from_chars(name.begin() + digits, name.end(), index);
  const bool isBare = stem == "null" || stem == "ip";
  if (stem.empty() || end != name.end() || (error == std::errc{}) == isBare)
    return std::nullopt;
  if (stem == "g" || stem == "r")
    return RegisterName{File::General, 0, index, 128};
  if (stem == "m")
    return RegisterName{File::General, firstMessageRegister, index, 16};
  const auto *const special = std::ranges::find(specialNames, stem);
  if (special == specialNames.end())
    return std::nullopt;
  return RegisterName{File::Architecture, unsigned(special - specialNames.begin()) << 4, index,
                      stem == "n" ? 3U : (stem == "acc" || stem == "f" ? 2U : 1U)};
}

bool isIndirectFile(std::string_view name) { return name == "g" || name == "r" || name == "m"; }

/// Those that have a type of their own, and need no region.
bool isDoubleWordRegister(const Operand &operand) {
  return operand.file == File::Architecture && operand.special() >= Special::State;
}

} // namespace

bool OperandParser::atRegister() {
  const std::string name = scanner.peekKeyword();
  return registerNamed(name) || isIndirectFile(name) || declared.contains(scanner.peekName());
}

std::uint8_t OperandParser::flag() {
  const std::string name = scanner.peekKeyword();
  if (name != "f0" && name != "f1")
    scanner.expected("f0 or f1");
  scanner.take(name);
  const bool isUpper = !scanner.take(".0") && scanner.take(".1");
  return (name == "f1" ? 2 : 0) + (isUpper ? 1 : 0);
}

std::optional<Type> OperandParser::type() {
  const bool hasColon = scanner.take(":");
  const std::string_view written = scanner.peekName();
  const auto *const found = std::ranges::find(typeNames, upperCase(written));
  if (!hasColon && found != typeNames.end() && *found != written && declared.contains(written))
    return std::nullopt; // It is the next operand.
  if (found == typeNames.end()) {
    if (hasColon)
      scanner.expected("a type");
    return std::nullopt;
  }
  scanner.name("a type");
  return Type(found - typeNames.begin());
}

void OperandParser::indirectAddress(ParsedOperand &operand) {
  operand.file = File::General;
  operand.isIndirect = true;
  scanner.expect("[");
  if (!scanner.takeName("a0"))
    scanner.expected("a0");
  if (scanner.take(".")) {
    const std::int64_t unit = countsElements ? 1 : 2;
    const std::int64_t written = scanner.bounded(0, 7 * unit, "the address sub-register");
    if (written % unit != 0)
      userError("sub-registers count bytes, so those of a0 are even; -a makes them count elements",
                operand.place);
    operand.address = written / unit;
  }
  if (scanner.take(",") && scanner.peek() != ']')
    operand.displacement = std::int16_t(scanner.bounded(-512, 511, "the offset"));
  scanner.expect("]");
}

/// `name(registers)` or `name(registers, sub-registers)`.
void OperandParser::declaredOffset(ParsedOperand &operand) {
  if (scanner.peek() != '(' || scanner.peek(1) == 'a' || !scanner.take("("))
    return;
  std::int64_t number = operand.number + scanner.bounded(-128, 127, "the register's offset");
  if (scanner.take(",")) {
    const unsigned perRegister = registerBytes / (countsElements ? sizeOf(operand.type) : 1);
    operand.subRegister += scanner.bounded(0, registerFileBytes, "the sub-register's offset");
    number += operand.subRegister / perRegister;
    operand.subRegister %= perRegister;
  }
  scanner.expect(")");
  if (number < 0 || number > 127)
    userError(fmt::format("there is no register g{}", number), operand.place);
  operand.number = number;
}

const OperandParser::Declared *OperandParser::registerName(ParsedOperand &operand) {
  operand.place = scanner.place();
  operand.type = defaultType;
  if (!atRegister())
    scanner.expected("a register");
  const std::string name = scanner.peekKeyword();
  if (const auto found = declared.find(scanner.name("a register")); found != declared.end()) {
    const ParsedOperand &base = found->second.base;
    static_cast<Operand &>(operand) = base;
    operand.subRegister = base.subRegister;
    declaredOffset(operand);
    return &found->second;
  }
  if (isIndirectFile(name)) {
    indirectAddress(operand);
    return nullptr;
  }
  const RegisterName named = *registerNamed(name);
  if (named.index >= named.count)
    userError(fmt::format("there is no register {}", name), operand.place);
  operand.file = named.file;
  operand.number = named.base + named.index;
  if (operand.is(Special::Notification)) { // n1 is n0.1.
    operand.number = named.base;
    operand.subRegister = named.index;
  }
  if (isDoubleWordRegister(operand))
    operand.type = Type::UD;
  if (scanner.peek() == '.' && !scanner.atFraction() &&
      (scanner.atDigit(1) || scanner.peek(1) == '(')) {
    scanner.take(".");
    operand.subRegister = std::min<std::uint64_t>(scanner.factor(), registerBytes);
  }
  return nullptr;
}

void OperandParser::placeInRegister(ParsedOperand &operand) const {
  if (operand.isIndirect)
    return;
  unsigned byte = operand.subRegister * (countsElements ? sizeOf(operand.type) : 1);
  // Where intel-gen4asm takes only an index, as in f0.1, its first byte can only have been meant.
  if (operand.is(Special::Flag) && operand.subRegister == 1 && sizeOf(operand.type) == 2)
    byte = 2;
  if (isDoubleWordRegister(operand) && operand.subRegister < 4)
    byte = operand.subRegister * sizeOf(operand.type);
  if (byte >= registerBytes)
    userError("the sub-register lies beyond the register's 32 bytes", operand.place);
  operand.byte = byte;
}

Region OperandParser::region() {
  std::array<std::uint8_t, 3> numbers{};
  unsigned count = 0;
  do
    numbers[count++] = scanner.bounded(0, 32, "a part of a region");
  while (count < 3 && (scanner.take(",") || scanner.take(";")));
  scanner.expect(">");
  if (count == 2)
    return {Region::addressed, numbers[0], numbers[1]};
  return count == 1 ? Region{numbers[0], 1, 0} : Region{numbers[0], numbers[1], numbers[2]};
}

std::uint8_t OperandParser::stride() {
  const std::uint8_t value = scanner.bounded(1, 4, "the destination's stride");
  scanner.expect(">");
  return value;
}

void OperandParser::channels(ParsedOperand &operand, bool isDestination) {
  if (operand.hasChannels || scanner.atDigit(1) || !scanner.take("."))
    return;
  operand.hasChannels = true;
  // The channels have one case, so that `.xW` is a channel and a type.
  const auto isCapital = [&] {
    return scanner.peekName().starts_with(upperCase(std::string(1, scanner.peek())));
  };
  const bool areCapitals = isCapital();
  unsigned count = 0, mask = 0, swizzle = 0;
  for (std::size_t at = 0;
       count < 4 && (at = channelNames.find(scanner.peek())) < 4 && isCapital() == areCapitals;
       ++count) {
    if (isDestination && mask >> at != 0)
      scanner.fail("a write mask names its channels once, in the order xyzw");
    scanner.take(channelNames.substr(at, 1));
    mask |= 1U << at;
    swizzle |= at << (2 * count);
  }
  if (isDestination)
    operand.writeMask = mask;
  else if (count == 1 || count == 4)
    operand.swizzle = count == 1 ? swizzle * 0x55 : swizzle;
  else
    userError("a swizzle names one channel or four", operand.place);
}

void OperandParser::typeAndChannels(ParsedOperand &operand, bool isDestination) {
  channels(operand, isDestination);
  if (const auto written = type()) {
    if (isVector(*written))
      userError(fmt::format("only an immediate has type {}", nameOf(*written)), operand.place);
    operand.type = *written;
    operand.hasType = true;
  }
  channels(operand, isDestination);
  placeInRegister(operand);
}

ParsedOperand OperandParser::destination() {
  ParsedOperand operand;
  const Declared *const name = registerName(operand);
  operand.hasRegion = scanner.take("<");
  operand.region.horizontal = operand.hasRegion ? stride() : (name != nullptr ? name->stride : 1);
  typeAndChannels(operand, true);
  return operand;
}

bool OperandParser::atImmediate() {
  const std::size_t sign = scanner.peek() == '-' ? 1 : 0;
  return scanner.atDigit(scanner.peek(sign) == '.' ? sign + 1 : sign) ||
         (scanner.peek(sign) == '(' && scanner.peek(sign + 1) != 'a') ||
         scanner.peekName() == "bits";
}

ParsedOperand OperandParser::immediate() {
  ParsedOperand operand;
  operand.place = scanner.place();
  operand.file = File::Immediate;
  const bool isBits = scanner.takeName("bits");
  const std::optional<double> real = isBits ? std::nullopt : scanner.real();
  const std::int64_t integer = real ? 0 : (isBits ? scanner.factor() : scanner.expression());
  const std::optional<Type> written = type();
  operand.hasType = written.has_value();
  operand.type = written.value_or(Type::D);
  const auto fail = [&](std::string_view message) { userError(message, operand.place); };

  if (operand.type == Type::DF || sizeOf(operand.type) == 1)
    fail(fmt::format("Gen7 has no immediates of type {}", nameOf(operand.type)));
  if (real && operand.type != Type::F)
    fail("a number with a decimal point or an exponent needs the type F, as in 1.5F");
  operand.immediate = std::uint32_t(integer);
  if (isBits)
    return operand;
  if (operand.type == Type::F) {
    const auto value = float(real.value_or(double(integer)));
    if (std::isinf(value))
      fail("the number is too large for a float");
    operand.immediate = std::bit_cast<std::uint32_t>(value);
  } else if (operand.type == Type::W || operand.type == Type::UW) {
    const std::uint32_t high = operand.immediate >> 16, low = operand.immediate & 0xffff;
    if (high != 0 && high != 0xffff && high != low)
      fail(fmt::format("{} does not fit in a word", integer));
    operand.immediate = low * 0x10001;
  }
  return operand;
}

ParsedOperand OperandParser::source() {
  if (atImmediate())
    return immediate();
  ParsedOperand operand;
  const bool negate = scanner.take("-");
  const bool absolute = scanner.take("(abs)");
  const Declared *const name = registerName(operand);
  operand.negate = negate;
  operand.absolute = absolute;
  if (operand.is(Special::Null))
    operand.type = Type::UD;
  if (scanner.take("<")) {
    operand.region = region();
    operand.hasRegion = true;
  } else if (name != nullptr) {
    operand.region = name->region;
    operand.hasRegion = true;
  }
  typeAndChannels(operand, false);
  return operand;
}

void OperandParser::declaration() {
  const SourcePlace place = scanner.place();
  const std::string name(scanner.name("a name"));
  if (registerNamed(name) || isIndirectFile(name))
    userError(fmt::format("'{}' is a register", name), place);
  const auto key = [&](std::string_view word, bool isNeeded) {
    const bool found = scanner.takeName(word);
    if (found)
      scanner.expect("=");
    else if (isNeeded)
      scanner.expected(word);
    return found;
  };
  Declared entry;
  key("Base", true);
  registerName(entry.base);
  key("ElementSize", true);
  scanner.expression();
  if (key("SrcRegion", false)) {
    scanner.expect("<");
    entry.region = region();
  }
  if (key("DstRegion", false)) {
    scanner.expect("<");
    entry.stride = stride();
  }
  key("Type", true);
  entry.base.type = type().value_or(defaultType);

  const auto facts = [](const Declared &of) {
    return std::tuple(of.base.number, of.base.subRegister, of.base.type, of.base.address,
                      of.base.displacement, of.region, of.stride);
  };
  if (facts(declared.try_emplace(name, entry).first->second) != facts(entry))
    userError(fmt::format("'{}' has been declared as something else", name), place);
}

} // namespace heddle::gen7

// The liveness of rax, followed from a return address along every path:
//
//   call cudaFree         call cudaFree        call cudaFree
//   test eax, eax         xor  eax, eax        pop  rbp
//   (used)                (discarded)          ret     (as the next caller decides)
//
// A copy counts as a use, and so does whatever cannot be followed.

#include "tools/check/report/ResultUse.h"

#include "tools/check/report/Symbolizer.h"

#include <Zydis/Zydis.h>

#include <set>

namespace heddle::check {
namespace {

#ifdef __x86_64__
constexpr bool canDecode = true;
#else
constexpr bool canDecode = false;
#endif

constexpr std::size_t maxInstructions = 2000;

struct Point {
  std::uintptr_t address = 0;
  std::size_t frame = 0;
  /// Where the function that has been stepped into returns to, or 0. A compiler may know that a
  /// local function leaves rax alone, and keep the result there.
  std::uintptr_t resume = 0;
  bool hasLowByte = true; ///< Before a variadic call, al alone is set.

  auto operator<=>(const Point &) const = default;
};

class Instruction {
public:
  bool decode(std::uintptr_t at) {
    address = at;
    const std::optional binary = LoadedBinary::holding(reinterpret_cast<void *>(at));
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return binary && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, reinterpret_cast<void *>(at),
                                                         binary->segmentEnd - at, &form,
                                                         operandArray.data()));
  }

  [[nodiscard]] ZydisInstructionCategory category() const { return form.meta.category; }
  [[nodiscard]] std::uintptr_t next() const { return address + form.length; }

  /// 0 if it is not direct.
  [[nodiscard]] std::uintptr_t target() const {
    const ZydisDecodedOperand &operand = operandArray[0];
    return operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? next() + operand.imm.value.s : 0;
  }

  /// A jump through the global offset table, to a function that sets rax as it likes.
  [[nodiscard]] bool leavesBinary() const {
    const ZydisDecodedOperand &operand = operandArray[0];
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RIP;
  }

  [[nodiscard]] bool endsProgram() const {
    return form.mnemonic == ZYDIS_MNEMONIC_UD2 || form.mnemonic == ZYDIS_MNEMONIC_HLT ||
           form.mnemonic == ZYDIS_MNEMONIC_INT3;
  }

  [[nodiscard]] bool reads(bool hasLowByte) const {
    if (form.mnemonic == ZYDIS_MNEMONIC_NOP || isZeroing())
      return false;
    for (const ZydisDecodedOperand &operand : operands()) {
      if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY &&
          (isResult(operand.mem.base) || isResult(operand.mem.index)))
        return true;
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && isResult(operand.reg.value) &&
          (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 &&
          (hasLowByte || operand.reg.value != ZYDIS_REGISTER_AL))
        return true;
    }
    return false;
  }

  [[nodiscard]] bool overwrites(ZydisRegister name) const {
    for (const ZydisDecodedOperand &operand : operands())
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value == name &&
          (operand.actions & ZYDIS_OPERAND_ACTION_WRITE) != 0)
        return true;
    return false;
  }

private:
  static bool isResult(ZydisRegister name) {
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) == ZYDIS_REGISTER_RAX;
  }

  [[nodiscard]] std::span<const ZydisDecodedOperand> operands() const {
    return std::span(operandArray).first(form.operand_count);
  }

  [[nodiscard]] bool isZeroing() const {
    const ZydisDecodedOperand &left = operandArray[0];
    const ZydisDecodedOperand &right = operandArray[1];
    return form.mnemonic == ZYDIS_MNEMONIC_XOR && left.type == ZYDIS_OPERAND_TYPE_REGISTER &&
           right.type == ZYDIS_OPERAND_TYPE_REGISTER && left.reg.value == right.reg.value;
  }

  std::uintptr_t address = 0;
  ZydisDecodedInstruction form{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operandArray{};
};

class Search {
public:
  explicit Search(std::span<void *const> returnAddresses) : returnAddresses(returnAddresses) {}

  bool findsNoUse() {
    if (!returnTo(0, true))
      return false;
    for (std::set<Point> seen; !open.empty();) {
      const Point point = open.back();
      open.pop_back();
      if (seen.insert(point).second && (seen.size() > maxInstructions || !step(point)))
        return false;
    }
    return true;
  }

private:
  bool returnTo(std::size_t frame, bool hasLowByte) {
    if (frame < returnAddresses.size())
      open.push_back(
          {reinterpret_cast<std::uintptr_t>(returnAddresses[frame]), frame, 0, hasLowByte});
    return frame < returnAddresses.size();
  }

  /// Returns false if the result may be used here. Else it adds the points that follow.
  bool step(Point point) {
    Instruction instruction;
    // A callee gets no argument in rax, though it may push it to align the stack.
    if (!instruction.decode(point.address) ||
        (point.resume == 0 && instruction.reads(point.hasLowByte)))
      return false;
    if (instruction.overwrites(ZYDIS_REGISTER_RAX) || instruction.overwrites(ZYDIS_REGISTER_EAX) ||
        instruction.endsProgram())
      return true;
    point.hasLowByte = point.hasLowByte && !instruction.overwrites(ZYDIS_REGISTER_AL);
    const auto goTo = [&](std::uintptr_t address, std::uintptr_t resume) {
      open.push_back({address, point.frame, resume, point.hasLowByte});
      return true;
    };

    switch (instruction.category()) {
    case ZYDIS_CATEGORY_RET:
      return point.resume != 0 ? goTo(point.resume, 0)
                               : returnTo(point.frame + 1, point.hasLowByte);
    case ZYDIS_CATEGORY_CALL:
      return instruction.target() == 0 || point.resume != 0 ||
             goTo(instruction.target(), instruction.next());
    case ZYDIS_CATEGORY_UNCOND_BR:
      return instruction.target() != 0 ? goTo(instruction.target(), point.resume)
                                       : instruction.leavesBinary();
    case ZYDIS_CATEGORY_COND_BR:
      return instruction.target() != 0 && goTo(instruction.target(), point.resume) &&
             goTo(instruction.next(), point.resume);
    default:
      return goTo(instruction.next(), point.resume);
    }
  }

  std::span<void *const> returnAddresses;
  std::vector<Point> open;
};

} // namespace

bool isResultDiscarded(std::span<void *const> returnAddresses) {
  return canDecode && Search(returnAddresses).findsNoUse();
}

} // namespace heddle::check

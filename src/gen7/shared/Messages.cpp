#include "gen7/shared/Messages.h"

#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

using enum Access::Kind;
using enum SharedFunction;

/// Every access is complete when its message is, so only other workers need ordering.
void fence(const Request &) { std::atomic_thread_fence(std::memory_order_seq_cst); }

void writeTarget(const Request &request) { request.resources.writeRenderTarget(request.message); }

struct PortMessage {
  SharedFunction port;
  unsigned type;
  std::string_view name;
  Access::Kind kind;
  void (*perform)(const Request &);
};

constexpr auto portMessages = std::to_array<PortMessage>({
#define MESSAGE(port, type, listed, name, kind, function) {port, type, name, kind, function},
#include "gen7/isa/PortMessages.def"
});

enum AtomicCode : std::uint8_t {
  WideCompareAndWrite,
  And,
  Or,
  Xor,
  Move,
  Increment,
  Decrement,
  Add,
  Subtract,
  ReverseSubtract,
  SignedMaximum,
  SignedMinimum,
  Maximum,
  Minimum,
  CompareAndWrite,
  Predecrement,
};

std::uint32_t combine(unsigned code, std::uint32_t old, std::uint32_t first, std::uint32_t second) {
  switch (code) {
  case And:
    return old & first;
  case Or:
    return old | first;
  case Xor:
    return old ^ first;
  case Move:
    return first;
  case Increment:
    return old + 1;
  case Add:
    return old + first;
  case Subtract:
    return old - first;
  case ReverseSubtract:
    return first - old;
  case SignedMaximum:
    return std::max(static_cast<std::int32_t>(old), static_cast<std::int32_t>(first));
  case SignedMinimum:
    return std::min(static_cast<std::int32_t>(old), static_cast<std::int32_t>(first));
  case Maximum:
    return std::max(old, first);
  case Minimum:
    return std::min(old, first);
  case CompareAndWrite:
    return old == first ? second : old;
  default:
    return old - 1;
  }
}

} // namespace

void serve(const Message &message, Resources &resources) {
  const unsigned type = message.descriptor >> 14 & 15;
  switch (message.function) {
  case SharedFunction::Sampler:
    return sample({message, resources, "a sampler message", Read});
  case DataCache:
    if ((message.descriptor >> 18 & 1) == 0)
      break;
    if ((message.descriptor >> 17 & 1) != 0)
      return moveScratchBlock({message, resources, "a scratch block write", Write});
    return moveScratchBlock({message, resources, "a scratch block read", Read});
  case SamplerCache:
  case RenderCache:
  case ConstantCache:
    break;
  case Urb:
    throw Fault(Fault::Kind::Unsupported, "a message to the URB");
  case MotionEstimation:
    throw Fault(Fault::Kind::Unsupported, "video motion estimation");
  case PixelInterpolator:
    throw Fault(Fault::Kind::Unsupported, "a message to the pixel interpolator");
  default:
    throw Fault(Fault::Kind::Malformed, fmt::format("there is no shared function {}",
                                                    static_cast<unsigned>(message.function)));
  }
  for (const PortMessage &row : portMessages)
    if (row.port == message.function && row.type == type)
      return row.perform({message, resources, row.name, row.kind});
  throw Fault(Fault::Kind::Malformed,
              fmt::format("the data port's shared function {} has no message of type {}",
                          static_cast<unsigned>(message.function), type));
}

void Request::refuse(std::string_view complaint) const {
  throw Fault(Fault::Kind::Malformed, fmt::format("{} {}", name, complaint));
}

void Request::warn(Fault::Kind faultKind, std::string_view complaint) const {
  if (message.listener)
    message.listener->mistake(Fault(faultKind, fmt::format("{} {}", name, complaint)));
}

const Register &Request::header() const {
  if (!message.hasHeader() || message.payload.empty())
    refuse("needs a header");
  return message.payload.front();
}

std::span<const Register> Request::body(std::size_t registers, std::size_t responses) const {
  const std::size_t first = message.hasHeader() ? 1 : 0;
  if (message.payload.size() < first + registers)
    refuse(fmt::format("of this shape needs a message length of {}, and has {}", first + registers,
                       message.payload.size()));
  if (message.response.size() < responses)
    refuse(fmt::format("of this shape needs a response length of {}, and has {}", responses,
                       message.response.size()));
  return message.payload.subspan(first);
}

AtomicOperation::AtomicOperation(const Request &request) : code(request.bits(11, 8)) {
  if (code == WideCompareAndWrite)
    throw Fault(Fault::Kind::Unsupported, "the atomic operation CMPWR8B");
}

unsigned AtomicOperation::operands() const {
  if (code == Increment || code == Decrement || code == Predecrement)
    return 0;
  return code == CompareAndWrite ? 2 : 1;
}

std::uint32_t AtomicOperation::apply(std::byte *word, std::uint32_t first,
                                     std::uint32_t second) const {
  auto *target = reinterpret_cast<std::uint32_t *>(word);
  if (reinterpret_cast<std::uintptr_t>(word) % sizeof *target != 0)
    throw Fault(Fault::Kind::Misaligned,
                "the surface of an atomic operation needs an address and a pitch that are "
                "multiples of 4");
  const std::atomic_ref value(*target);
  std::uint32_t old = value.load(std::memory_order_relaxed);
  while (!value.compare_exchange_weak(old, combine(code, old, first, second)))
    ;
  return code == Predecrement ? old - 1 : old;
}

} // namespace heddle::gen7

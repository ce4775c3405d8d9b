#include "api/nccl/Call.h"

#include <fmt/core.h>

namespace heddle::nccl {
namespace {

/// How many blocks a buffer has.
enum class Blocks : std::uint8_t { None, One, Each, OneAtRoot, EachAtRoot };

struct Form {
  const char *name;
  Blocks input;
  Blocks output;
};

using enum Blocks;
constexpr auto forms = std::to_array<Form>({
    {"ncclAllReduce", One, One},
    {"ncclReduce", One, OneAtRoot},
    {"ncclReduceScatter", Each, One},
    {"ncclBroadcast", OneAtRoot, One},
    {"ncclAllGather", One, Each},
    {"ncclAlltoAll", Each, Each},
    {"ncclGather", One, EachAtRoot},
    {"ncclScatter", EachAtRoot, One},
    {"ncclSend", One, None},
    {"ncclRecv", None, One},
});

constexpr std::array<std::pair<const char *, std::size_t>, ncclNumTypes> types{{
    {"ncclInt8", 1},
    {"ncclUint8", 1},
    {"ncclInt32", 4},
    {"ncclUint32", 4},
    {"ncclInt64", 8},
    {"ncclUint64", 8},
    {"ncclFloat16", 2},
    {"ncclFloat32", 4},
    {"ncclFloat64", 8},
    {"ncclBfloat16", 2},
    {"ncclFloat8e4m3", 1},
    {"ncclFloat8e5m2", 1},
}};

constexpr std::array reductions{"ncclSum", "ncclProd", "ncclMax",
                                "ncclMin", "ncclAvg",  "a scaled sum"};

const Form &formOf(Operation operation) { return forms.at(static_cast<std::size_t>(operation)); }

} // namespace

const char *nameOf(Operation operation) { return formOf(operation).name; }

std::size_t sizeOf(ncclDataType_t type) { return types.at(type).second; }

bool Shape::hasRoot() const {
  return formOf(operation).input >= OneAtRoot || formOf(operation).output >= OneAtRoot;
}

bool Shape::isValid() const {
  return operation <= Operation::Receive && typeNumber < ncclNumTypes && reduction <= scaledSum;
}

bool Shape::agreesWith(const Shape &other) const {
  if (blockBytes() != other.blockBytes())
    return false;
  return !isCollective() ||
         (operation == other.operation && root == other.root &&
          (!reduces() || (typeNumber == other.typeNumber && reduction == other.reduction)));
}

std::string Shape::text() const {
  std::string text =
      fmt::format("{} of {} {}", nameOf(operation), count, types.at(typeNumber).first);
  if (reduces())
    text += fmt::format(" by {}", reductions.at(reduction));
  if (hasRoot())
    text += fmt::format(" with root {}", root);
  else if (!isCollective())
    text += fmt::format(" {} rank {}", operation == Operation::Send ? "to" : "from", root);
  return text;
}

Call Call::of(const Shape &shape, const void *input, void *output, int rank, int ranks) {
  const auto bytesOf = [&](Blocks blocks) -> std::size_t {
    if (blocks == None || (blocks >= OneAtRoot && rank != shape.root))
      return 0;
    return shape.blockBytes() * (blocks == Each || blocks == EachAtRoot ? ranks : 1);
  };
  const Form &form = formOf(shape.operation);
  return {shape,
          {static_cast<const std::byte *>(input), bytesOf(form.input)},
          {static_cast<std::byte *>(output), bytesOf(form.output)}};
}

} // namespace heddle::nccl

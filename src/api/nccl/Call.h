// One rank's part in a collective operation, or a send or a receive.

#pragma once

#include "api/nccl/Problem.h"

#include <array>
#include <optional>
#include <span>

namespace heddle::nccl {

enum class Operation : std::uint8_t {
  AllReduce,
  Reduce,
  ReduceScatter,
  Broadcast,
  AllGather,
  AllToAll,
  Gather,
  Scatter,
  Send,
  Receive,
};

[[nodiscard]] const char *nameOf(Operation operation);
[[nodiscard]] std::size_t sizeOf(ncclDataType_t type);

/// What ranks have to agree on. Every message carries it.
struct Shape {
  /// Stands for any operation of ncclRedOpCreatePreMulSum's.
  static constexpr std::uint8_t scaledSum = ncclNumOps;

  Operation operation = Operation::AllReduce;
  std::uint8_t typeNumber = 0;
  std::uint8_t reduction = ncclSum;
  std::uint8_t unused = 0;
  std::int32_t root = 0; ///< Or the other side of a send or a receive.
  std::uint64_t count = 0;

  [[nodiscard]] ncclDataType_t type() const { return static_cast<ncclDataType_t>(typeNumber); }
  [[nodiscard]] std::size_t blockBytes() const { return count * sizeOf(type()); }
  [[nodiscard]] bool reduces() const { return operation <= Operation::ReduceScatter; }
  [[nodiscard]] bool isCollective() const { return operation < Operation::Send; }
  [[nodiscard]] bool hasRoot() const;
  /// For one that has come from another rank.
  [[nodiscard]] bool isValid() const;
  [[nodiscard]] bool agreesWith(const Shape &other) const;
  /// As in "ncclReduce of 4 ncclFloat32 with ncclSum and root 0".
  [[nodiscard]] std::string text() const;
};

/// What a rank multiplies its input by before a sum.
struct Scale {
  ncclDataType_t type = ncclFloat32;
  const void *onDevice = nullptr; ///< It is read as the call runs.
  alignas(8) std::array<std::byte, 8> value{};

  [[nodiscard]] const void *address() const {
    return onDevice != nullptr ? onDevice : value.data();
  }
};

struct Call {
  Shape shape;
  /// Empty where this rank has none.
  std::span<const std::byte> input{};
  std::span<std::byte> output{};
  std::optional<Scale> scale{};

  /// Works out the buffers' sizes.
  [[nodiscard]] static Call of(const Shape &shape, const void *input, void *output, int rank,
                               int ranks);
};

} // namespace heddle::nccl

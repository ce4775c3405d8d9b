// A collective call as rounds, in each of which every rank sends every other one message, if only
// an empty one. So each rank sees all the others' Shapes, and finds any mismatch itself.
//
// A call that only moves data has one round. A reduction goes through its buffer in chunks: each
// rank gathers the operands of the part that it reduces, and a large ncclAllReduce then shares the
// parts in a second round.

#pragma once

#include "api/nccl/Mesh.h"

namespace heddle::nccl {

class Collective {
public:
  Collective(const Call &call, Mesh &mesh) : call(call), mesh(mesh) {}

  /// For when the mesh's collective channel is not busy. Starts the next round, or returns false.
  bool advance();

private:
  enum class Step : std::uint8_t { Start, Reduce, NextChunk, End };

  /// Bytes of the input.
  struct Part {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  void move();
  void gatherOperands();
  void reduceOwnPart();
  void shareParts();

  /// Whether ranks reduce different parts of an ncclAllReduce, or each the whole.
  [[nodiscard]] bool isSliced() const;
  [[nodiscard]] std::size_t chunkBytes() const;
  /// What `rank` reduces of the current chunk.
  [[nodiscard]] Part partOf(int rank) const;

  const Call &call;
  Mesh &mesh;
  Step step = Step::Start;
  std::size_t doneBytes = 0;
  std::vector<const std::byte *> operands;
  std::vector<std::byte> copyOfInput;
};

} // namespace heddle::nccl

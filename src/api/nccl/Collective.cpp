#include "api/nccl/Collective.h"

#include "api/nccl/Arithmetic.h"

#include <algorithm>
#include <cstring>

namespace heddle::nccl {
namespace {

/// The most that one rank reduces in a round. A socket's buffer holds it, and so does a cache.
constexpr std::size_t maxPartBytes = std::size_t{128} << 10;
/// Below this, a second round costs more than every rank's doing all the work.
constexpr std::size_t maxUnslicedBytes = std::size_t{16} << 10;

/// The whole of a buffer that has one block or none.
template <typename Byte>
std::span<Byte> blockOf(std::span<Byte> buffer, std::size_t blockBytes, int rank) {
  return buffer.size() > blockBytes ? buffer.subspan(rank * blockBytes, blockBytes) : buffer;
}

} // namespace

bool Collective::advance() {
  if (step == Step::Reduce) {
    reduceOwnPart();
    step = Step::NextChunk;
    if (isSliced()) {
      shareParts();
      return true;
    }
  }
  if (step == Step::NextChunk)
    step = (doneBytes += chunkBytes()) < call.shape.blockBytes() ? Step::Start : Step::End;
  if (step == Step::End)
    return false;
  if (call.shape.reduces())
    gatherOperands();
  else
    move();
  step = call.shape.reduces() ? Step::Reduce : Step::End;
  return true;
}

void Collective::move() {
  const Shape &shape = call.shape;
  std::span input = call.input;
  if (shape.operation == Operation::AllToAll && input.data() == call.output.data()) {
    copyOfInput.assign(input.begin(), input.end());
    input = copyOfInput;
  }
  const bool goesToRoot = shape.operation == Operation::Gather;
  const bool comesFromRoot = shape.hasRoot() && !goesToRoot;
  for (int peer = 0; peer < mesh.size(); ++peer) {
    const std::span given = goesToRoot && peer != shape.root
                                ? input.first(0)
                                : blockOf(input, shape.blockBytes(), peer);
    const std::span taken = comesFromRoot && peer != shape.root
                                ? call.output.first(0)
                                : blockOf(call.output, shape.blockBytes(), peer);
    if (peer != mesh.rank) {
      mesh.to(peer).send(shape, given);
      mesh.to(peer).receive(shape, taken);
    } else if (!given.empty() && given.data() != taken.data()) {
      std::memmove(taken.data(), given.data(), given.size());
    }
  }
}

bool Collective::isSliced() const {
  return call.shape.operation == Operation::AllReduce && call.shape.blockBytes() > maxUnslicedBytes;
}

std::size_t Collective::chunkBytes() const {
  return std::min(call.shape.blockBytes() - doneBytes,
                  maxPartBytes * (isSliced() ? mesh.size() : 1));
}

Collective::Part Collective::partOf(int rank) const {
  const Shape &shape = call.shape;
  if (shape.operation == Operation::ReduceScatter)
    return {(rank * shape.blockBytes()) + doneBytes, chunkBytes()};
  if (!isSliced())
    return {doneBytes, shape.hasRoot() && rank != shape.root ? 0 : chunkBytes()};
  const std::size_t element = sizeOf(shape.type());
  const auto startOf = [&](int each) {
    return chunkBytes() / element * each / mesh.size() * element;
  };
  return {doneBytes + startOf(rank), startOf(rank + 1) - startOf(rank)};
}

void Collective::gatherOperands() {
  // Each rank has a place for what comes from it, and one for what is scaled for it.
  const std::size_t placeBytes = std::min(chunkBytes(), maxPartBytes);
  mesh.scratch.resize(std::max(mesh.scratch.size(), placeBytes * 2 * mesh.size()));
  operands.clear();
  for (int peer = 0; peer < mesh.size(); ++peer) {
    const std::span places = std::span(mesh.scratch).subspan(placeBytes * 2 * peer);
    const Part part = partOf(peer);
    std::span given = call.input.subspan(part.offset, part.bytes);
    if (call.scale) {
      const std::span scaled = places.subspan(placeBytes, part.bytes);
      multiply(*call.scale, given.data(), scaled);
      given = scaled;
    }
    operands.push_back(peer == mesh.rank ? given.data() : places.data());
    if (peer != mesh.rank) {
      mesh.to(peer).send(call.shape, given);
      mesh.to(peer).receive(call.shape, places.first(partOf(mesh.rank).bytes));
    }
  }
}

void Collective::reduceOwnPart() {
  if (const Part own = partOf(mesh.rank); own.bytes != 0)
    reduce(call.shape, operands,
           call.output.subspan(isSliced() ? own.offset : doneBytes, own.bytes));
}

void Collective::shareParts() {
  const auto outputOf = [&](int rank) {
    return call.output.subspan(partOf(rank).offset, partOf(rank).bytes);
  };
  for (int peer = 0; peer < mesh.size(); ++peer) {
    if (peer != mesh.rank) {
      mesh.to(peer).send(call.shape, outputOf(mesh.rank));
      mesh.to(peer).receive(call.shape, outputOf(peer));
    }
  }
}

} // namespace heddle::nccl

#include "compiler/cpu/vector/LaneRuns.h"

#include "compiler/Vectors.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace heddle {
namespace {

/// Transposes each square of as many lanes as there are vectors, with the interleaving shuffles
/// that stay within 16 bytes of a register.
Parts transposeSquares(LaneBuilder &builder, Parts vectors) {
  const auto side = static_cast<int>(vectors.size());
  const auto lanes = static_cast<int>(builder.lanes);
  for (int round = 1; round < side; round *= 2) {
    Parts next;
    for (const int index : seq(side))
      next.push_back(builder.CreateShuffleVector(
          vectors[index / 2], vectors[(index / 2) + (side / 2)],
          map_to_vector(seq(lanes), [&](int lane) {
            const int place = lane % side;
            return lane - place + (index % 2 * side / 2) + (place / 2) + (place % 2 * lanes);
          })));
    vectors = next;
  }
  return vectors;
}

unsigned sideFor(Type *type) { return maxRunBytes * 8 / type->getScalarSizeInBits(); }

} // namespace

Parts gatherRuns(LaneBuilder &builder, const LaneScalars &addressOf, Type *type, unsigned count,
                 Align alignment) {
  const unsigned side = sideFor(type);
  std::vector<Parts> rows(side);
  for (const unsigned lane : seq(builder.lanes)) {
    Value *run =
        builder.CreateAlignedLoad(FixedVectorType::get(type, count), addressOf(lane), alignment);
    rows[lane % side].push_back(
        builder.CreateShuffleVector(run, createSequentialMask(0, count, side - count)));
  }
  Parts fields = transposeSquares(
      builder, map_to_vector<1>(rows, [&](const Parts &row) { return joinSlices(builder, row); }));
  fields.truncate(count);
  return fields;
}

void scatterRuns(LaneBuilder &builder, const LaneScalars &addressOf, ArrayRef<Value *> fields,
                 Align alignment) {
  Type *type = fields.front()->getType();
  const unsigned side = sideFor(type);
  Parts rows(fields);
  rows.resize(side, PoisonValue::get(type));
  rows = transposeSquares(builder, rows);
  for (const unsigned lane : seq(builder.lanes)) {
    Value *run = sliceOf(builder, rows[lane % side], lane - (lane % side), fields.size());
    builder.CreateAlignedStore(run, addressOf(lane), alignment);
  }
}

} // namespace heddle

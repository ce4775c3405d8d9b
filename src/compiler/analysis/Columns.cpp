#include "compiler/analysis/Columns.h"

#include "kernel/KernelForm.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace PatternMatch;

namespace heddle {
namespace {

/// The low bits that an integer always has in each lane.
struct Residue {
  unsigned bits = 32;
  std::array<std::uint64_t, Shape::maxLanes> lanes{};

  void add(const Residue &term, std::uint64_t scale) {
    bits = std::min(bits, term.bits + countr_zero(scale));
    for (auto [sum, lane] : zip(lanes, term.lanes))
      sum += lane * scale;
  }
};

/// A shape forgets its base's alignment where a sum varies or may wrap, so those are taken apart.
Residue residueOf(const Value *value, const ShapeAnalysis &shapes, const DataLayout &layout,
                  unsigned depth = 6) {
  Residue residue;
  residue.bits = std::min(residue.bits, value->getType()->getIntegerBitWidth());
  auto add = [&](const Value *term, std::uint64_t scale) {
    residue.add(residueOf(term, shapes, layout, depth - 1), scale);
  };
  if (operationOf(value) == Operation::Diversion)
    return residue;
  const Value *left = nullptr;
  const Value *right = nullptr;
  if (depth > 0 && match(value, m_ZExtOrSExt(m_Value(left)))) {
    add(left, 1);
  } else if (depth > 0 && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
    add(left, 1);
    add(right, 1);
  } else if (const Shape &shape = shapes.of(value); shape.alignment() > 0) {
    residue.bits = std::min(residue.bits, shape.alignment());
    for (unsigned lane = 0; lane < shape.lanes(); ++lane)
      residue.lanes[lane] = shape.offset(lane);
  } else {
    residue.bits = std::min(residue.bits, computeKnownBits(value, layout).countMinTrailingZeros());
  }
  return residue;
}

/// An access of `bytes` at `table + offset`.
struct Column {
  const Value *table;
  Residue offset;
  std::uint64_t bytes;
};

Column columnOf(const Instruction &access, const ShapeAnalysis &shapes) {
  const DataLayout &layout = access.getDataLayout();
  const MemoryLocation location = MemoryLocation::get(&access);
  Column column{location.Ptr->stripPointerCasts(), {}, location.Size.getValue()};
  while (const auto *address = dyn_cast<GEPOperator>(column.table)) {
    SmallMapVector<Value *, APInt, 4> terms;
    APInt constant(64, 0);
    if (!address->collectOffset(layout, 64, terms, constant))
      break;
    for (std::uint64_t &lane : column.offset.lanes)
      lane += constant.getZExtValue();
    for (const auto &[index, scale] : terms)
      column.offset.add(residueOf(index, shapes, layout), scale.getZExtValue());
    column.table = address->getPointerOperand()->stripPointerCasts();
  }
  return column;
}

} // namespace

bool keepToOwnColumns(const Instruction &first, const Instruction &second,
                      const ShapeAnalysis &shapes) {
  const Column ours = columnOf(first, shapes);
  const Column theirs = columnOf(second, shapes);
  const auto *definition = dyn_cast<Instruction>(ours.table);
  if (ours.table != theirs.table || !shapes.of(ours.table).isUniform() ||
      (definition && shapes.order().loops()[definition->getParent()]))
    return false;

  const auto row = maskTrailingOnes<std::uint64_t>(std::min(ours.offset.bits, theirs.offset.bits));
  for (const unsigned lane : seq(shapes.lanes())) {
    for (const unsigned other : seq(shapes.lanes())) {
      const std::uint64_t gap = theirs.offset.lanes[other] - ours.offset.lanes[lane];
      if (other != lane && ((gap & row) < ours.bytes || (-gap & row) < theirs.bytes))
        return false;
    }
  }
  return true;
}

} // namespace heddle

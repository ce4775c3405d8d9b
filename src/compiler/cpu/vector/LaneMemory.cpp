#include "compiler/cpu/vector/LaneMemory.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace heddle {
namespace {

/// A wide access and its permutes beat a gather while at least one element in this many is used.
constexpr std::int64_t maxLoadSparseness = 8;
constexpr std::int64_t maxStoreSparseness = 4;

unsigned lengthOf(const Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// The starts and lengths of pieces whose lengths are powers of two. LLVM takes a mask of any other
/// length apart bit by bit.
SmallVector<std::pair<unsigned, unsigned>> piecesOf(unsigned length) {
  SmallVector<std::pair<unsigned, unsigned>> pieces;
  for (unsigned first = 0; first < length; first += pieces.back().second)
    pieces.emplace_back(first, bit_floor(length - first));
  return pieces;
}

/// No piece may be longer than those before it together.
Value *concatenate(LaneBuilder &builder, ArrayRef<Value *> pieces) {
  Value *whole = pieces.front();
  for (Value *piece : pieces.drop_front())
    whole = concatenateVectors(builder, {whole, piece});
  return whole;
}

bool hasRepeats(const Span &span) {
  SmallBitVector taken(span.elements);
  for (const auto &field : span.places) {
    for (int place : field) {
      if (place >= 0 && taken[place])
        return true;
      if (place >= 0)
        taken.set(place);
    }
  }
  return false;
}

} // namespace

std::optional<std::vector<Span>> findSpans(const Shape &address,
                                           ArrayRef<std::int64_t> fieldOffsets,
                                           unsigned elementBytes, bool stores) {
  if (address.isVarying())
    return std::nullopt;
  const std::int64_t size = elementBytes;
  std::int64_t budget = static_cast<std::int64_t>(address.lanes() * fieldOffsets.size()) *
                        (stores ? maxStoreSparseness : maxLoadSparseness);
  const std::int64_t reach = budget * size;

  std::vector<Span> spans;
  for (unsigned leader : address.leaders()) {
    auto [least, greatest] = address.extent(leader);
    if (least < -reach || greatest > reach)
      return std::nullopt;
    Span span{leader, least + *min_element(fieldOffsets), 0, {}};
    const std::int64_t elements = ((greatest + *max_element(fieldOffsets) - span.start) / size) + 1;
    budget -= elements;
    if (budget < 0)
      return std::nullopt;
    span.elements = elements;

    for (std::int64_t field : fieldOffsets) {
      auto &places = span.places.emplace_back(address.lanes(), -1);
      for (unsigned lane = leader; lane < address.lanes(); ++lane) {
        if (address.leader(lane) != leader)
          continue;
        const std::int64_t bytes = address.distance(lane) + field - span.start;
        if (bytes % size != 0)
          return std::nullopt;
        places[lane] = static_cast<int>(bytes / size);
      }
    }
    if (stores && hasRepeats(span))
      return std::nullopt;
    spans.push_back(std::move(span));
  }
  return spans;
}

LaneMemory::LaneMemory(LaneBuilder &builder, const Machine &machine, Value *mask, Type *type,
                       Align alignment, Slack slack)
    : builder(builder), machine(machine), mask(mask), type(type),
      elementBytes(builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type)),
      alignment(alignment), slack(slack) {}

Parts LaneMemory::load(ArrayRef<Span> spans, ArrayRef<Value *> leaders) {
  Parts fields(spans.front().places.size(), nullptr);
  for (auto [span, leader] : zip_equal(spans, leaders)) {
    Value *loaded = loadSpan(span, builder.CreatePtrAdd(leader, builder.getInt64(span.start)),
                             spans.size() == 1);
    for (auto [field, places] : zip_equal(fields, span.places)) {
      Value *ours = builder.CreateShuffleVector(loaded, places);
      auto blend = map_to_vector(seq<int>(builder.lanes), [&](int lane) {
        return places[lane] < 0 ? lane : lane + static_cast<int>(builder.lanes);
      });
      field = field ? builder.CreateShuffleVector(field, ours, blend) : ours;
    }
  }
  return fields;
}

Value *LaneMemory::loadSpan(const Span &span, Value *address, bool isOnlySpan) {
  if (span.elements == 1) {
    // A group with no active lane reads scratch memory, which is cheaper than a branch.
    if (!isOnlySpan && !isFull(mask) && slack == Slack::None)
      address = builder.CreateSelect(
          builder.any(elementMask(span, 0, 1)), address,
          builder.CreateAddrSpaceCast(builder.createScratch(type), address->getType()));
    return builder.CreateVectorSplat(1, builder.CreateAlignedLoad(type, address, alignment));
  }

  const unsigned padded = paddedLength(span);
  if (slack == Slack::Own)
    return builder.CreateAlignedLoad(FixedVectorType::get(type, padded), address, alignment);
  // The gaps between elements that are read lie in the same pages.
  if (isFull(mask) && !machine.hasMaskedAccess(elementBytes))
    return builder.CreateAlignedLoad(FixedVectorType::get(type, span.elements), address, alignment);

  Parts pieces;
  for (auto [first, length] : piecesOf(padded)) {
    auto inSpan = map_to_vector(seq(first, first + length), [&](unsigned element) -> Constant * {
      return builder.getInt1(element < span.elements);
    });
    pieces.push_back(
        maskedLoad(builder.CreateConstGEP1_64(type, address, first),
                   isFull(mask) ? ConstantVector::get(inSpan) : elementMask(span, first, length)));
  }
  return concatenate(builder, pieces);
}

void LaneMemory::store(ArrayRef<Span> spans, ArrayRef<Value *> leaders, ArrayRef<Value *> fields) {
  Value *all = concatenate(builder, fields);
  for (auto [span, leader] : zip_equal(spans, leaders)) {
    SmallVector<int> sources(paddedLength(span), PoisonMaskElem);
    for (auto [field, places] : enumerate(span.places))
      for (auto [lane, place] : enumerate(places))
        if (place >= 0)
          sources[place] = static_cast<int>((field * builder.lanes) + lane);
    for (auto [first, length] : piecesOf(sources.size()))
      maskedStore(
          builder.CreatePtrAdd(leader, builder.getInt64(span.start + (first * elementBytes))),
          builder.CreateShuffleVector(all, ArrayRef(sources).slice(first, length)),
          elementMask(span, first, length));
  }
}

/// Whole registers, so that the back end need not piece the access together.
unsigned LaneMemory::paddedLength(const Span &span) const {
  return std::min<unsigned>(bit_ceil(span.elements),
                            alignTo(span.elements, machine.vectorBytes() / elementBytes));
}

/// The elements that an active lane accesses.
Value *LaneMemory::elementMask(const Span &span, unsigned first, unsigned length) {
  SmallVector<std::uint64_t> users(length, 0);
  for (const auto &field : span.places)
    for (auto [lane, place] : enumerate(field))
      if (place >= 0 && unsigned(place) >= first && place - first < length)
        users[place - first] |= std::uint64_t{1} << lane;

  const bool isRun = all_of(enumerate(users), [&](auto entry) {
    return span.leader + entry.index() < builder.lanes &&
           entry.value() == std::uint64_t{1} << (span.leader + entry.index());
  });
  if (isRun)
    return builder.CreateShuffleVector(mask, createSequentialMask(span.leader, length, 0));
  if (all_of(users, [](std::uint64_t lanes) { return popcount(lanes) <= 1; }) && length > 1 &&
      !machine.hasMaskRegisters() && length <= builder.lanes)
    return builder.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()),
                                       map_to_vector(users, [&](std::uint64_t lanes) {
                                         return static_cast<int>(lanes == 0 ? builder.lanes
                                                                            : countr_zero(lanes));
                                       }));

  Type *word = builder.getIntNTy(std::max(builder.lanes, std::min(elementBytes * 8, 32U)));
  Value *bits = isFull(mask) ? Constant::getAllOnesValue(word)
                             : builder.CreateZExt(builder.bitsOf(mask), word);
  Constant *wanted = ConstantVector::get(
      map_to_vector(users, [&](std::uint64_t lanes) { return ConstantInt::get(word, lanes); }));
  return builder.CreateIsNotNull(
      builder.CreateAnd(builder.CreateVectorSplat(length, bits), wanted));
}

Value *LaneMemory::maskedLoad(Value *address, Value *elements) {
  auto *vector = FixedVectorType::get(type, lengthOf(elements));
  if (isFull(elements))
    return builder.CreateAlignedLoad(vector, address, alignment);
  if (machine.hasMaskedAccess(elementBytes))
    return builder.CreateMaskedLoad(vector, address, alignment, elements);
  return builder
      .forEachLane(elements, {},
                   [&](ArrayRef<Value *>, Value *element) {
                     return Parts{builder.CreateAlignedLoad(
                         type, builder.CreateGEP(type, address, element), alignment)};
                   })
      .front();
}

void LaneMemory::maskedStore(Value *address, Value *values, Value *elements) {
  if (isFull(elements))
    builder.CreateAlignedStore(values, address, alignment);
  else if (slack == Slack::Own && !machine.hasMaskRegisters())
    builder.CreateAlignedStore(
        builder.CreateSelect(elements, values,
                             builder.CreateAlignedLoad(values->getType(), address, alignment)),
        address, alignment);
  else if (machine.hasMaskedAccess(elementBytes) || isa<Constant>(elements))
    builder.CreateMaskedStore(values, address, alignment, elements);
  else
    builder.forEachLane(elements, values, [&](ArrayRef<Value *> scalars, Value *element) {
      builder.CreateAlignedStore(scalars.front(), builder.CreateGEP(type, address, element),
                                 alignment);
      return Parts();
    });
}

Value *LaneMemory::gather(Value *addresses, bool isCompact) {
  if (!isCompact)
    return builder.CreateMaskedGather(builder.wide(type), addresses, alignment, mask);

  return builder
      .forEachLane(mask, addresses,
                   [&](ArrayRef<Value *> scalars, Value *) {
                     return Parts{builder.CreateAlignedLoad(type, scalars.front(), alignment)};
                   })
      .front();
}

void LaneMemory::scatter(Value *addresses, Value *values, bool isCompact) {
  if (!isCompact)
    builder.CreateMaskedScatter(values, addresses, alignment, mask);
  else
    builder.forEachLane(mask, {values, addresses}, [&](ArrayRef<Value *> scalars, Value *) {
      builder.CreateAlignedStore(scalars[0], scalars[1], alignment);
      return Parts();
    });
}

} // namespace heddle

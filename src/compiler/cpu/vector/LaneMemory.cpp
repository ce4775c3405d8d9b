#include "compiler/cpu/vector/LaneMemory.h"

#include "compiler/Vectors.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include <numeric>

using namespace llvm;

namespace heddle {
namespace {

/// A wide access and its permutes beat a gather while at least one element in this many is used.
constexpr std::int64_t maxLoadSparseness = 8;
constexpr std::int64_t maxStoreSparseness = 4;
/// However many fields a larger structure has, its span would lie in memory and not in registers,
/// and each field would take a permute for each lane.
constexpr std::int64_t maxBytesPerLane = 128;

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

/// The step between `places`, if they have one.
std::optional<int> strideOf(ArrayRef<int> places) {
  const int stride = places[1] - places[0];
  const bool isEven = all_of(enumerate(places), [&](auto place) {
    return place.value() >= 0 && place.value() == places[0] + (stride * int(place.index()));
  });
  return isEven ? std::optional(stride) : std::nullopt;
}

/// Picks elements. An even stride is halved first, in steps that all fields share.
Value *pick(LaneBuilder &builder, Value *vector, SmallVector<int, 32> places) {
  for (int stride = strideOf(places).value_or(0);
       stride > 2 && stride % 2 == 0 && lengthOf(vector) % 2 == 0; stride /= 2) {
    vector = builder.CreateShuffleVector(
        vector, createStrideMask(places.front() % 2, 2, lengthOf(vector) / 2));
    for (int &place : places)
      place /= 2;
  }
  return builder.CreateShuffleVector(vector, places);
}

/// The reverse, for all the fields of a structure in their order.
Value *interleave(LaneBuilder &builder, ArrayRef<Value *> fields) {
  if (fields.size() == 1)
    return fields.front();
  if (fields.size() % 2 != 0)
    return builder.CreateShuffleVector(concatenate(builder, fields),
                                       createInterleaveMask(builder.lanes, fields.size()));
  std::array<Parts, 2> halves;
  for (auto [index, field] : enumerate(fields))
    halves.at(index % 2).push_back(field);
  Value *even = interleave(builder, halves[0]);
  return builder.CreateShuffleVector(even, interleave(builder, halves[1]),
                                     createInterleaveMask(lengthOf(even), 2));
}

/// The fields in their order in memory, if the span is an array of structures with no others.
std::optional<Parts> wholeStructures(const Span &span, ArrayRef<Value *> fields) {
  Parts ordered(fields.size());
  for (auto [places, field] : zip_equal(span.places, fields)) {
    if (strideOf(places) != fields.size() || std::cmp_greater_equal(places.front(), fields.size()))
      return std::nullopt;
    ordered[places.front()] = field;
  }
  return ordered;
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
  const std::int64_t sparseness = stores ? maxStoreSparseness : maxLoadSparseness;
  std::int64_t budget =
      address.lanes() * std::min(std::ssize(fieldOffsets) * sparseness, maxBytesPerLane / size);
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
      Value *ours = pick(builder, loaded, places);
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
    if (const std::optional<Parts> ordered = wholeStructures(span, fields)) {
      all = interleave(builder, *ordered);
      std::iota(sources.begin(), sources.begin() + span.elements, 0);
    }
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
  SmallVector<SmallVector<unsigned, 1>> users(length);
  for (const auto &field : span.places)
    for (auto [lane, place] : enumerate(field))
      if (place >= 0 && unsigned(place) >= first && place - first < length)
        users[place - first].push_back(lane);

  const bool isRun = all_of(enumerate(users), [&](auto entry) {
    return entry.value().size() == 1 && entry.value().front() == span.leader + entry.index();
  });
  if (isRun)
    return sliceOf(builder, mask, span.leader, length);
  if (all_of(users, [](const auto &lanes) { return lanes.size() <= 1; }) && length > 1 &&
      !machine.hasMaskRegisters() && length <= builder.lanes)
    return builder.CreateShuffleVector(
        mask, Constant::getNullValue(mask->getType()), map_to_vector(users, [&](const auto &lanes) {
          return static_cast<int>(lanes.empty() ? builder.lanes : lanes.front());
        }));

  // Each element tests its users' bits, in a word of the mask at a time.
  const unsigned step = std::min(builder.lanes, 32U);
  Type *word = builder.getIntNTy(std::max(step, std::min(elementBytes * 8, 32U)));
  Value *found = Constant::getNullValue(FixedVectorType::get(word, length));
  for (unsigned lowest = 0; lowest < builder.lanes; lowest += step) {
    Constant *wanted = ConstantVector::get(map_to_vector(users, [&](const auto &lanes) {
      std::uint64_t bits = 0;
      for (const unsigned lane : lanes)
        bits |= lane - lowest < step ? std::uint64_t{1} << (lane - lowest) : 0;
      return ConstantInt::get(word, bits);
    }));
    if (wanted->isNullValue())
      continue;
    Value *bits =
        isFull(mask)
            ? Constant::getAllOnesValue(word)
            : builder.CreateZExt(builder.bitsOf(sliceOf(builder, mask, lowest, step)), word);
    found =
        builder.CreateOr(builder.CreateAnd(builder.CreateVectorSplat(length, bits), wanted), found);
  }
  return builder.CreateIsNotNull(found);
}

Value *LaneMemory::maskedLoad(Value *address, Value *elements) {
  auto *vector = FixedVectorType::get(type, lengthOf(elements));
  if (isFull(elements))
    return builder.CreateAlignedLoad(vector, address, alignment);
  // Without the freeze, LLVM 22's instcombine would move the load down to a select on the same
  // mask, even past a store to its address.
  if (machine.hasMaskedAccess(elementBytes))
    return builder.CreateFreeze(builder.CreateMaskedLoad(vector, address, alignment, elements));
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

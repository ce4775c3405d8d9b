// The sampler: the weighted sum of the texels around a point.

#pragma once

#include "devlib/images/Footprint.h"

namespace heddle::image {

/// Doubles hold the products exactly, so equal texels give that very value.
class WeightedSum {
public:
  /// A texel of no weight has no say, even if it is infinite.
  HEDDLE_INLINE void add(double weight, const Color &color) {
    for (unsigned index = 0; index < 4; ++index)
      sums[index] += weight * fromBits<float>(select(weight == 0, 0U, color.channels[index]));
  }

  [[nodiscard]] HEDDLE_INLINE Color over(double whole) const {
    Color color;
    for (unsigned index = 0; index < 4; ++index)
      color.channels[index] = toBits(static_cast<float>(sums[index] / whole));
    return color;
  }

private:
  double sums[4] = {};
};

/// Whether blendWords can filter the image: a texel is one float, or Unorm channels in a word or
/// less, whose border must be a texel of zeros.
HEDDLE_INLINE bool blendsAsWords(Geometry geometry, unsigned channels, const Descriptor &image,
                                 const Sampler &sampler) {
  if (!hasTexelRuns(image))
    return false;
  if (image.texel.numeric != Numeric::Unorm)
    return channels == 1 && image.plainChannels == 1;
  bool hasBorder = false;
  for (unsigned axis = 0; axis < 3; ++axis)
    hasBorder |= axis < dimensionsOf(geometry) && sampler.addressing[axis] == Addressing::Border;
  const unsigned ofZeros[] = {0, 0, 0, image.texel.channels[3].bits == 0 ? image.opaque : 0};
  bool isBlank = true;
  for (unsigned index = 0; index < 4; ++index)
    isBlank &= index >= channels || sampler.border[index] == ofZeros[index];
  return !hasBorder || isBlank;
}

/// The texels at a slice's corners. Gathers are most of a filter's time, and one serves a row.
HEDDLE_INLINE void readSlice(Geometry geometry, const Descriptor &image, const Footprint &footprint,
                             unsigned slice, unsigned border, unsigned (&words)[4]) {
#pragma unroll
  for (unsigned corner = 0; corner < 4; corner += 2) {
    const Footprint::Corner left = footprint.at((4 * slice) | corner);
    const Footprint::Corner right = footprint.at((4 * slice) | corner | 1);
    const int first = left.place.index[0];
    const int second = right.place.index[0];
    const int row = rowOf(geometry, firstLevel(image), left.place);
    const TexelRun run(image, row, __builtin_elementwise_min(first, second));
    unsigned atFirst = run.texelAt(first);
    if (footprint.addressingOf(0) == Addressing::Wrap && second < first) [[unlikely]]
      atFirst = TexelRun(image, row, first).texelAt(first);
    words[corner] = select(left.isBorder, border, atFirst);
    words[corner + 1] = select(right.isBorder, border, run.texelAt(second));
  }
}

HEDDLE_INLINE float between(float first, float second, float share) {
  return maths::fma(second - first, share, first);
}

/// One channel's weighted sum over a slice's corners. With rounded weights, a float holds it
/// exactly; with exact ones, it is no further out than the texels are.
template <Precision precision>
HEDDLE_INLINE float blendSlice(Geometry geometry, const Footprint &footprint, unsigned slice,
                               const unsigned (&words)[4], Channel channel) {
  float values[4];
  for (unsigned corner = 0; corner < 4; ++corner)
    values[corner] = static_cast<float>(
        static_cast<int>(words[corner] >> channel.first & ((1U << channel.bits) - 1)));
  const bool isLine = dimensionsOf(geometry) == 1;
  if constexpr (precision == Precision::Exact) {
    const float upper = between(values[0], values[1], footprint.shareAlong(0));
    const float lower = between(values[2], values[3], footprint.shareAlong(0));
    return isLine ? upper : between(upper, lower, footprint.shareAlong(1));
  }
  float sum = 0;
#pragma unroll
  for (unsigned corner = 0; corner < 4; ++corner) {
    const auto weight = static_cast<float>(footprint.roundedWeightAt((4 * slice) | corner));
    sum = isLine && corner >= 2 ? sum : maths::fma(values[corner], weight, sum);
  }
  return sum;
}

/// A linear filter where blendsAsWords holds. It normalises the sum of integers, and not each one.
template <Precision precision>
HEDDLE_INLINE Color blendWords(Geometry geometry, unsigned channels, const Descriptor &image,
                               const Sampler &sampler, const Footprint &footprint) {
  constexpr bool isExact = precision == Precision::Exact;
  const bool isFloat = channels == 1 && image.texel.numeric != Numeric::Unorm;
  WeightedSum ofFloats;
  float sums[4] = {};
  unsigned slice = 0;
#pragma nounroll
  do {
    unsigned words[4];
    readSlice(geometry, image, footprint, slice, isFloat ? sampler.border[0] : 0, words);
    if (isFloat) {
#pragma unroll
      for (unsigned corner = 0; corner < 4; ++corner)
        if (corner < 1U << dimensionsOf(geometry))
          ofFloats.add(footprint.weightAt<precision>((4 * slice) | corner), {{words[corner]}});
      continue;
    }
#pragma unroll
    for (unsigned index = 0; index < 4; ++index) {
      const float part =
          blendSlice<precision>(geometry, footprint, slice, words, image.texel.channels[index]);
      const float both =
          isExact ? between(sums[index], part, footprint.shareAlong(2)) : sums[index] + part;
      sums[index] = select(slice == 0, part, both);
    }
  } while (dimensionsOf(geometry) == 3 && ++slice < 2);
  if (isFloat)
    return ofFloats.over(wholeWeight);

  Color color;
  for (unsigned index = 0; index < 4; ++index) {
    const int largest = (1 << image.texel.channels[index].bits) - 1;
    const auto whole = static_cast<float>(isExact ? largest : largest * wholeWeight);
    color.channels[index] =
        select(largest != 0, toBits(sums[index] / whole), index == 3 ? image.opaque : 0);
  }
  return color;
}

/// With `hasDetail`, samples at that level of detail; else the first level. The loops stay loops,
/// so that there is one copy of the code that reads a texel.
template <bool hasDetail, Precision precision = Precision::Rounded>
HEDDLE_INLINE Color sample(Geometry geometry, unsigned channels, const Descriptor &image,
                           const Sampler &sampler, const Position &position, float detail) {
  const bool isLinear = sampler.filter == Filter::Linear;
  const bool blendsLevels = hasDetail && sampler.levelFilter == Filter::Linear;
  detail = limit(limit(detail + sampler.levelBias, sampler.minLevel, sampler.maxLevel), 0,
                 static_cast<float>(image.levels - 1));
  detail = blendsLevels ? roundWeight(detail) : maths::floor(detail + 0.5f);
  const int coarse = blendsLevels ? weightOf(detail - maths::floor(detail)) : 0;

  WeightedSum sum;
  unsigned step = 0;
#pragma nounroll
  do {
    const Level level =
        hasDetail ? levelAt(image, clampIndex(static_cast<int>(detail) + static_cast<int>(step),
                                              image.levels))
                  : firstLevel(image);
    const Footprint footprint(geometry, image, sampler, level, position, isLinear, precision);
    if (!hasDetail && !isCube(geometry) && isLinear &&
        blendsAsWords(geometry, channels, image, sampler))
      return blendWords<precision>(geometry, channels, image, sampler, footprint);
    const int levelWeight =
        blendsLevels ? select(step == 0, wholeWeight - coarse, coarse) : wholeWeight;
    unsigned corner = 0;
#pragma nounroll
    do {
      const Color color = footprint.read(channels, corner, !hasDetail && channels > 1);
      if (!isLinear && !blendsLevels)
        return color;
      sum.add(levelWeight * (isLinear ? footprint.weightAt<precision>(corner) : wholeWeight),
              color);
    } while (isLinear && ++corner < 1U << dimensionsOf(geometry));
  } while (blendsLevels && ++step < 2);
  return sum.over(wholeWeight * wholeWeight);
}

/// The same where the image's plainChannels is `channels`, and the sampler is plain.
HEDDLE_INLINE Color samplePlain(Geometry geometry, unsigned channels, const Descriptor &image,
                                const Position &position) {
  Place place{{}, position.layer};
  for (unsigned axis = 0; axis < 3; ++axis)
    if (axis < dimensionsOf(geometry))
      place.index[axis] = static_cast<int>(
          limit(position.coordinates[axis], 0, static_cast<float>(image.size[axis] - 1)));
  return readPlainTexel(geometry, channels, image, place);
}

/// The square of how many texels a step of `change` from `point` covers.
HEDDLE_INLINE float squaredStep(Geometry geometry, const Descriptor &image, const Sampler &sampler,
                                const Vector<float> &point, Vector<float> change) {
  if (isCube(geometry)) {
    const int face = faceOf(point);
    const Vector<float> p = toFace(face, point);
    const Vector<float> d = toFace(face, change);
    change = {(d.x - (d.z * p.x / p.z)) / (2 * p.z), (d.y - (d.z * p.y / p.z)) / (2 * p.z), 0};
  }
  const float parts[] = {change.x, change.y, change.z};
  const bool scales = isCube(geometry) || sampler.isNormalized;
  float sum = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const float texels = parts[axis] * (scales ? static_cast<float>(image.size[axis]) : 1);
    if (axis < dimensionsOf(geometry))
      sum += texels * texels;
  }
  return sum;
}

/// One channel of the four texels that a linear filter would read, in the order of every API.
HEDDLE_INLINE Color gather(Geometry geometry, unsigned channel, const Descriptor &image,
                           const Sampler &sampler, const Position &position) {
  const Footprint footprint(geometry, image, sampler, firstLevel(image), position, true,
                            Precision::Rounded);
  Color result;
#pragma nounroll
  for (unsigned turn = 0; turn < 4; ++turn) {
    // The corners 2, 3, 1 and 0.
    const Color color = footprint.read(channel + 1, turn ^ (turn >> 1) ^ 2);
    unsigned wanted = 0;
    for (unsigned index = 0; index < 4; ++index)
      wanted = select(index == channel, color.channels[index], wanted);
    result = {{result.channels[1], result.channels[2], result.channels[3], wanted}};
  }
  return result;
}

} // namespace heddle::image

// From coordinates to the texels around them, and their weights.

#pragma once

#include "devlib/images/Cube.h"

namespace heddle::image {

/// Of a filter's weights, and of coordinates that repeat.
enum class Precision : unsigned char {
  Rounded, ///< As in a GPU's hardware.
  Exact,   ///< As in a specification's formulas.
};

/// Rounded weights count 256ths.
constexpr int wholeWeight = 256;

/// Rounds to a number of them, with halves going up.
HEDDLE_INLINE float roundWeight(float position) {
  const float steps = position * wholeWeight;
  const float below = maths::floor(steps);
  return select(steps - below >= 0.5f, below + 1, below) / wholeWeight;
}

HEDDLE_INLINE int weightOf(float fraction) { return static_cast<int>(fraction * wholeWeight); }

HEDDLE_INLINE int productOf(int weight, int other) {
  return ((weight * other) + (wholeWeight / 2)) >> 8;
}

/// A NaN becomes the lower limit.
HEDDLE_INLINE float limit(float value, float low, float high) {
  return maths::atMost(select(value > low, value, low), high);
}

/// Where a sample is taken: for a cube, on one face.
struct Position {
  float coordinates[3];
  int offsets[3]; ///< In texels.
  int layer;      ///< Each face counts.
  int face;
};

HEDDLE_INLINE Position locate(Geometry geometry, const Descriptor &image, unsigned layer,
                              const Vector<float> &point, const Vector<int> &offsets) {
  if (!isCube(geometry))
    return {{point.x, point.y, point.z},
            {offsets.x, offsets.y, offsets.z},
            static_cast<int>(__builtin_elementwise_min(layer, image.layers - 1)),
            0};
  const int face = faceOf(point);
  const Vector<float> turned = toFace(face, point);
  const unsigned cube = __builtin_elementwise_min(layer, (image.layers - 1) / cubeFaces);
  return {{((turned.x / turned.z) + 1) / 2, ((turned.y / turned.z) + 1) / 2, 0},
          {},
          static_cast<int>(cube * cubeFaces) + face,
          face};
}

/// The two texels that a coordinate lies between. Unless the image repeats, they may be outside it.
struct Pair {
  int first = 0;
  int second = 0;
  float share = 0; ///< The second's.
};

/// Takes whole periods off a normalised coordinate, before its product with a size can round.
HEDDLE_INLINE float withinPeriod(float coordinate, Addressing addressing) {
  if (addressing == Addressing::Wrap)
    return coordinate - maths::floor(coordinate);
  if (addressing == Addressing::Mirror)
    return maths::fabs(coordinate - (2 * maths::rint(coordinate / 2)));
  return coordinate;
}

HEDDLE_INLINE Pair pairAlong(float position, int size, Addressing addressing, bool isLinear,
                             Precision precision) {
  position = select(maths::isNan(position), 0.0f, maths::clamp(position, -0x1p30f, 0x1p30f));
  if (isLinear)
    position = precision == Precision::Exact ? position - 0.5f : roundWeight(position - 0.5f);
  const float cell = maths::floor(position);
  Pair pair{static_cast<int>(cell), static_cast<int>(cell) + 1, position - cell};
  if (addressing != Addressing::Wrap && addressing != Addressing::Mirror)
    return pair;

  const int period = addressing == Addressing::Mirror ? 2 * size : size;
  const int turns = static_cast<int>(maths::floor(cell / static_cast<float>(period)));
  const int first = clampIndex(pair.first - (turns * period), period);
  const int second = select(first + 1 == period, 0, first + 1);
  return {__builtin_elementwise_min(first, (2 * size) - 1 - first),
          __builtin_elementwise_min(second, (2 * size) - 1 - second), pair.share};
}

HEDDLE_INLINE Color orBorder(Color color, bool isBorder, const Sampler &sampler) {
  for (unsigned index = 0; index < 4; ++index)
    color.channels[index] = select(isBorder, sampler.border[index], color.channels[index]);
  return color;
}

/// The texels of one level that a filter reads: the corners of a box.
class Footprint {
public:
  HEDDLE_INLINE Footprint(Geometry geometry, const Descriptor &image, const Sampler &sampler,
                          const Level &level, const Position &position, bool isLinear,
                          Precision precision)
      : geometry(geometry), image(image), sampler(sampler), level(level), position(position) {
#pragma unroll
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (axis >= dimensionsOf(geometry))
        break;
      const int size = static_cast<int>(level.size[axis]);
      const float scale = isCube(geometry) || sampler.isNormalized ? static_cast<float>(size) : 1;
      float coordinate = position.coordinates[axis];
      if (precision == Precision::Exact && sampler.isNormalized)
        coordinate = withinPeriod(coordinate, addressingOf(axis));
      pairs[axis] = pairAlong((coordinate * scale) + static_cast<float>(position.offsets[axis]),
                              size, addressingOf(axis), isLinear, precision);
    }
  }

  struct Corner {
    Place place; ///< Inside the level.
    bool isBorder;
  };

  /// Bit n of `corner` chooses the second texel along axis n.
  [[nodiscard]] HEDDLE_INLINE Corner at(unsigned corner) const {
    Place place{{}, position.layer};
    bool isBorder = false;
#pragma unroll
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (axis >= dimensionsOf(geometry))
        break;
      place.index[axis] = select((corner >> axis & 1) != 0, pairs[axis].second, pairs[axis].first);
      isBorder = maths::any(isBorder, maths::all(addressingOf(axis) == Addressing::Border,
                                                 isOutside(place.index[axis], level.size[axis])));
    }
    if (isCube(geometry) && sampler.isSeamless && sampler.filter == Filter::Linear)
      place = crossSeam(place, position.face, static_cast<int>(level.size[0]));
    return {clampPlace(image, level, place), isBorder};
  }

  /// `triesPlain` is for the first level, where a texel's words may be read as one.
  [[nodiscard]] HEDDLE_INLINE Color read(unsigned channels, unsigned corner,
                                         bool triesPlain = false) const {
    const auto [place, isBorder] = at(corner);
    return orBorder(triesPlain && image.plainChannels == channels
                        ? readPlainTexel(geometry, channels, image, place)
                        : readTexel(geometry, channels, image, level, place),
                    isBorder, sampler);
  }

  [[nodiscard]] HEDDLE_INLINE float shareAlong(unsigned axis) const { return pairs[axis].share; }

  /// In 256ths.
  template <Precision precision>
  [[nodiscard]] HEDDLE_INLINE double weightAt(unsigned corner) const {
    if constexpr (precision == Precision::Rounded)
      return roundedWeightAt(corner);
    double weight = wholeWeight;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const double share = pairs[axis].share;
      if (axis < dimensionsOf(geometry))
        weight *= select((corner >> axis & 1) != 0, share, 1 - share);
    }
    return weight;
  }

  /// The weight is divided along z, then x, then y. Each division rounds one part and leaves the
  /// rest to the other, in the way that reproduces the images that NVIDIA's GPUs make.
  [[nodiscard]] HEDDLE_INLINE int roundedWeightAt(unsigned corner) const {
    const bool isRight = (corner & 1) != 0;
    const bool isLower = (corner & 2) != 0;
    const int weights[] = {weightOf(pairs[0].share), weightOf(pairs[1].share),
                           weightOf(pairs[2].share)};
    const int slice = select((corner & 4) != 0, weights[2], wholeWeight - weights[2]);
    const int right = productOf(slice, weights[0]);
    const int column = select(isRight, right, slice - right);
    if (dimensionsOf(geometry) == 1)
      return column;
    const int diagonal = productOf(column, select(isRight, weights[1], wholeWeight - weights[1]));
    return select(isRight == isLower, diagonal, column - diagonal);
  }

  [[nodiscard]] HEDDLE_INLINE Addressing addressingOf(unsigned axis) const {
    return isCube(geometry) ? Addressing::Clamp : sampler.addressing[axis];
  }

private:
  Geometry geometry;
  const Descriptor &image;
  const Sampler &sampler;
  Level level;
  Position position;
  Pair pairs[3];
};

} // namespace heddle::image

// One texel: where it lies, and its channels to and from the words that kernels see.
//
// A warp nearly always shares its descriptor, so a branch on one is scalar and costs little. What
// differs between lanes is chosen with `select`. The geometry and the number of channels that a
// kernel wants are constants wherever this is inlined.

#pragma once

#include "devlib/maths/Fast.h"
#include "module/ImageDescriptor.h"

namespace heddle::image {

using maths::fromBits;
using maths::select;
using maths::toBits;

using Address = unsigned long long;

/// The detour through the global space tells the compiler that this is no shared or private memory.
template <class T>
HEDDLE_INLINE T *at(Address base, Address offset) {
  using Global = __attribute__((address_space(1))) char;
  return reinterpret_cast<T *>((char *)reinterpret_cast<Global *>(base) + offset);
}

HEDDLE_INLINE int clampIndex(int index, unsigned count) {
  return __builtin_elementwise_min(__builtin_elementwise_max(index, 0),
                                   static_cast<int>(count) - 1);
}

HEDDLE_INLINE bool isOutside(int index, unsigned count) {
  return static_cast<unsigned>(index) >= count;
}

/// The bits of four integers or floats.
struct Color {
  unsigned channels[4] = {};
};

struct Level {
  Address offset;
  unsigned size[3];
  unsigned rowBytes;
  unsigned sliceRows;
};

HEDDLE_INLINE Level firstLevel(const Descriptor &image) {
  return {image.levelOffsets[0],
          {image.size[0], image.size[1], image.size[2]},
          image.rowBytes,
          image.sliceRows};
}

HEDDLE_INLINE unsigned sizeAt(unsigned size, unsigned level) {
  return __builtin_elementwise_max(size >> level, 1U);
}

HEDDLE_INLINE Level levelAt(const Descriptor &image, unsigned level) {
  const unsigned width = sizeAt(image.size[0], level);
  const unsigned height = sizeAt(image.size[1], level);
  return {image.levelOffsets[level],
          {width, height, sizeAt(image.size[2], level)},
          select(level == 0, image.rowBytes, width * image.texel.bytes),
          select(level == 0, image.sliceRows, height)};
}

struct Place {
  int index[3];
  int layer; ///< Each face counts.
};

HEDDLE_INLINE bool hasLayers(Geometry geometry) { return isLayered(geometry) || isCube(geometry); }

/// The place's row, counted through all the slices and layers of its level.
HEDDLE_INLINE int rowOf(Geometry geometry, const Level &level, const Place &place) {
  const int slice = hasLayers(geometry)           ? place.layer
                    : dimensionsOf(geometry) == 3 ? place.index[2]
                                                  : 0;
  return (slice * static_cast<int>(level.sliceRows)) +
         (dimensionsOf(geometry) == 1 ? 0 : place.index[1]);
}

HEDDLE_INLINE Place clampPlace(const Descriptor &image, const Level &level, Place place) {
  for (unsigned axis = 0; axis < 3; ++axis)
    place.index[axis] = clampIndex(place.index[axis], level.size[axis]);
  place.layer = clampIndex(place.layer, image.layers);
  return place;
}

HEDDLE_INLINE float fromHalf(unsigned half) {
  const unsigned magnitude = half & 0x7fff;
  const unsigned normal = (magnitude << 13) + select(magnitude >= 0x7c00, 224U << 23, 112U << 23);
  const unsigned subnormal = toBits(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24f);
  return fromBits<float>(select(magnitude < 0x400, subnormal, normal) | ((half & 0x8000) << 16));
}

HEDDLE_INLINE unsigned toHalf(float value) {
  const unsigned magnitude = toBits(maths::fabs(value));
  // Beside 0.5, a float's last place is that of a subnormal half.
  const unsigned subnormal = toBits(maths::fabs(value) + 0.5f) - toBits(0.5f);
  const unsigned normal = (magnitude - (112U << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
  const unsigned finite = select(magnitude < toBits(0x1p-14f), subnormal, normal);
  return select(maths::isNan(value), 0x7fffU,
                __builtin_elementwise_min(finite, 0x7c00U) | ((toBits(value) >> 16) & 0x8000));
}

HEDDLE_INLINE float fromSrgb(float encoded) {
  const float base = (encoded + 0.055f) / 1.055f;
  const float power = base * base * maths::fast::exp2(0.4f * maths::fast::log2(base));
  return select(encoded <= 0.04045f, encoded / 12.92f, select(encoded == 1, 1.0f, power));
}

/// Of a value from 0 to 1.
HEDDLE_INLINE float toSrgb(float linear) {
  const float root = maths::fast::exp2(maths::fast::log2(linear) * (1 / 2.4f));
  return select(linear < 0.0031308f, linear * 12.92f, (1.055f * root) - 0.055f);
}

/// `top` has the channel in its highest bits, of which there are fewer than 32.
HEDDLE_INLINE unsigned decodeChannel(unsigned top, unsigned bits, Numeric numeric, bool isAlpha) {
  const bool isSigned = numeric == Numeric::Sint || numeric == Numeric::Snorm;
  const int largest = (1 << (bits - (isSigned ? 1 : 0))) - 1;
  const int integer = (static_cast<int>(top) >> (32 - bits)) & (isSigned ? -1 : largest);
  if (numeric == Numeric::Uint || numeric == Numeric::Sint)
    return integer;
  if (numeric == Numeric::Float)
    return toBits(fromHalf(integer));
  const float value = static_cast<float>(__builtin_elementwise_max(integer, -largest)) /
                      static_cast<float>(largest);
  return toBits(numeric == Numeric::Srgb && !isAlpha ? fromSrgb(value) : value);
}

HEDDLE_INLINE unsigned encodeChannel(unsigned word, unsigned bits, const Descriptor &image,
                                     bool isAlpha) {
  const Numeric numeric = image.texel.numeric;
  const unsigned mask = (1U << bits) - 1;
  const int largest = static_cast<int>(mask >> 1);
  if (numeric == Numeric::Uint)
    return __builtin_elementwise_min(word, mask);
  if (numeric == Numeric::Sint)
    return maths::clamp(static_cast<int>(word), -largest - 1, largest) & mask;
  const auto value = fromBits<float>(word);
  if (numeric == Numeric::Float)
    return toHalf(value);
  const bool isSigned = numeric == Numeric::Snorm;
  float inRange =
      select(maths::isNan(value), 0.0f, maths::clamp(value, isSigned ? -2.0f : 0.0f, 1.0f));
  if (numeric == Numeric::Srgb && !isAlpha)
    inRange = toSrgb(inRange);
  const auto steps =
      static_cast<int>(maths::rint(inRange * static_cast<float>(isSigned ? largest : mask)));
  return __builtin_elementwise_max(steps, -largest - (image.usesLeastSnorm ? 1 : 0)) & mask;
}

/// Reads the first `channels` of a texel that lies inside its level. Every format takes the same
/// loads of aligned words, since each load is a gather and a gather is much code.
HEDDLE_INLINE Color readTexel(Geometry geometry, unsigned channels, const Descriptor &image,
                              const Level &level, const Place &place) {
  const TexelLayout &layout = image.texel;
  const Address offset =
      level.offset +
      (Address{static_cast<unsigned>(rowOf(geometry, level, place))} * level.rowBytes) +
      (static_cast<unsigned>(place.index[0]) * layout.bytes);
  const unsigned skippedBits = (static_cast<unsigned>(offset) & 3) * 8;

  Color color{{0, 0, 0, image.opaque}};
  unsigned word = 0;
  int wordIndex = -1;
#pragma unroll
  for (unsigned index = 0; index < 4; ++index) {
    const Channel channel = layout.channels[index];
    if (index >= channels || channel.bits == 0)
      continue;
    if (channel.first / 32 != wordIndex)
      word = *at<unsigned>(image.base + (channel.first / 32 * 4), offset & ~Address{3});
    wordIndex = channel.first / 32;
    color.channels[index] =
        channel.bits == 32
            ? word
            : decodeChannel(word << (32 - channel.bits - (channel.first % 32) - skippedBits),
                            channel.bits, layout.numeric, index == 3);
  }
  return color;
}

/// The same where the image's plainChannels is `channels`. The address keeps the shape of the
/// indices, so neighbouring lanes share a wide load.
HEDDLE_INLINE Color readPlainTexel(Geometry geometry, unsigned channels, const Descriptor &image,
                                   const Place &place) {
  const int rowTexels = static_cast<int>(image.rowBytes / (4 * channels));
  const int texel = (rowOf(geometry, firstLevel(image), place) * rowTexels) + place.index[0];
  const unsigned *words = at<unsigned>(image.base, static_cast<long long>(texel) * channels * 4);
  Color color;
  for (unsigned index = 0; index < 4; ++index)
    if (index < channels)
      color.channels[index] = words[index];
  return color;
}

/// Eight bytes of a row of the first level, which hold a texel and the next, if there is one.
class TexelRun {
public:
  HEDDLE_INLINE TexelRun(const Descriptor &image, int row, int column)
      : toBytes(image.texel.bytes / 2),
        start(__builtin_elementwise_min(column << toBytes,
                                        static_cast<int>(image.size[0] << toBytes) - 8)) {
    const int offset = (row * static_cast<int>(image.rowBytes)) + start;
    __builtin_memcpy(&bits, at<char>(image.base + image.levelOffsets[0], offset), sizeof bits);
  }

  /// In the lowest bits.
  [[nodiscard]] HEDDLE_INLINE unsigned texelAt(int column) const {
    const unsigned byte = (column << toBytes) - start;
    const unsigned word =
        select(byte < 4, static_cast<unsigned>(bits), static_cast<unsigned>(bits >> 32));
    return word >> (8 * byte % 32);
  }

private:
  int toBytes; ///< A shift.
  int start;
  unsigned long long bits = 0;
};

/// Whether TexelRun can read the image.
HEDDLE_INLINE bool hasTexelRuns(const Descriptor &image) {
  return maths::all(image.texel.bytes <= 4, image.size[0] * image.texel.bytes >= 8,
                    Address{image.rowBytes} * image.sliceRows * image.size[2] * image.layers <
                        1U << 31);
}

/// The words of a texel that has this colour.
HEDDLE_INLINE Color encodeTexel(const Descriptor &image, const Color &color) {
  if (image.plainChannels != 0)
    return color;
  const TexelLayout &layout = image.texel;
  Color words;
#pragma unroll
  for (unsigned index = 0; index < 4; ++index) {
    const Channel channel = layout.channels[index];
    if (channel.bits == 0 || (index != 0 && channel == layout.channels[0]))
      continue;
    const unsigned bits =
        channel.bits == 32 ? color.channels[index]
                           : encodeChannel(color.channels[index], channel.bits, image, index == 3)
                                 << (channel.first % 32);
    for (unsigned word = 0; word < 4; ++word)
      words.channels[word] |= select(word <= index && channel.first / 32 == word, bits, 0U);
  }
  return words;
}

/// Stores a texel of so many parts. As its size is a constant, the address keeps the shape of the
/// indices, and neighbouring lanes share a wide store.
template <class Part, unsigned count>
HEDDLE_INLINE void storeTexel(Address row, long long column, const Color &words) {
  Part *parts = at<Part>(row, column * count * sizeof(Part));
  for (unsigned index = 0; index < count; ++index)
    parts[index] = static_cast<Part>(words.channels[index]);
}

/// The place lies inside the first level.
HEDDLE_INLINE void writeTexel(Geometry geometry, const Descriptor &image, const Place &place,
                              const Color &color) {
  const Color words = encodeTexel(image, color);
  const Level level = firstLevel(image);
  const Address row =
      image.base + level.offset +
      (Address{static_cast<unsigned>(rowOf(geometry, level, place))} * level.rowBytes);
  switch (image.texel.bytes) {
  case 1:
    return storeTexel<unsigned char, 1>(row, place.index[0], words);
  case 2:
    return storeTexel<unsigned short, 1>(row, place.index[0], words);
  case 4:
    return storeTexel<unsigned, 1>(row, place.index[0], words);
  case 8:
    return storeTexel<unsigned, 2>(row, place.index[0], words);
  default:
    return storeTexel<unsigned, 4>(row, place.index[0], words);
  }
}

} // namespace heddle::image

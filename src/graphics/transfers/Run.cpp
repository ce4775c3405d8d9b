#include "graphics/transfers/Run.h"

#include "devlib/images/Blocks.h"
#include "graphics/transfers/Box.h"
#include "support/WidestVectors.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace heddle::graphics {
namespace {

using image::Color;
using image::Numeric;
using image::TexelLayout;

/// Calls `use` with whichever of `known` equals `value`, as a constant.
template <auto... known>
HEDDLE_INLINE void asConstant(auto value, const auto &use) {
  static_cast<void>(
      ((value == known && (use(std::integral_constant<decltype(known), known>()), true)) || ...));
}

#define HEDDLE_INLINE_LAMBDA __attribute__((always_inline))

HEDDLE_INLINE void withBytes(const TexelLayout &layout, const auto &use) {
  asConstant<1, 2, 3, 4, 6, 8, 12, 16>(layout.bytes, use);
}

HEDDLE_INLINE void withNumeric(const TexelLayout &layout, const auto &use) {
  using enum Numeric;
  asConstant<Uint, Sint, Float, Unorm, Snorm, Srgb, Uscaled, Sscaled, SharedExponent>(
      layout.numeric, use);
}

template <int bytes>
HEDDLE_INLINE void loadTexel(Run &words, unsigned index, const std::byte *texel) {
  for (int word = 0; 4 * word < bytes; ++word) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, texel + (4 * word), bytes % 4 != 0 && word == bytes / 4 ? bytes % 4 : 4);
    words.parts[word][index] = bits;
  }
}

HEDDLE_FOR_EACH_CPU void load(Run &__restrict words, const TexelLayout layout,
                              const std::byte *__restrict texels, std::size_t count) {
  withBytes(layout, [&](auto bytes) HEDDLE_INLINE_LAMBDA {
    for (std::size_t index = 0; index < count; ++index)
      loadTexel<bytes>(words, index, texels + (index * bytes));
  });
}

HEDDLE_FOR_EACH_CPU void store(std::byte *__restrict texels, const TexelLayout layout,
                               const Run &__restrict words, std::size_t count) {
  withBytes(layout, [&](auto bytes) HEDDLE_INLINE_LAMBDA {
    for (std::size_t index = 0; index < count; ++index)
      for (int word = 0; 4 * word < bytes; ++word)
        std::memcpy(texels + (index * bytes) + (4 * word), &words.parts[word][index],
                    bytes % 4 != 0 && word == bytes / 4 ? bytes % 4 : 4);
  });
}

HEDDLE_FOR_EACH_CPU void decode(Run &__restrict channels, const TexelLayout layout,
                                const Run &__restrict words) {
  for (unsigned part = 0; part < 4; ++part) {
    const image::Channel channel = layout.channels[part];
    std::uint32_t *values = channels.parts[part];
    const std::uint32_t *word = words.parts[channel.first / 32];
    if (channel.bits == 0)
      std::fill_n(values, runTexels, part == 3 ? image::oneOf(layout) : 0);
    else if (channel.bits == 32)
      std::copy_n(word, runTexels, values);
    else
      withNumeric(layout, [&](auto numeric) HEDDLE_INLINE_LAMBDA {
        for (unsigned index = 0; index < runTexels; ++index)
          values[index] = image::decodeField(word[index], channel, numeric, part == 3);
      });
  }
}

HEDDLE_FOR_EACH_CPU void encode(Run &__restrict words, const TexelLayout layout,
                                const Run &__restrict channels) {
  if (layout.numeric == Numeric::SharedExponent) {
    const auto &[red, green, blue, alpha] = channels.parts;
    for (unsigned index = 0; index < runTexels; ++index)
      words.parts[0][index] =
          image::encodeSharedExponent({{red[index], green[index], blue[index]}});
    return;
  }
  for (unsigned word = 0; 4 * word < layout.bytes; ++word)
    std::fill_n(words.parts[word], runTexels, 0);
  for (unsigned part = 0; part < 4; ++part) {
    const image::Channel channel = layout.channels[part];
    const std::uint32_t *values = channels.parts[part];
    std::uint32_t *word = words.parts[channel.first / 32];
    if (channel.bits == 0 || (part != 0 && channel == layout.channels[0]))
      continue;
    if (channel.bits == 32)
      std::copy_n(values, runTexels, word);
    else
      withNumeric(layout, [&](auto numeric) HEDDLE_INLINE_LAMBDA {
        for (unsigned index = 0; index < runTexels; ++index)
          word[index] |= image::encodeField(values[index], channel.bits, numeric, part == 3)
                         << (channel.first % 32);
      });
  }
}

HEDDLE_FOR_EACH_CPU void blend(Run &__restrict channels, const Run &__restrict other,
                               const float *__restrict shares) {
  for (unsigned part = 0; part < 4; ++part)
    for (unsigned index = 0; index < runTexels; ++index) {
      const auto first = maths::fromBits<float>(channels.parts[part][index]);
      const auto second = maths::fromBits<float>(other.parts[part][index]);
      // An infinity would cancel itself.
      const float step = second - maths::select(std::isinf(first), 0.0F, first);
      channels.parts[part][index] = maths::toBits(maths::select(
          maths::any(shares[index] == 0, first == second), first, first + (step * shares[index])));
    }
}

} // namespace

void loadRun(Run &words, const TexelLayout &layout, const std::byte *texels, unsigned count) {
  load(words, layout, texels, count);
}

void gatherRun(Run &words, const TexelLayout &layout, const std::byte *row, unsigned line,
               const std::int32_t *columns, unsigned count) {
  if (!layout.isCompressed())
    return withBytes(layout, [&](auto bytes) {
      for (unsigned index = 0; index < count; ++index)
        loadTexel<bytes>(words, index, row + (columns[index] * bytes));
    });
  for (unsigned index = 0; index < count; ++index) {
    Color block;
    std::memcpy(&block, row + (columns[index] / image::blockSide * layout.bytes), layout.bytes);
    const Color texel =
        decodeBlock(layout, block, (line * image::blockSide) + (columns[index] % image::blockSide));
    words.parts[0][index] = texel.channels[0];
    words.parts[1][index] = texel.channels[1];
  }
}

void storeRun(std::byte *texels, const TexelLayout &layout, const Run &words, unsigned count) {
  store(texels, layout, words, count);
}

void decodeRun(Run &channels, const TexelLayout &layout, const Run &words) {
  decode(channels, layout, words);
}

void encodeRun(Run &words, const TexelLayout &layout, const Run &channels) {
  encode(words, layout, channels);
}

void blendRun(Run &channels, const Run &other, const float *shares) {
  blend(channels, other, shares);
}

void blendRun(Run &channels, const Run &other, float share) {
  float shares[runTexels];
  std::ranges::fill(shares, share);
  blend(channels, other, shares);
}

bool hasLinearBytes(const TexelLayout &layout) {
  return layout.numeric == Numeric::Unorm && !layout.isCompressed() &&
         std::ranges::all_of(layout.channels, [](image::Channel channel) {
           return channel.bits == 0 || channel.bits == 8;
         });
}

} // namespace heddle::graphics

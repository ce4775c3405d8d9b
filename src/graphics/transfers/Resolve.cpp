#include "graphics/transfers/Box.h"
#include "graphics/transfers/Run.h"
#include "support/WidestVectors.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace heddle::graphics {
namespace {

using image::TexelLayout;

HEDDLE_FOR_EACH_CPU void averageFourPlanes(std::byte *__restrict means, const std::byte *samples,
                                           std::size_t planeBytes, std::size_t bytes) {
  for (std::size_t index = 0; index < bytes; ++index) {
    std::uint16_t sum = 2;
    for (unsigned plane = 0; plane < 4; ++plane)
      sum += std::to_integer<std::uint16_t>(samples[(plane * planeBytes) + index]);
    means[index] = static_cast<std::byte>(sum / 4);
  }
}

template <class Channel>
void keepExtremes(Run &channels, const Run &other, Resolve mode) {
  for (unsigned part = 0; part < 4; ++part)
    for (unsigned index = 0; index < runTexels; ++index) {
      const bool isLess = std::bit_cast<Channel>(other.parts[part][index]) <
                          std::bit_cast<Channel>(channels.parts[part][index]);
      if (isLess == (mode == Resolve::Min))
        channels.parts[part][index] = other.parts[part][index];
    }
}

/// Adds sample number `index` to what the earlier ones have given.
void combine(Run &channels, const Run &sample, unsigned index, const TexelLayout &layout,
             Resolve mode) {
  if (mode == Resolve::Average)
    blendRun(channels, sample, 1 / static_cast<float>(index + 1));
  else if (layout.readsAsFloat())
    keepExtremes<float>(channels, sample, mode);
  else if (layout.numeric == image::Numeric::Sint)
    keepExtremes<std::int32_t>(channels, sample, mode);
  else
    keepExtremes<std::uint32_t>(channels, sample, mode);
}

void resolveRow(std::byte *pixels, const std::byte *planes, const Box &source, unsigned samples,
                const TexelLayout &layout, Resolve mode) {
  const std::size_t bytes = source.extent.bytes;
  if (mode == Resolve::First || (mode == Resolve::Average && !layout.readsAsFloat())) {
    std::memcpy(pixels, planes, bytes);
    return;
  }
  if (mode == Resolve::Average && samples == 4 && hasLinearBytes(layout))
    return averageFourPlanes(pixels, planes, source.pitch.slice, bytes);

  Run words{};
  Run channels;
  Run sample;
  for (std::size_t done = 0; done < bytes; done += runTexels * layout.bytes) {
    const unsigned count = std::min<std::size_t>(runTexels, (bytes - done) / layout.bytes);
    for (unsigned index = 0; index < samples; ++index) {
      loadRun(words, layout, planes + (index * source.pitch.slice) + done, count);
      decodeRun(index == 0 ? channels : sample, layout, words);
      if (index != 0)
        combine(channels, sample, index, layout, mode);
    }
    encodeRun(words, layout, channels);
    storeRun(pixels + done, layout, words, count);
  }
}

} // namespace

device::Work resolve(const Region &destination, const Region &source, Resolve mode) {
  const Box target =
      Box::of({.image = destination.image, .origin = destination.origin, .size = source.size});
  const Box planes = Box::of(source);
  const unsigned samples = source.image.samples;
  const TexelLayout &layout = device::layoutOf(source.image.format);
  return inBands("resolve", target, planes,
                 [=](std::size_t layer, std::size_t first, std::size_t end) {
                   for (std::size_t row = first; row < end; ++row)
                     resolveRow(target.row(layer, row), planes.row(layer * samples, row), planes,
                                samples, layout, mode);
                 });
}

} // namespace heddle::graphics

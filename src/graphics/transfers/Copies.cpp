// The transfers that move bytes and convert nothing: clears and copies.

#include "devlib/images/Conversion.h"
#include "graphics/transfers/Box.h"
#include "support/WidestVectors.h"

#include <bit>
#include <cstring>

namespace heddle::graphics {
namespace {

/// Whole vector registers, and whole texels of any size.
using Pattern = std::array<std::byte, 192>;

HEDDLE_FOR_EACH_CPU void fillRows(std::byte *row, std::size_t bytes, std::size_t rows,
                                  std::size_t pitch, const Pattern &given) {
  const Pattern pattern = given;
  for (; rows > 0; --rows, row += pitch) {
    std::size_t done = 0;
    for (; done + pattern.size() <= bytes; done += pattern.size())
      std::memcpy(row + done, pattern.data(), pattern.size());
    std::memcpy(row + done, given.data(), bytes - done);
  }
}

Box boxOf(const TexelRows &rows, const Region &region) {
  const device::Image image{.base = rows.start,
                            .format = region.image.format,
                            .size = {rows.rowTexels != 0 ? rows.rowTexels : region.size[0],
                                     rows.sliceRows != 0 ? rows.sliceRows : region.size[1],
                                     region.size[2]}};
  return Box::of({.image = image, .size = region.size});
}

device::Copy copyOf(const Box &destination, const Box &source) {
  return {.destination = destination.start,
          .source = source.start,
          .extent = source.extent,
          .destinationPitch = destination.pitch,
          .sourcePitch = source.pitch};
}

} // namespace

device::Work clear(const Region &region, const std::array<std::uint32_t, 4> &channels) {
  const image::TexelLayout &layout = device::layoutOf(region.image.format);
  const image::Color texel = image::encodeTexel(layout, std::bit_cast<image::Color>(channels));
  Pattern pattern;
  for (std::size_t byte = 0; byte < pattern.size(); byte += layout.bytes)
    std::memcpy(&pattern[byte], &texel, layout.bytes);

  const Box box = Box::of(region);
  return inBands("clear", box, std::nullopt,
                 [=](std::size_t slice, std::size_t first, std::size_t end) {
                   const std::size_t together = box.pitch.row == box.extent.bytes ? end - first : 1;
                   fillRows(box.row(slice, first), together * box.extent.bytes,
                            (end - first) / together, box.pitch.row, pattern);
                 });
}

device::Work copy(const Region &destination, const TexelRows &source) {
  return copyOf(Box::of(destination), boxOf(source, destination));
}

device::Work copy(const TexelRows &destination, const Region &source) {
  return copyOf(boxOf(destination, source), Box::of(source));
}

device::Work copy(const Region &destination, const Region &source) {
  return copyOf(Box::of(destination), Box::of(source));
}

} // namespace heddle::graphics

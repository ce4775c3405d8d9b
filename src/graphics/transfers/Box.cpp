#include "graphics/transfers/Box.h"

#include "support/Rounding.h"

#include <algorithm>

namespace heddle::graphics {

Target targetOf(const device::ImageView &view) {
  const device::Image level = view.level(0);
  return {.base = level.base,
          .format = level.format,
          .rowBytes = static_cast<std::uint32_t>(level.pitch().row),
          .planeBytes = level.pitch().slice};
}

Region Region::ofWhole(const device::Image &image) {
  return {.image = image, .size = {image.size[0], image.size[1], image.size[2] * image.layers}};
}

Region Region::of(const Target &target, std::uint32_t samples, const Rectangle &area,
                  std::uint32_t firstLayer, std::uint32_t layers) {
  const auto left = static_cast<std::uint32_t>(area.left);
  const auto top = static_cast<std::uint32_t>(area.top);
  const auto right = static_cast<std::uint32_t>(std::max(area.left, area.right));
  const auto bottom = static_cast<std::uint32_t>(std::max(area.top, area.bottom));
  return {.image = {.base = target.base,
                    .format = target.format,
                    .geometry = image::Geometry::Planes,
                    .size = {right, bottom, 1},
                    .layers = firstLayer + layers,
                    .rowBytes = target.rowBytes,
                    .sliceRows = static_cast<std::uint32_t>(target.planeBytes / target.rowBytes),
                    .samples = samples},
          .origin = {left, top, firstLayer},
          .size = {right - left, bottom - top, layers}};
}

Box Box::of(const Region &region) {
  const auto extentOf = [&](const device::Shape &size) {
    return device::Image{
        .format = region.image.format, .size = size, .samples = region.image.samples}
        .extent();
  };
  const device::Extent before = extentOf(region.origin);
  Box box{
      .start = region.image.base, .extent = extentOf(region.size), .pitch = region.image.pitch()};
  box.start = box.row(before.slices, before.rows) + before.bytes;
  return box;
}

device::Routine inBands(const char *name, const Box &destination, const std::optional<Box> &source,
                        Band band) {
  constexpr std::size_t pieceBytes = 128 << 10;
  const device::Extent &extent = destination.extent;
  const std::size_t height =
      std::max<std::size_t>(pieceBytes / std::max<std::size_t>(extent.bytes, 1), 1);
  const std::size_t allRows = extent.bytes == 0 ? 0 : extent.rows * extent.slices;

  device::Routine routine{.name = name, .pieces = divideUp(allRows, height)};
  routine.run = [=, rows = extent.rows, band = std::move(band)](std::size_t piece) {
    const std::size_t end = std::min((piece + 1) * height, allRows);
    for (std::size_t row = piece * height; row < end; row += rows - (row % rows))
      band(row / rows, row % rows, std::min(rows, (row % rows) + (end - row)));
  };
  routine.operands.push_back(destination.as(device::Operand::Use::Write));
  if (source)
    routine.operands.push_back(source->as(device::Operand::Use::Read));
  return routine;
}

} // namespace heddle::graphics

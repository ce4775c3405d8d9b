// Commands that copy, fill, clear, blit and resolve. Each becomes the engine's work as it is
// recorded, and a range that lies outside its buffer or image is refused then.

#include "graphics/Transfers.h"
#include "api/vulkan/Buffer.h"
#include "api/vulkan/CommandBuffer.h"
#include "api/vulkan/Image.h"
#include "api/vulkan/Sampler.h"
#include "support/Rounding.h"

namespace heddle::vulkan {
namespace {

using graphics::Region;

void record(VkCommandBuffer commands, device::Work work) {
  from(commands)->record(Unit::Transfer, std::move(work));
}

/// One level, with only those layers.
device::Image levelOf(VkImage image, const VkImageSubresourceLayers &part,
                      VkImageAspectFlags aspect) {
  return from(image)
      ->part({aspect, part.mipLevel, 1, part.baseArrayLayer, part.layerCount})
      .level(0);
}

bool isVolume(const device::Image &level) { return level.geometry == image::Geometry::Volume; }

/// Its texels along a side of a compressed block, or else 1.
std::uint32_t unitOf(const device::Image &level) {
  return device::layoutOf(level.format).isCompressed() ? image::blockSide : 1;
}

/// Unless the level is a volume, it takes all the layers.
Region regionOf(const device::Image &level, VkOffset3D offset, VkExtent3D extent) {
  const Region region{level,
                      {static_cast<std::uint32_t>(offset.x), static_cast<std::uint32_t>(offset.y),
                       isVolume(level) ? static_cast<std::uint32_t>(offset.z) : 0},
                      {extent.width, extent.height, isVolume(level) ? extent.depth : level.layers}};
  const device::Shape room{level.size[0], level.size[1], level.size[2] * level.layers};
  for (std::size_t axis = 0; axis < room.size(); ++axis) {
    const std::uint32_t unit = axis < 2 ? unitOf(level) : 1;
    if (divideUp(std::uint64_t{region.origin[axis]} + region.size[axis], unit) >
        divideUp(std::uint64_t{room[axis]}, unit))
      refuse(VK_ERROR_UNKNOWN, "{}x{}x{} texels at ({}, {}, {}) do not lie in a level of {}x{}x{}",
             extent.width, extent.height, extent.depth, offset.x, offset.y, offset.z, room[0],
             room[1], room[2]);
  }
  return region;
}

template <typename Copy>
std::pair<Region, graphics::TexelRows> sidesOf(VkImage image, VkBuffer buffer, const Copy &copy) {
  device::Image level = levelOf(image, copy.imageSubresource, copy.imageSubresource.aspectMask);
  // Vulkan forbids it, but zink reads a multisampled window back this way. It gets the first
  // sample.
  if (level.samples > 1 && level.layers > 1)
    refuse(VK_ERROR_UNKNOWN, "a buffer cannot be copied to or from a multisampled image");
  level.samples = 1;
  const Region region = regionOf(level, copy.imageOffset, copy.imageExtent);
  const auto units = [&](std::uint32_t texels, std::uint32_t otherwise = 0) {
    return divideUp(std::uint64_t{texels != 0 ? texels : otherwise}, unitOf(level));
  };
  const std::uint64_t row = units(copy.bufferRowLength, region.size[0]);
  const std::uint64_t rows = units(copy.bufferImageHeight, region.size[1]);
  // As doubles, absurd pitches cannot wrap round.
  const double rowsBefore = (1.0 * rows * (region.size[2] - 1)) + units(region.size[1]) - 1;
  const double bytes =
      ((rowsBefore * row) + units(region.size[0])) * device::layoutOf(level.format).bytes;
  std::byte *start = from(buffer)->at(copy.bufferOffset, std::clamp(bytes, 0.0, 0x1p62));
  return {region, {start, copy.bufferRowLength, copy.bufferImageHeight}};
}

template <typename Copy>
void copyBuffers(VkCommandBuffer commands, VkBuffer source, VkBuffer target,
                 std::span<const Copy> copies) {
  for (const Copy &copy : copies)
    record(commands, device::Copy{from(target)->at(copy.dstOffset, copy.size),
                                  from(source)->at(copy.srcOffset, copy.size),
                                  {copy.size}});
}

template <typename Copy>
void copyToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image,
                 std::span<const Copy> copies) {
  for (const Copy &copy : copies) {
    const auto [region, rows] = sidesOf(image, buffer, copy);
    record(commands, graphics::copy(region, rows));
  }
}

template <typename Copy>
void copyToBuffer(VkCommandBuffer commands, VkImage image, VkBuffer buffer,
                  std::span<const Copy> copies) {
  for (const Copy &copy : copies) {
    const auto [region, rows] = sidesOf(image, buffer, copy);
    record(commands, graphics::copy(rows, region));
  }
}

/// `transfer` makes the work from a destination and a source.
template <typename Copy>
void pairImages(VkCommandBuffer commands, VkImage source, VkImage target,
                std::span<const Copy> copies, const auto &transfer) {
  for (const Copy &copy : copies) {
    forEachAspect(copy.srcSubresource.aspectMask, [&](VkImageAspectFlags aspect) {
      const Region from =
          regionOf(levelOf(source, copy.srcSubresource, aspect), copy.srcOffset, copy.extent);
      const device::Image level = levelOf(target, copy.dstSubresource, aspect);
      const auto side = [&](std::size_t axis) {
        const auto units = static_cast<std::uint32_t>(
            divideUp(std::uint64_t{from.size[axis]}, unitOf(from.image)));
        return units * unitOf(level);
      };
      const Region to = regionOf(level, copy.dstOffset, {side(0), side(1), from.size[2]});
      if (to.size[2] != from.size[2] ||
          device::layoutOf(level.format).bytes != device::layoutOf(from.image.format).bytes)
        refuse(VK_ERROR_UNKNOWN, "the two sides differ in their layers, or in a texel's size");
      record(commands, transfer(to, from));
    });
  }
}

device::Work copyTexels(const Region &target, const Region &source) {
  if (target.image.samples != source.image.samples)
    refuse(VK_ERROR_UNKNOWN, "the two images differ in their samples");
  return graphics::copy(target, source);
}

device::Work average(const Region &target, const Region &source) {
  return graphics::resolve(target, source, graphics::Resolve::Average);
}

graphics::Corners cornersOf(const device::Image &level, std::span<const VkOffset3D, 2> corners) {
  for (const VkOffset3D &corner : corners)
    std::ignore = regionOf(level, corner, {});
  return {level,
          {corners[0].x, corners[0].y, isVolume(level) ? corners[0].z : 0},
          {corners[1].x, corners[1].y,
           isVolume(level) ? corners[1].z : static_cast<std::int32_t>(level.layers)}};
}

template <typename Blit>
void blitImages(VkCommandBuffer commands, VkImage source, VkImage target,
                std::span<const Blit> blits, VkFilter filter) {
  for (const Blit &blit : blits)
    forEachAspect(blit.srcSubresource.aspectMask, [&](VkImageAspectFlags aspect) {
      record(commands, graphics::blit(
                           cornersOf(levelOf(target, blit.dstSubresource, aspect), blit.dstOffsets),
                           cornersOf(levelOf(source, blit.srcSubresource, aspect), blit.srcOffsets),
                           filterOf(filter)));
    });
}

void clearImage(VkCommandBuffer commands, VkImage image, const VkClearValue &value,
                std::span<const VkImageSubresourceRange> ranges) {
  for (VkImageSubresourceRange range : ranges)
    forEachAspect(range.aspectMask, [&](VkImageAspectFlags aspect) {
      range.aspectMask = aspect;
      const device::ImageView view = from(image)->part(range);
      for (std::uint32_t level = 0; level < view.levels; ++level)
        record(commands,
               graphics::clear(Region::ofWhole(view.level(level)), channelsOf(value, aspect)));
    });
}

} // namespace

extern "C" {

void vkCmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkDeviceSize size, std::uint32_t word) {
  if (size == VK_WHOLE_SIZE)
    size = from(buffer)->clamped(offset).size();
  size -= size % sizeof word;
  record(commands, device::Fill{from(buffer)->at(offset, size),
                                std::as_bytes(from(commands)->keepAll(&word, 1)),
                                {size}});
}

void vkCmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                       VkDeviceSize size, const void *data) {
  std::byte *target = from(buffer)->at(offset, size);
  const std::span kept = from(commands)->keepAll(static_cast<const std::byte *>(data), size);
  record(commands, device::Copy{target, kept.data(), {size}});
}

void vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer source, VkBuffer target,
                     std::uint32_t count, const VkBufferCopy *copies) {
  copyBuffers(commands, source, target, std::span(copies, count));
}

void vkCmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2 *info) {
  copyBuffers(commands, info->srcBuffer, info->dstBuffer,
              std::span(info->pRegions, info->regionCount));
}

void vkCmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout,
                            std::uint32_t count, const VkBufferImageCopy *copies) {
  copyToImage(commands, buffer, image, std::span(copies, count));
}

void vkCmdCopyBufferToImage2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2 *info) {
  copyToImage(commands, info->srcBuffer, info->dstImage,
              std::span(info->pRegions, info->regionCount));
}

void vkCmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout, VkBuffer buffer,
                            std::uint32_t count, const VkBufferImageCopy *copies) {
  copyToBuffer(commands, image, buffer, std::span(copies, count));
}

void vkCmdCopyImageToBuffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2 *info) {
  copyToBuffer(commands, info->srcImage, info->dstBuffer,
               std::span(info->pRegions, info->regionCount));
}

void vkCmdCopyImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage target,
                    VkImageLayout, std::uint32_t count, const VkImageCopy *copies) {
  pairImages(commands, source, target, std::span(copies, count), copyTexels);
}

void vkCmdCopyImage2(VkCommandBuffer commands, const VkCopyImageInfo2 *info) {
  pairImages(commands, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount),
             copyTexels);
}

void vkCmdResolveImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage target,
                       VkImageLayout, std::uint32_t count, const VkImageResolve *resolves) {
  pairImages(commands, source, target, std::span(resolves, count), average);
}

void vkCmdResolveImage2(VkCommandBuffer commands, const VkResolveImageInfo2 *info) {
  pairImages(commands, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount),
             average);
}

void vkCmdBlitImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage target,
                    VkImageLayout, std::uint32_t count, const VkImageBlit *blits, VkFilter filter) {
  blitImages(commands, source, target, std::span(blits, count), filter);
}

void vkCmdBlitImage2(VkCommandBuffer commands, const VkBlitImageInfo2 *info) {
  blitImages(commands, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount),
             info->filter);
}

void vkCmdClearColorImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                          const VkClearColorValue *color, std::uint32_t count,
                          const VkImageSubresourceRange *ranges) {
  clearImage(commands, image, {.color = *color}, {ranges, count});
}

void vkCmdClearDepthStencilImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                                 const VkClearDepthStencilValue *value, std::uint32_t count,
                                 const VkImageSubresourceRange *ranges) {
  clearImage(commands, image, {.depthStencil = *value}, {ranges, count});
}

} // extern "C"
} // namespace heddle::vulkan

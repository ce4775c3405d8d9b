#include "api/vulkan/Image.h"

#include "api/vulkan/DeviceMemory.h"
#include "api/vulkan/window/Swapchain.h"
#include "graphics/Draw.h"
#include "support/Rounding.h"

namespace heddle::vulkan {
namespace {

using image::Geometry;

device::Image shapeOf(const VkImageCreateInfo &info) {
  const bool isVolume = info.imageType == VK_IMAGE_TYPE_3D;
  const device::Image shape{.format = formatOf(info.format).texels,
                            .geometry = isVolume                             ? Geometry::Volume
                                        : info.imageType == VK_IMAGE_TYPE_2D ? Geometry::Planes
                                                                             : Geometry::Lines,
                            .size = {info.extent.width, info.extent.height, info.extent.depth},
                            .layers = info.arrayLayers,
                            .levels = info.mipLevels,
                            .samples = info.samples};
  const auto [least, most] = std::ranges::minmax(shape.size);
  if (least == 0 || most > (isVolume ? maxVolumeSize : graphics::maxTargetSize) ||
      shape.layers == 0 || shape.layers > maxLayers || shape.levels == 0 ||
      shape.levels > shape.maxLevels() ||
      (shape.samples != 1 && shape.samples != graphics::maxSamples))
    refuse(VK_ERROR_FORMAT_NOT_SUPPORTED,
           "an image of {}x{}x{} with {} layers, {} levels and {} samples is beyond the limits",
           shape.size[0], shape.size[1], shape.size[2], shape.layers, shape.levels, shape.samples);
  return shape;
}

Geometry geometryOf(VkImageViewType type) {
  constexpr std::array all{Geometry::Line,  Geometry::Plane,  Geometry::Volume, Geometry::Cube,
                           Geometry::Lines, Geometry::Planes, Geometry::Cubes};
  return all.at(type);
}

image::Swizzle swizzleOf(const VkComponentMapping &mapping) {
  using enum image::Component;
  constexpr std::array named{Zero, One, Red, Green, Blue, Alpha};
  const std::array given{mapping.r, mapping.g, mapping.b, mapping.a};
  image::Swizzle swizzle;
  for (std::size_t channel = 0; channel < given.size(); ++channel)
    if (given[channel] != VK_COMPONENT_SWIZZLE_IDENTITY)
      swizzle.sources[channel] = named.at(given[channel] - VK_COMPONENT_SWIZZLE_ZERO);
  return swizzle;
}

device::ImageView viewOf(const VkImageViewCreateInfo &info, VkImageAspectFlags aspect) {
  const Image &image = *from(info.image);
  VkImageSubresourceRange range = info.subresourceRange;
  range.aspectMask = aspect;
  device::ImageView view =
      image.part(range, /*slicesAreLayers=*/info.viewType != VK_IMAGE_VIEW_TYPE_3D);
  view.geometry = geometryOf(info.viewType);
  view.swizzle = swizzleOf(info.components);
  if (image.aspects == VK_IMAGE_ASPECT_COLOR_BIT) {
    view.format = formatOf(info.format).texels;
    if (device::layoutOf(*view.format).bytes != device::layoutOf(view.image.format).bytes)
      refuse(VK_ERROR_FORMAT_NOT_SUPPORTED, "a view's texels must be as large as its image's");
  }
  return view;
}

} // namespace

Image::Image(const VkImageCreateInfo &info)
    : aspects(formatOf(info.format).aspects), first(shapeOf(info)) {
  if (first.bytes() > device::maxShaderImageBytes)
    throw Refusal{VK_ERROR_OUT_OF_DEVICE_MEMORY};
}

std::size_t Image::offsetOf(VkImageAspectFlags aspect) const {
  constexpr std::size_t unit = device::Memory::alignment;
  const bool isSecond = aspects == depthAndStencil && aspect == VK_IMAGE_ASPECT_STENCIL_BIT;
  return isSecond ? roundUp(first.bytes(), unit) : 0;
}

VkDeviceSize Image::bytes() const {
  const VkImageAspectFlags last = aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
  return offsetOf(last) + plane(last).bytes() + device::shaderImagePadding;
}

void Image::bind(const DeviceMemory &memory, VkDeviceSize offset) {
  first.base = memory.placeFor(offset, bytes());
  memory.makeOpaque();
}

device::Image Image::plane(VkImageAspectFlags aspect) const {
  device::Image result = first;
  if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
    result.format = device::Format::R8Uint;
  if (result.base != nullptr)
    result.base += offsetOf(aspect);
  return result;
}

device::ImageView Image::part(const VkImageSubresourceRange &range, bool slicesAreLayers) const {
  if (first.base == nullptr)
    refuse(VK_ERROR_UNKNOWN, "the image has no memory");
  if ((range.aspectMask & ~aspects) != 0)
    refuse(VK_ERROR_UNKNOWN, "the image lacks the aspects {:#x}", range.aspectMask & ~aspects);
  const auto countOf = [](std::uint32_t from, std::uint32_t count, std::uint32_t all,
                          const char *noun) {
    static_assert(VK_REMAINING_MIP_LEVELS == VK_REMAINING_ARRAY_LAYERS);
    const bool isRest = count == VK_REMAINING_MIP_LEVELS;
    if (from >= all || count == 0 || (!isRest && count > all - from))
      refuse(VK_ERROR_UNKNOWN, "the image has {0} {1}, and not {2} from number {3}", all, noun,
             isRest ? 1 : count, from);
    return isRest ? all - from : count;
  };
  const std::uint32_t levels =
      countOf(range.baseMipLevel, range.levelCount, first.levels, "levels");
  const std::uint32_t layers = slicesAreLayers && first.geometry == Geometry::Volume
                                   ? first.level(range.baseMipLevel).size[2]
                                   : first.layers;
  return {.image = plane(range.aspectMask),
          .firstLevel = range.baseMipLevel,
          .levels = levels,
          .firstLayer = range.baseArrayLayer,
          .layers = countOf(range.baseArrayLayer, range.layerCount, layers, "layers")};
}

VkSubresourceLayout Image::layoutOf(const VkImageSubresource &subresource) const {
  device::Image levels = plane(subresource.aspectMask);
  const device::Image level = levels.level(subresource.mipLevel);
  levels.levels = subresource.mipLevel + 1;
  const std::size_t levelOffset = levels.bytes() - level.bytes();
  const std::size_t layerBytes = level.bytes() / level.layers;
  return {.offset = offsetOf(subresource.aspectMask) + levelOffset +
                    (subresource.arrayLayer * layerBytes),
          .size = layerBytes,
          .rowPitch = level.pitch().row,
          .arrayPitch = layerBytes,
          .depthPitch = level.pitch().slice};
}

ImageView::ImageView(const VkImageViewCreateInfo &info)
    : aspects(from(info.image)->aspects),
      first(
          viewOf(info, aspects == depthAndStencil ? VkFlags{VK_IMAGE_ASPECT_DEPTH_BIT} : aspects)),
      stencil(aspects == depthAndStencil ? viewOf(info, VK_IMAGE_ASPECT_STENCIL_BIT) : first),
      descriptor(device::describe(plane(info.subresourceRange.aspectMask), std::nullopt)) {}

extern "C" {

VkResult vkCreateImage(VkDevice, const VkImageCreateInfo *info, Allocator, VkImage *image) {
  return create<Image>(image, *info);
}

void vkDestroyImage(VkDevice, VkImage image, Allocator) { delete from(image); }

void vkGetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *needs) {
  *needs = needsOf(*from(device), from(image)->bytes());
}

void vkGetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                   VkMemoryRequirements2 *needs) {
  describeNeeds(*from(device), from(info->image)->bytes(), *needs);
}

void vkGetDeviceImageMemoryRequirements(VkDevice device,
                                        const VkDeviceImageMemoryRequirements *info,
                                        VkMemoryRequirements2 *needs) {
  describeNeeds(*from(device), Image(*info->pCreateInfo).bytes(), *needs);
}

void vkGetImageSparseMemoryRequirements(VkDevice, VkImage, std::uint32_t *count,
                                        VkSparseImageMemoryRequirements *) {
  *count = 0;
}

void vkGetImageSparseMemoryRequirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2 *,
                                         std::uint32_t *count, VkSparseImageMemoryRequirements2 *) {
  *count = 0;
}

void vkGetDeviceImageSparseMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements *,
                                              std::uint32_t *count,
                                              VkSparseImageMemoryRequirements2 *) {
  *count = 0;
}

VkResult vkBindImageMemory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  from(image)->bind(*from(memory), offset);
  return VK_SUCCESS;
}

VkResult vkBindImageMemory2(VkDevice, std::uint32_t count, const VkBindImageMemoryInfo *infos) {
  for (const VkBindImageMemoryInfo &info : std::span(infos, count)) {
    if (const auto *shared = findIn<VkBindImageMemorySwapchainInfoKHR>(info.pNext))
      from(info.image)->bind(from(shared->swapchain)->memoryOf(shared->imageIndex), 0);
    else
      from(info.image)->bind(*from(info.memory), info.memoryOffset);
  }
  return VK_SUCCESS;
}

void vkGetImageSubresourceLayout(VkDevice, VkImage image, const VkImageSubresource *subresource,
                                 VkSubresourceLayout *layout) {
  *layout = from(image)->layoutOf(*subresource);
}

VkResult vkCreateImageView(VkDevice, const VkImageViewCreateInfo *info, Allocator,
                           VkImageView *view) {
  return create<ImageView>(view, *info);
}

void vkDestroyImageView(VkDevice, VkImageView view, Allocator) { delete from(view); }

} // extern "C"
} // namespace heddle::vulkan

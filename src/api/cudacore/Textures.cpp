#include "api/cudacore/Textures.h"

#include "api/cudacore/Context.h"
#include "api/cudacore/ImageLimits.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Pools.h"
#include "api/cudacore/Twins.h"
#include "device/DiscreteDevice.h"

#include <algorithm>
#include <bit>

namespace heddle::cuda {
namespace {

using device::ImageView;
using image::Addressing;
using image::Filter;
using image::Numeric;

using ObjectTable = HandleTable<ImageObject::Handle, ImageObject>;

ImageView viewOf(const device::Image &image, const ChannelFormat &format) {
  ImageView view = ImageView::ofWhole(image);
  view.image.format = format.stored;
  view.channelType = format.driver;
  view.channelOrder = format.channels;
  return view;
}

/// The bytes from `start` to the end of its allocation.
std::size_t bytesAfter(Context &context, const void *start) {
  const auto allocation = findMemory(start);
  if (!allocation)
    throw Refusal{cudaErrorInvalidValue};
  // No tool sees a sampler's reads, so this is the only place to catch another device's memory.
  Context &home = *allocation->home;
  require(&home == &context.primary || allocation->kind != device::MemoryKind::Device ||
          allocation->isMapped || hasPeerAccess(context, home) ||
          home.pools.ownerOf(allocation->base));
  return allocation->size - (static_cast<const std::byte *>(start) - allocation->base);
}

ImageView viewOfMemory(Context &context, void *start, const ChannelFormat &format,
                       device::Image image) {
  require(reinterpret_cast<std::uintptr_t>(start) % limits::textureAlignment == 0);
  image.base = static_cast<std::byte *>(start);
  image.format = format.stored;
  const device::Extent extent = image.extent();
  require(((extent.rows - 1) * image.pitch().row) + extent.bytes <= bytesAfter(context, start));
  return viewOf(image, format);
}

ImageView viewOfLinear(Context &context, const cudaResourceDesc &resource) {
  const auto &linear = resource.res.linear;
  const ChannelFormat &format = ChannelFormat::of(linear.desc);
  // Programs overstate the size, which a GPU accepts.
  const std::size_t width =
      std::min(linear.sizeInBytes, bytesAfter(context, linear.devPtr)) / format.layout().bytes;
  require(width != 0 && width <= limits::texture1DLinear);
  return viewOfMemory(context, linear.devPtr, format,
                      {.size = {static_cast<std::uint32_t>(width), 1, 1}});
}

ImageView viewOfPitched(Context &context, const cudaResourceDesc &resource) {
  const auto &pitched = resource.res.pitch2D;
  const ChannelFormat &format = ChannelFormat::of(pitched.desc);
  const auto [maxWidth, maxHeight, maxRowBytes] = limits::texture2DLinear;
  require(pitched.width != 0 && pitched.width <= maxWidth && pitched.height != 0 &&
          pitched.height <= maxHeight && pitched.pitchInBytes <= maxRowBytes &&
          pitched.pitchInBytes % limits::texturePitchAlignment == 0 &&
          pitched.pitchInBytes >= pitched.width * format.layout().bytes);
  return viewOfMemory(context, pitched.devPtr, format,
                      {.geometry = image::Geometry::Plane,
                       .size = {static_cast<std::uint32_t>(pitched.width),
                                static_cast<std::uint32_t>(pitched.height), 1},
                       .rowBytes = static_cast<std::uint32_t>(pitched.pitchInBytes)});
}

ImageView viewOfArray(const Array &array, const cudaResourceViewDesc *given) {
  if (given == nullptr)
    return viewOf(array.image, array.format);
  const ChannelFormat &format = valueOf(given->format) == cudaResViewFormatNone
                                    ? array.format
                                    : ChannelFormat::of(given->format);
  ImageView view = viewOf(array.image, format);
  require(format.layout().bytes == array.format.layout().bytes &&
          given->width == array.extent.width && given->height == array.extent.height &&
          given->depth == array.extent.depth);

  require(given->firstMipmapLevel <= given->lastMipmapLevel &&
          given->lastMipmapLevel < array.image.levels);
  view.firstLevel = given->firstMipmapLevel;
  view.levels = given->lastMipmapLevel - given->firstMipmapLevel + 1;

  // A cube is one layer.
  const unsigned faces = isCube(array.image.geometry) ? image::cubeFaces : 1;
  require(given->firstLayer <= given->lastLayer && given->lastLayer < array.image.layers / faces);
  view.firstLayer = given->firstLayer * faces;
  view.layers = (given->lastLayer - given->firstLayer + 1) * faces;
  return view;
}

ImageView viewOf(Context &context, const cudaResourceDesc &resource,
                 const cudaResourceViewDesc *view) {
  requireUpTo(resource.resType, cudaResourceTypePitch2D);
  if (resource.resType == cudaResourceTypeArray)
    return viewOfArray(*Array::find(resource.res.array.array), view);
  if (resource.resType == cudaResourceTypeMipmappedArray)
    return viewOfArray(*Array::find(resource.res.mipmap.mipmap), view);
  require(view == nullptr);
  return resource.resType == cudaResourceTypeLinear ? viewOfLinear(context, resource)
                                                    : viewOfPitched(context, resource);
}

/// The format that gives what the read mode asks for.
device::Format formatToRead(device::Format stored, const cudaTextureDesc &settings,
                            Mismatch mismatch) {
  const image::TexelLayout &layout = device::layoutOf(stored);
  const auto as = [&](Numeric numeric) {
    return device::findFormat(numeric, device::channelsOf(stored), layout.channels[0].bits);
  };
  const bool normalizes = settings.readMode == cudaReadModeNormalizedFloat;
  const bool isUnorm =
      layout.numeric == Numeric::Unorm || (layout.numeric == Numeric::Uint && normalizes);
  if (const auto srgb = as(Numeric::Srgb); srgb && isUnorm && settings.sRGB != 0)
    return *srgb;
  if (!normalizes || layout.readsAsFloat())
    return stored;
  const auto normalized = as(isUnorm ? Numeric::Unorm : Numeric::Snorm);
  require(normalized || mismatch == Mismatch::Ignore, cudaErrorInvalidNormSetting);
  return normalized.value_or(stored);
}

image::Sampler samplerOf(const cudaTextureDesc &settings, cudaResourceType type, bool readsFloats,
                         Mismatch mismatch) {
  image::Sampler sampler;
  if (type == cudaResourceTypeLinear)
    return sampler;
  const bool hasLevels = type == cudaResourceTypeMipmappedArray;
  const auto filterOf = [&](const cudaTextureFilterMode &mode) {
    requireUpTo(mode, cudaFilterModeLinear);
    require(mode == cudaFilterModePoint || readsFloats || mismatch == Mismatch::Ignore,
            cudaErrorInvalidFilterSetting);
    return mode == cudaFilterModeLinear && readsFloats ? Filter::Linear : Filter::Nearest;
  };
  sampler.filter = filterOf(settings.filterMode);
  sampler.isNormalized = settings.normalizedCoords != 0 || hasLevels;
  sampler.isSeamless = settings.seamlessCubemap != 0;
  if (hasLevels) {
    sampler.levelFilter = filterOf(settings.mipmapFilterMode);
    sampler.levelBias = settings.mipmapLevelBias;
    sampler.minLevel = settings.minMipmapLevelClamp;
    sampler.maxLevel = settings.maxMipmapLevelClamp;
  }

  for (unsigned axis = 0; axis < 3; ++axis) {
    const cudaTextureAddressMode &mode = settings.addressMode[axis];
    requireUpTo(mode, cudaAddressModeBorder);
    // Only normalised coordinates can repeat.
    if (mode == cudaAddressModeBorder)
      sampler.addressing[axis] = Addressing::Border;
    else if (mode != cudaAddressModeClamp && sampler.isNormalized)
      sampler.addressing[axis] =
          mode == cudaAddressModeWrap ? Addressing::Wrap : Addressing::Mirror;
  }
  std::ranges::transform(settings.borderColor, sampler.border, std::bit_cast<unsigned, float>);
  return sampler;
}

ImageObject::Handle add(ImageObject object) {
  return ObjectTable::instance().add(std::make_shared<ImageObject>(std::move(object)));
}

std::shared_ptr<ImageObject> find(ImageObject::Handle handle, bool isTexture) {
  auto object = ObjectTable::instance().tryFind(handle);
  require(object && object->settings.has_value() == isTexture);
  return object;
}

/// Waits first, because a kernel in flight may have the handle.
cudaError_t destroy(ImageObject::Handle handle, bool isTexture) {
  return inContext([&](Context &context) {
    if (handle == 0)
      return;
    const auto object = find(handle, isTexture);
    context.device.finish();
    ObjectTable::instance().remove(object->id);
  });
}

} // namespace

device::Descriptor describeTexture(Context &context, const cudaResourceDesc &resource,
                                   const cudaTextureDesc &settings,
                                   const cudaResourceViewDesc *view, Mismatch mismatch) {
  requireUpTo(settings.readMode, cudaReadModeNormalizedFloat);
  ImageView seen = viewOf(context, resource, view);
  seen.image.format = formatToRead(seen.image.format, settings, mismatch);
  return device::describe(seen,
                          samplerOf(settings, resource.resType,
                                    device::layoutOf(seen.image.format).readsAsFloat(), mismatch));
}

device::Descriptor describeSurface(const cudaResourceDesc &resource) {
  require(valueOf(resource.resType) == cudaResourceTypeArray);
  // Programs that leave out cudaArraySurfaceLoadStore are served too.
  return device::describe(viewOfArray(*Array::find(resource.res.array.array), nullptr), {});
}

ImageObject::Handle ImageObject::createTexture(Context &context, const cudaResourceDesc &resource,
                                               const cudaTextureDesc &settings,
                                               const cudaResourceViewDesc *view,
                                               Mismatch mismatch) {
  const device::Descriptor described = describeTexture(context, resource, settings, view, mismatch);
  return add({context, handleFor(context.device, described), resource, settings,
              view != nullptr ? std::optional(*view) : std::nullopt});
}

ImageObject::Handle ImageObject::createSurface(Context &context, const cudaResourceDesc &resource) {
  return add({context, handleFor(context.device, describeSurface(resource)), resource});
}

std::shared_ptr<ImageObject> ImageObject::findTexture(Handle handle) { return find(handle, true); }
std::shared_ptr<ImageObject> ImageObject::findSurface(Handle handle) { return find(handle, false); }

cudaResourceDesc linearResource(Context &context, const void *start, std::size_t bytes,
                                std::size_t *offset) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t before = address % limits::textureAlignment;
  require(before == 0 || offset != nullptr);
  if (bytes != 0)
    bytes = std::min(bytes, bytesAfter(context, start)) + before;
  if (offset != nullptr)
    *offset = before;
  return {cudaResourceTypeLinear,
          {.linear = {reinterpret_cast<void *>(address - before), {}, bytes}}};
}

std::optional<cudaResourceDesc> texelsIn(cudaResourceDesc resource, const ChannelFormat &format) {
  auto &linear = resource.res.linear;
  linear.desc = format.runtime;
  linear.sizeInBytes =
      std::min(linear.sizeInBytes, limits::texture1DLinear * format.layout().bytes);
  return linear.sizeInBytes >= format.layout().bytes ? std::optional(resource) : std::nullopt;
}

cudaError_t twin::cudaDestroyTextureObject(cudaTextureObject_t texObject) {
  return destroy(texObject, true);
}

cudaError_t twin::cudaDestroySurfaceObject(cudaSurfaceObject_t surfObject) {
  return destroy(surfObject, false);
}

} // namespace heddle::cuda

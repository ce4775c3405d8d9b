#include "api/cudacore/Arrays.h"

#include "api/cudacore/Context.h"
#include "api/cudacore/ImageLimits.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Twins.h"

#include <algorithm>

namespace heddle::cuda {
namespace {

using image::Geometry;

Geometry geometryOf(const cudaExtent &extent, unsigned flags) {
  const bool isLayered = (flags & cudaArrayLayered) != 0;
  require(extent.width != 0);
  if ((flags & cudaArrayCubemap) != 0) {
    require(extent.height == extent.width && extent.depth != 0 &&
            (isLayered ? extent.depth % image::cubeFaces == 0 : extent.depth == image::cubeFaces));
    return isLayered ? Geometry::Cubes : Geometry::Cube;
  }
  if (isLayered) {
    require(extent.depth != 0);
    return extent.height == 0 ? Geometry::Lines : Geometry::Planes;
  }
  if (extent.depth == 0)
    return extent.height == 0 ? Geometry::Line : Geometry::Plane;
  require(extent.height != 0);
  return Geometry::Volume;
}

bool isWithinLimits(const cudaExtent &extent, Geometry geometry, unsigned flags, bool hasLevels) {
  using limits::side;
  const auto within = [&](const limits::Box &box) {
    return extent.width <= box[0] && extent.height <= box[1] && extent.depth <= box[2];
  };
  const bool isSurface = (flags & cudaArraySurfaceLoadStore) != 0;
  const bool gathers = (flags & cudaArrayTextureGather) != 0;
  if (gathers && geometry != Geometry::Plane)
    return false;
  switch (geometry) {
  case Geometry::Line:
    return within(isSurface || hasLevels ? limits::Box{side, 1, 1} : limits::texture1D);
  case Geometry::Plane:
    return within(gathers || hasLevels ? limits::Box{side, side, 1} : limits::texture2D);
  case Geometry::Volume:
    return within(limits::texture3D) || (!isSurface && within(limits::texture3DAlternate));
  default:
    return within({side, side, isCube(geometry) ? limits::cubeLayers : limits::layers});
  }
}

/// Waits first, because any command in flight may be using the memory.
void release(const Array &array, const auto &forget) {
  Context &context = array.context;
  const auto allocation = context.device.memory().find(array.image.base);
  require(allocation.has_value(), cudaErrorInvalidResourceHandle);
  context.release(*allocation, [&](const auto &complete) {
    context.device.finish();
    awaitVisitors(context);
    forget();
    complete();
  });
}

} // namespace

std::shared_ptr<Array> Array::allocate(Context &context, const ChannelFormat &format,
                                       const cudaExtent &extent, unsigned flags,
                                       std::optional<unsigned> levels) {
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0)
    refuseUnsupported("sparse arrays and deferred mapping", "allocate the whole array");
  requireFlags(flags, cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                          cudaArrayTextureGather | cudaArrayColorAttachment);
  const Geometry geometry = geometryOf(extent, flags);
  require(isWithinLimits(extent, geometry, flags, levels.has_value()));

  const auto atLeastOne = [](std::size_t size) { return std::max<std::uint32_t>(size, 1); };
  device::Image image{.format = format.stored,
                      .geometry = geometry,
                      .size = {atLeastOne(extent.width), atLeastOne(extent.height), 1}};
  (geometry == Geometry::Volume ? image.size[2] : image.layers) = atLeastOne(extent.depth);
  image.levels = std::clamp(levels.value_or(1), 1U, image.maxLevels());
  image.base =
      static_cast<std::byte *>(context.allocate(image.bytes(), device::MemoryKind::Device, 0));
  if (device::Witness *witness = context.device.witness())
    witness->makeOpaque(image.base);

  auto array = std::make_shared<Array>(Array{context, format, extent, flags, image});
  for (unsigned index = 0; levels && index < image.levels; ++index) {
    const device::Image level = image.level(index);
    const cudaExtent size{level.size[0], extent.height == 0 ? 0 : level.size[1],
                          geometry == Geometry::Volume ? level.size[2] : extent.depth};
    array->levels.push_back(ArrayTable::instance().add(
        std::make_shared<Array>(Array{context, format, size, flags, level, true})));
  }
  return array;
}

std::shared_ptr<Array> Array::find(cudaArray_const_t handle) {
  return ArrayTable::instance().find(const_cast<cudaArray_t>(handle));
}

std::shared_ptr<Array> Array::find(cudaMipmappedArray_const_t handle) {
  return MipmappedArrayTable::instance().find(const_cast<cudaMipmappedArray_t>(handle));
}

Corner cornerOf(const Array &array, const cudaPos &position, const device::Extent &extent) {
  const device::Extent whole = array.image.extent();
  const device::Pitch pitch = array.image.pitch();
  require(fits(position.x, extent.bytes, whole.bytes) &&
          fits(position.y, extent.rows, whole.rows) &&
          fits(position.z, extent.slices, whole.slices));
  return {array.image.base + (position.z * pitch.slice) + (position.y * pitch.row) + position.x,
          pitch};
}

void *rangeOf(const Array &array, std::size_t x, std::size_t y, std::size_t bytes) {
  const device::Extent whole = array.image.extent();
  require(x < whole.bytes && y < whole.rows &&
          fits((y * whole.bytes) + x, bytes, whole.bytes * whole.rows));
  return array.image.base + (y * whole.bytes) + x;
}

device::Copy boxOf(const cudaMemcpy3DParms &given) {
  requireArrayDirection(given.kind, given.dstArray != nullptr, given.srcArray != nullptr);
  const auto arrayOf = [](cudaArray_t handle, const cudaPitchedPtr &memory) {
    require(handle == nullptr || memory.ptr == nullptr);
    return handle != nullptr ? Array::find(handle) : nullptr;
  };
  const auto to = arrayOf(given.dstArray, given.dstPtr);
  const auto from = arrayOf(given.srcArray, given.srcPtr);

  // Beside an array, the width counts its elements. A position counts those of its own side.
  const std::size_t element = to || from ? (to ? to : from)->format.layout().bytes : 1;
  require(!from || from->format.layout().bytes == element);
  cudaExtent extent = given.extent;
  extent.width = checkedSize(extent.width, element, 0);
  const auto corner = [&](const Array *array, const cudaPitchedPtr &memory, const cudaPos &at) {
    return array != nullptr
               ? cornerOf(*array, {checkedSize(at.x, element, 0), at.y, at.z}, extentOf(extent))
               : cornerOf(memory, at, extent, cudaErrorInvalidPitchValue);
  };
  return boxOf(corner(to.get(), given.dstPtr, given.dstPos),
               corner(from.get(), given.srcPtr, given.srcPos), extentOf(extent));
}

device::Copy boxOf(const cudaMemcpy3DPeerParms &given) {
  return boxOf(cudaMemcpy3DParms{given.srcArray, given.srcPos, given.srcPtr, given.dstArray,
                                 given.dstPos, given.dstPtr, given.extent,
                                 cudaMemcpyDeviceToDevice});
}

void requireArrayDirection(const cudaMemcpyKind &kind, bool toArray, bool fromArray) {
  const int given = valueOf(kind);
  const bool toHost = given == cudaMemcpyHostToHost || given == cudaMemcpyDeviceToHost;
  const bool fromHost = given == cudaMemcpyHostToHost || given == cudaMemcpyHostToDevice;
  require(!(toArray && toHost) && !(fromArray && fromHost), cudaErrorInvalidMemcpyDirection);
}

cudaError_t twin::cudaGetMipmappedArrayLevel(cudaArray_t *levelArray,
                                             cudaMipmappedArray_const_t mipmappedArray,
                                             unsigned level) {
  return inContext([&](Context &) {
    const auto array = Array::find(mipmappedArray);
    require(level < array->levels.size());
    required(levelArray) = array->levels[level];
  });
}

cudaError_t twin::cudaFreeArray(cudaArray_t array) {
  return inContext([&](Context &) {
    if (array == nullptr)
      return;
    const auto found = Array::find(array);
    require(!found->isLevel);
    release(*found, [&] { ArrayTable::instance().remove(array); });
  });
}

cudaError_t twin::cudaFreeMipmappedArray(cudaMipmappedArray_t mipmappedArray) {
  return inContext([&](Context &) {
    if (mipmappedArray == nullptr)
      return;
    const auto found = Array::find(mipmappedArray);
    release(*found, [&] {
      MipmappedArrayTable::instance().remove(mipmappedArray);
      for (cudaArray_t level : found->levels)
        ArrayTable::instance().remove(level);
    });
  });
}

} // namespace heddle::cuda

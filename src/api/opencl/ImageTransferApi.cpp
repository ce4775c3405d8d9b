// Reading, writing, copying, filling and mapping images.

#include "api/opencl/Image.h"
#include "api/opencl/Rectangle.h"

using namespace heddle;
using namespace heddle::opencl::api;
using device::Copy;
using device::Pitch;

namespace {

/// A box's texels in plain memory, at the pitches that are given or else with no gaps.
Rectangle rectangleOf(const Image::Box &box, Pitch given = {}) {
  const std::array<size_t, 3> origin{};
  const std::array region{box.extent.bytes, box.extent.rows, box.extent.slices};
  return {origin.data(), region.data(), given};
}

Pitch hostPitchOf(const Image &image, const Image::Box &box, Pitch given) {
  require(given.slice == 0 || image.type.hasSlices(), CL_INVALID_VALUE,
          "{} has no slices, so the slice pitch has to be 0", image.type.noun);
  if (image.type.geometry == image::Geometry::Lines && given.slice != 0) {
    const Pitch layer = rectangleOf({box.start, {box.extent.bytes}, {}}, given).pitch;
    given = {.row = layer.slice};
  }
  return rectangleOf(box, given).pitch;
}

void requireSeparate(const Image &image, const Buffer &buffer) {
  require(image.type.code != CL_MEM_OBJECT_IMAGE1D_BUFFER ||
              image.description.parent.get() != &buffer,
          CL_INVALID_MEM_OBJECT, "the image was made from that very buffer");
}

} // namespace

cl_int clEnqueueReadImage(cl_command_queue handle, cl_mem source, cl_bool blocks,
                          const size_t *origin, const size_t *region, size_t rowPitch,
                          size_t slicePitch, void *pointer, cl_uint count, const cl_event *awaited,
                          cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto image = unwrapFor<Image>(*queue, source);
    const Image::Box from = image->boxAt(origin, region);
    const Copy copy{hostBytes(pointer), from.start, from.extent,
                    hostPitchOf(*image, from, {rowPitch, slicePitch}), from.pitch};
    image->requireHostRead();
    queue->enqueue({CL_COMMAND_READ_IMAGE, {copy}, {image}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueWriteImage(cl_command_queue handle, cl_mem destination, cl_bool blocks,
                           const size_t *origin, const size_t *region, size_t rowPitch,
                           size_t slicePitch, const void *pointer, cl_uint count,
                           const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto image = unwrapFor<Image>(*queue, destination);
    const Image::Box to = image->boxAt(origin, region);
    const Copy copy{to.start, hostBytes(pointer), to.extent, to.pitch,
                    hostPitchOf(*image, to, {rowPitch, slicePitch})};
    image->requireHostWrite();
    queue->enqueue({CL_COMMAND_WRITE_IMAGE, {copy}, {image}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueCopyImage(cl_command_queue handle, cl_mem source, cl_mem destination,
                          const size_t *sourceOrigin, const size_t *destinationOrigin,
                          const size_t *region, cl_uint count, const cl_event *awaited,
                          cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto fromImage = unwrapFor<Image>(*queue, source);
    const auto toImage = unwrapFor<Image>(*queue, destination);
    require(&fromImage->format == &toImage->format, CL_IMAGE_FORMAT_MISMATCH,
            "the images have different formats");
    const Image::Box from = fromImage->boxAt(sourceOrigin, region);
    const Image::Box to = toImage->boxAt(destinationOrigin, region);
    const Copy copy{to.start, from.start, to.extent, to.pitch, from.pitch};
    requireDisjoint(copy);
    queue->enqueue({CL_COMMAND_COPY_IMAGE, {copy}, {fromImage, toImage}}, {count, awaited, event});
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue handle, cl_mem source, cl_mem destination,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint count, const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto image = unwrapFor<Image>(*queue, source);
    const auto buffer = unwrapFor<Buffer>(*queue, destination);
    requireSeparate(*image, *buffer);
    const Image::Box from = image->boxAt(origin, region);
    const Rectangle to = rectangleOf(from);
    const Copy copy{buffer->at(offset, to.span), from.start, from.extent, to.pitch, from.pitch};
    queue->enqueue({CL_COMMAND_COPY_IMAGE_TO_BUFFER, {copy}, {image, buffer}},
                   {count, awaited, event});
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue handle, cl_mem source, cl_mem destination,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint count, const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, source);
    const auto image = unwrapFor<Image>(*queue, destination);
    requireSeparate(*image, *buffer);
    const Image::Box to = image->boxAt(origin, region);
    const Rectangle from = rectangleOf(to);
    const Copy copy{to.start, buffer->at(offset, from.span), to.extent, to.pitch, from.pitch};
    queue->enqueue({CL_COMMAND_COPY_BUFFER_TO_IMAGE, {copy}, {image, buffer}},
                   {count, awaited, event});
  });
}

cl_int clEnqueueFillImage(cl_command_queue handle, cl_mem destination, const void *color,
                          const size_t *origin, const size_t *region, cl_uint count,
                          const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto image = unwrapFor<Image>(*queue, destination);
    const auto texel = image->encode(color);
    const Image::Box box = image->boxAt(origin, region);
    const device::Fill fill{
        box.start, {texel.data(), image->format.texelBytes()}, box.extent, box.pitch};
    queue->enqueue({CL_COMMAND_FILL_IMAGE, {fill}, {image}}, {count, awaited, event});
  });
}

void *clEnqueueMapImage(cl_command_queue handle, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *rowPitch,
                        size_t *slicePitch, cl_uint count, const cl_event *awaited, cl_event *event,
                        cl_int *error) {
  return entry(error, [&] {
    const auto queue = hostQueue(handle);
    const auto image = unwrapFor<Image>(*queue, memory);
    require(rowPitch != nullptr && (slicePitch != nullptr || !image->type.hasSlices()),
            CL_INVALID_VALUE, "the place for the {} pitch is null",
            rowPitch == nullptr ? "row" : "slice");
    const Image::Box box = image->boxAt(origin, region);
    void *address = image->map(*queue, CL_COMMAND_MAP_IMAGE, box.start, box.extent, box.pitch,
                               flags, blocks != CL_FALSE, {count, awaited, event});
    *rowPitch = image->pitch().row;
    if (slicePitch != nullptr)
      *slicePitch = image->pitch().slice;
    return address;
  });
}

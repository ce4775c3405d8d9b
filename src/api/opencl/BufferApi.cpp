// Reading, writing, copying, filling and mapping buffers.

#include "api/opencl/Rectangle.h"

using namespace heddle;
using namespace heddle::opencl::api;
using device::Copy;

cl_int clEnqueueReadBuffer(cl_command_queue handle, cl_mem source, cl_bool blocks, size_t offset,
                           size_t size, void *pointer, cl_uint count, const cl_event *awaited,
                           cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, source);
    const Copy copy{hostBytes(pointer), buffer->at(offset, size), {size}};
    buffer->requireHostRead();
    queue->enqueue({CL_COMMAND_READ_BUFFER, {copy}, {buffer}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue handle, cl_mem destination, cl_bool blocks,
                            size_t offset, size_t size, const void *pointer, cl_uint count,
                            const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, destination);
    const Copy copy{buffer->at(offset, size), hostBytes(pointer), {size}};
    buffer->requireHostWrite();
    queue->enqueue({CL_COMMAND_WRITE_BUFFER, {copy}, {buffer}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue handle, cl_mem source, cl_mem destination,
                           size_t sourceOffset, size_t destinationOffset, size_t size,
                           cl_uint count, const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto from = unwrapFor<Buffer>(*queue, source);
    const auto to = unwrapFor<Buffer>(*queue, destination);
    const Copy copy{to->at(destinationOffset, size), from->at(sourceOffset, size), {size}};
    requireDisjoint(copy);
    queue->enqueue({CL_COMMAND_COPY_BUFFER, {copy}, {from, to}}, {count, awaited, event});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue handle, cl_mem source, cl_bool blocks,
                               const size_t *bufferOrigin, const size_t *hostOrigin,
                               const size_t *region, size_t bufferRow, size_t bufferSlice,
                               size_t hostRow, size_t hostSlice, void *pointer, cl_uint count,
                               const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, source);
    const Rectangle from(bufferOrigin, region, {bufferRow, bufferSlice});
    const Rectangle to(hostOrigin, region, {hostRow, hostSlice});
    const Copy copy{hostBytes(pointer, to.offset), from.in(*buffer), to.extent, to.pitch,
                    from.pitch};
    buffer->requireHostRead();
    queue->enqueue({CL_COMMAND_READ_BUFFER_RECT, {copy}, {buffer}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem destination, cl_bool blocks,
                                const size_t *bufferOrigin, const size_t *hostOrigin,
                                const size_t *region, size_t bufferRow, size_t bufferSlice,
                                size_t hostRow, size_t hostSlice, const void *pointer,
                                cl_uint count, const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, destination);
    const Rectangle from(hostOrigin, region, {hostRow, hostSlice});
    const Rectangle to(bufferOrigin, region, {bufferRow, bufferSlice});
    const Copy copy{to.in(*buffer), hostBytes(pointer, from.offset), to.extent, to.pitch,
                    from.pitch};
    buffer->requireHostWrite();
    queue->enqueue({CL_COMMAND_WRITE_BUFFER_RECT, {copy}, {buffer}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem source, cl_mem destination,
                               const size_t *sourceOrigin, const size_t *destinationOrigin,
                               const size_t *region, size_t sourceRow, size_t sourceSlice,
                               size_t destinationRow, size_t destinationSlice, cl_uint count,
                               const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto fromBuffer = unwrapFor<Buffer>(*queue, source);
    const auto toBuffer = unwrapFor<Buffer>(*queue, destination);
    const Rectangle from(sourceOrigin, region, {sourceRow, sourceSlice});
    const Rectangle to(destinationOrigin, region, {destinationRow, destinationSlice});
    require(source != destination || from.pitch.row == to.pitch.row ||
                from.pitch.slice == to.pitch.slice,
            CL_INVALID_VALUE, "within one buffer, the row or the slice pitches have to agree");
    const Copy copy{to.in(*toBuffer), from.in(*fromBuffer), to.extent, to.pitch, from.pitch};
    requireDisjoint(copy);
    queue->enqueue({CL_COMMAND_COPY_BUFFER_RECT, {copy}, {fromBuffer, toBuffer}},
                   {count, awaited, event});
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue handle, cl_mem destination, const void *pattern,
                           size_t patternBytes, size_t offset, size_t size, cl_uint count,
                           const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, destination);
    const device::Fill fill = fillOf(buffer->at(offset, size), offset, size, pattern, patternBytes);
    queue->enqueue({CL_COMMAND_FILL_BUFFER, {fill}, {buffer}}, {count, awaited, event});
  });
}

void *clEnqueueMapBuffer(cl_command_queue handle, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint count, const cl_event *awaited,
                         cl_event *event, cl_int *error) {
  return entry(error, [&] {
    const auto queue = hostQueue(handle);
    const auto buffer = unwrapFor<Buffer>(*queue, memory);
    require(size != 0, CL_INVALID_VALUE, "the range is empty");
    return buffer->map(*queue, CL_COMMAND_MAP_BUFFER, buffer->at(offset, size), {size}, {}, flags,
                       blocks != CL_FALSE, {count, awaited, event});
  });
}

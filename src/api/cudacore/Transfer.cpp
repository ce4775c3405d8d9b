#include "api/cudacore/Transfer.h"

#include "api/cudacore/Context.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "support/Ranks.h"

#include <thread>

namespace heddle::cuda {
namespace {

enum class Place : std::uint8_t { Pageable, Pinned, Managed, Device };

/// One side of a copy.
struct Side {
  Place place;
  Context *home = nullptr; ///< Of device memory.
};

bool isHost(Place place) { return place == Place::Pageable || place == Place::Pinned; }

bool isEmpty(const device::Extent &extent) {
  return extent.bytes == 0 || extent.rows == 0 || extent.slices == 0;
}

enum class Use : std::uint8_t { Read, Write };

[[noreturn]] void refuseRange(Context &context, const void *start, std::size_t offset,
                              std::size_t bytes) {
  if (device::Witness *witness = context.device.witness())
    witness->refuseRange(start, offset, bytes);
  throw Refusal{cudaErrorInvalidValue};
}

/// Where a box of memory lies. Fails unless it is all in one allocation, or all the host's.
Side locate(Context &context, const void *start, const device::Pitch &pitch,
            const device::Extent &extent, Use use) {
  const std::size_t bytes = checkedSize(extent.slices - 1, pitch.slice,
                                        checkedSize(extent.rows - 1, pitch.row, extent.bytes));
  const auto allocation = findMemory(start);
  if (!allocation) {
    require(start != nullptr);
    if (isReserved(start))
      refuseRange(context, start, 0, bytes);
    require(fits(reinterpret_cast<std::uintptr_t>(start), bytes, PTRDIFF_MAX));
    return {Place::Pageable};
  }

  if (!fits(static_cast<const std::byte *>(start) - allocation->base, bytes, allocation->size))
    refuseRange(context, start, 0, bytes);
  require(use == Use::Read || !allocation->isReadOnly);
  switch (allocation->kind) {
  case device::MemoryKind::Device:
    return {Place::Device, allocation->home};
  case device::MemoryKind::Managed:
    return {Place::Managed};
  default:
    return {Place::Pinned};
  }
}

/// The places of the destination and the source, which `kind` must agree with.
std::array<Side, 2> locate(Context &context, const device::Copy &copy, cudaMemcpyKind kind) {
  const Side to = locate(context, copy.destination, copy.destinationPitch, copy.extent, Use::Write);
  const Side from = locate(context, copy.source, copy.sourcePitch, copy.extent, Use::Read);
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice)
    require(to.place != Place::Pageable);
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice)
    require(from.place != Place::Pageable);
  return {to, from};
}

Side locate(Context &context, const device::Fill &fill) {
  const Side to = locate(context, fill.destination, fill.pitch, fill.extent, Use::Write);
  require(to.place != Place::Pageable);
  return to;
}

bool hostWaits(Place to, Place from, Call call) {
  if (call == Call::Synchronous)
    return to != Place::Device || from != Place::Device;
  return to == Place::Pageable || (isHost(to) && isHost(from));
}

/// A synchronous call within the device may return before its work is done. An idle GPU does it
/// sooner than MPI can use the memory, and programs count on that, where a worker might not even
/// have woken. So a job's rank waits for it. A tool is not told, and still sees the race.
void outpaceMpi(const Context &context, device::Queue &queue, Call call, const auto &add) {
  static const bool isInJob = Rank::fromEnvironment().count > 1;
  const bool waits = isInJob && call == Call::Synchronous && queue.peekIdle();
  add();
  if (!waits)
    return;
  if (context.device.witness() == nullptr)
    return queue.finish();
  for (const std::shared_ptr<device::Event> end = queue.signal(); !end->peekReached();)
    std::this_thread::yield();
}

/// Has `add` give the stream a command that uses `sides`. Where those are other devices', the
/// legacy stream takes turns with theirs too, and they will wait for the command before they free
/// memory.
void enqueue(Stream &stream, std::span<const Side> sides, const auto &add) {
  const auto visit = [&](const auto &act) {
    for (const Side &side : sides)
      if (side.home != nullptr && side.home != &stream.context.primary && !stream.recorder)
        act(*side.home);
  };
  const bool takesTurns = stream.kind == Stream::Kind::Legacy;
  device::Queue &queue = stream.next();
  if (takesTurns)
    visit([&](Context &home) { queue.waitFor(home.streams.legacy()->next()); });
  add(queue);
  visit([&](Context &home) {
    noteVisit(stream, home);
    if (takesTurns)
      home.streams.legacy()->next().waitFor(queue);
  });
}

} // namespace

Corner cornerOf(const cudaPitchedPtr &memory, const cudaPos &position, const cudaExtent &extent,
                cudaError_t pitchError) {
  const bool crossesSlices = extent.depth > 1 || position.z != 0;
  if (crossesSlices || extent.height > 1 || position.y != 0) {
    require(extent.width <= memory.pitch && memory.pitch <= maxPitch, pitchError);
    require(fits(position.x, extent.width, memory.pitch));
  }
  std::size_t slice = 0;
  if (crossesSlices) {
    require(fits(position.y, extent.height, memory.ysize));
    slice = checkedSize(memory.pitch, memory.ysize, 0);
  }
  const auto base = reinterpret_cast<std::uintptr_t>(memory.ptr);
  const std::size_t offset =
      checkedSize(position.z, slice, checkedSize(position.y, memory.pitch, position.x));
  return {reinterpret_cast<void *>(base == 0 ? 0 : checkedSize(1, base, offset)),
          {.row = memory.pitch, .slice = slice}};
}

std::byte *symbolRange(Context &context, const void *symbol, std::size_t offset, std::size_t count,
                       const cudaMemcpyKind &kind, cudaMemcpyKind withHost) {
  const device::Allocation variable = context.modules.variable(symbol);
  if (!fits(offset, count, variable.size))
    refuseRange(context, variable.base, offset, count);
  require(valueOf(kind) == valueOf(withHost) || valueOf(kind) == cudaMemcpyDeviceToDevice ||
              valueOf(kind) == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  return variable.base + offset;
}

void requireValidCopy(Context &context, const device::Copy &copy, const cudaMemcpyKind &kind) {
  requireUpTo(kind, cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  require(!isEmpty(copy.extent));
  locate(context, copy, kind);
}

void requireValidSet(Context &context, const device::Fill &fill) {
  require(!isEmpty(fill.extent));
  locate(context, fill);
}

void copy(Stream &stream, device::Copy copy, const cudaMemcpyKind &kind, Call call) {
  requireUpTo(kind, cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (isEmpty(copy.extent))
    return;
  const std::array sides = locate(stream.context, copy, kind);
  const auto [to, from] = sides;
  // A capture holds an asynchronous copy of any memory, and no synchronous one.
  if (call == Call::Synchronous)
    stream.requireNoCapture();
  const bool waits = stream.recorder == nullptr && hostWaits(to.place, from.place, call);
  copy.captureSource = !waits && from.place == Place::Pageable;
  enqueue(stream, sides, [&](device::Queue &queue) {
    if (!waits)
      return outpaceMpi(stream.context, queue, call, [&] { queue.copy(copy); });
    queue.copy(copy);
    queue.finish();
  });
}

void copyBetweenPeers(Stream &stream, device::Copy box, const cudaMemcpyKind &kind, Call call) {
  const auto to = findMemory(box.destination);
  const auto from = findMemory(box.source);
  if (call == Call::Asynchronous || !to || !from || to->home == from->home)
    return copy(stream, box, kind, call);
  stream.requireNoCapture();
  for (const Context *involved : {&stream.context, to->home, from->home})
    involved->device.finish();
  copy(stream, box, kind, call);
  stream.finish();
}

void set(Stream &stream, const device::Fill &fill, Call call) {
  if (isEmpty(fill.extent))
    return;
  const Side to = locate(stream.context, fill);
  enqueue(stream, {&to, 1}, [&](device::Queue &queue) {
    if (call == Call::Asynchronous || (stream.recorder != nullptr && to.place == Place::Device))
      return queue.fill(fill);
    if (to.place == Place::Device)
      return outpaceMpi(stream.context, queue, call, [&] { queue.fill(fill); });
    queue.fill(fill);
    queue.finish();
  });
}

} // namespace heddle::cuda

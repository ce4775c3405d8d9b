#include "api/brook/Stream.h"

#include "support/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace heddle::brook {
namespace {

using Pitches = std::array<std::int32_t, maxRank - 1>;

Pitches densePitches(const Shape &shape) {
  const auto [x, y, z, w] = shape.extents;
  return {x, x * y, x * y * z};
}

/// One side of a copy.
struct Side {
  std::byte *start;
  Pitches pitches;
};

void copyBox(const View &box, const Side &to, const Side &from, bool isDense, bool capturesSource) {
  const std::size_t size = box.elementBytes;
  device::Queue &queue = *Runtime::instance().queue;
  if (box.shape.count() == 0)
    return;
  if (isDense)
    return queue.copy({to.start, from.start, {box.shape.count() * size}, {}, {}, capturesSource});
  const auto [x, y, z, w] = box.shape.extents;
  for (std::size_t volume = 0; volume < static_cast<std::size_t>(w); ++volume)
    queue.copy({to.start + volume * to.pitches[2] * size,
                from.start + volume * from.pitches[2] * size,
                {x * size, static_cast<std::size_t>(y), static_cast<std::size_t>(z)},
                {to.pitches[0] * size, to.pitches[1] * size},
                {from.pitches[0] * size, from.pitches[1] * size},
                capturesSource});
}

Side onHost(const void *address, const Shape &shape) {
  return {static_cast<std::byte *>(const_cast<void *>(address)), densePitches(shape)};
}

std::int64_t lastOf(const View &view) {
  std::int64_t last = view.first + view.shape.extents[0] - 1;
  for (unsigned axis = 1; axis < maxRank; ++axis)
    last += std::int64_t{view.pitches[axis - 1]} * (view.shape.extents[axis] - 1);
  return last;
}

} // namespace

View View::allocate(const Shape &shape, std::size_t elementBytes, std::string_view name) {
  const std::size_t bytes = std::max<std::int64_t>(shape.count(), 1) * elementBytes;
  try {
    return {std::make_shared<Storage>(bytes, name), elementBytes, shape, 0, densePitches(shape)};
  } catch (const device::Failure &failure) {
    if (failure.status() != device::Status::OutOfMemory)
      throw;
    const device::MemoryUsage usage = Runtime::instance().device.memory().usage();
    throw Misuse("a stream of the shape {} needs {} bytes, and the device has {} free of {}",
                 shape.text(), bytes, usage.free, usage.total);
  }
}

std::byte *View::startOfWrite() const {
  return shape.count() * elementBytes == storage->bytes ? storage->overwritten() : start();
}

bool View::isDense() const { return lastOf(*this) - first + 1 == shape.count(); }

bool View::mayOverlap(const View &other) const {
  return storage == other.storage && first <= lastOf(other) && other.first <= lastOf(*this);
}

bool View::isSameAs(const View &other) const {
  return storage == other.storage && first == other.first && shape.extents == other.shape.extents;
}

void View::read(const void *from) const {
  copyBox(*this, {startOfWrite(), pitches}, onHost(from, shape), isDense(), true);
}

void View::write(void *to) const {
  copyBox(*this, onHost(to, shape), {start(), pitches}, isDense(), false);
  Runtime::instance().finish();
}

void View::copy(const View &from) const {
  const Side source{from.start(), from.pitches};
  copyBox(*this, {startOfWrite(), pitches}, source, isDense() && from.isDense(), false);
}

View View::duplicate(std::string_view name) const {
  View twin = allocate(shape, elementBytes, name);
  twin.copy(*this);
  return twin;
}

Stream &Stream::of(const ::brook::Stream *handle) {
  if (handle == nullptr)
    throw Misuse("this brook::stream refers to no stream; make one with stream::create");
  return static_cast<Stream &>(const_cast<::brook::Stream &>(*handle));
}

void Stream::reshape(const Shape &shape) { setView(View::allocate(shape, element.bytes, name)); }

void Stream::setView(View elements) {
  current = std::move(elements);
  std::reverse_copy(shape().extents.begin(), shape().extents.begin() + shape().rank,
                    extents.begin());
}

const View &Stream::elements() const {
  if (ramp)
    throw Misuse("{} is an iterator, which holds no elements; copy it to a stream with a kernel",
                 text());
  if (shape().rank == 0)
    throw Misuse("{} has no shape yet; declare it with extents", text());
  return current;
}

std::string Stream::text() const {
  const std::string what = name.empty() ? "the stream" : fmt::format("'{}'", name);
  return isDomain ? fmt::format("the domain {} of {}", shape().text(), what)
                  : fmt::format("{} {}", what, shape().text());
}

std::unique_ptr<Stream> Stream::domain(std::span<const int> start, std::span<const int> end) const {
  View window = elements();
  if (start.size() != shape().rank)
    throw Misuse("{} has {}, and the corners of this domain have {}", text(),
                 counted(shape().rank, "dimension"), start.size());
  for (unsigned axis = 0; axis < start.size(); ++axis) {
    if (start[axis] < 0 || start[axis] > end[axis] || end[axis] > shape().extents[axis])
      throw Misuse("the domain from ({}) to ({}) does not lie in {}{}", fmt::join(start, ", "),
                   fmt::join(end, ", "), text(),
                   start.size() > 1 ? "; a corner has the last dimension first" : "");
    window.first += std::int64_t{start[axis]} * (axis == 0 ? 1 : window.pitches[axis - 1]);
    window.shape.extents[axis] = end[axis] - start[axis];
  }
  if (window.shape.count() == 0)
    window.first = 0;
  auto part = std::make_unique<Stream>(name, element);
  part->isDomain = true;
  part->setView(std::move(window));
  return part;
}

std::unique_ptr<Stream> Stream::evaluate() const {
  if (!ramp)
    throw Misuse("{} is no iterator", text());
  auto stream = std::make_unique<Stream>(name, element);
  stream->reshape(shape());
  const unsigned width = element.bytes / sizeof(float);
  // In parts, so that the host holds no second copy.
  constexpr std::int64_t partSize = 1 << 14;
  View part = stream->view();
  std::ignore = part.storage->overwritten();
  std::vector<float> values;
  std::array<std::int32_t, maxRank> at{};
  for (; part.first < shape().count(); part.first += partSize) {
    part.shape = Shape::line(std::min(partSize, shape().count() - part.first));
    values.resize(part.shape.count() * width);
    for (std::size_t next = 0; next < values.size();) {
      for (unsigned axis = 0; axis < width; ++axis) {
        const auto k = static_cast<float>(at[ramp->rank == 1 ? 0 : axis]);
        values[next++] = ramp->start[axis] + ramp->span[axis] * k / ramp->steps[axis];
      }
      for (unsigned axis = 0; axis < maxRank && ++at[axis] == shape().extents[axis]; ++axis)
        at[axis] = 0;
    }
    part.read(values.data());
  }
  return stream;
}

} // namespace heddle::brook

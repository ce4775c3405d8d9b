#include "tools/check/host/Shadows.h"

#include "device/cpu/Mapping.h"

#include <algorithm>
#include <cstring>

namespace heddle::check {
namespace {

using device::cpu::Mapping;

constexpr std::size_t chunkBytes = 4096;
using Chunk = std::array<std::byte, chunkBytes>;

void storeIfDifferent(std::byte *shadow, const std::byte *values, std::size_t bytes) {
  if (std::memcmp(shadow, values, bytes) != 0)
    std::memmove(shadow, values, bytes);
}

} // namespace

void setDefined(Tracked &object, std::size_t offset, std::size_t bytes, bool isDefined) {
  Definedness &state = object.definedness;
  if (state.isAlwaysDefined)
    return;
  if (!isDefined || (bytes == object.size && !object.hasParts))
    state.isWhole = isDefined;
  const auto value = static_cast<std::byte>(state.clean ^ (isDefined ? 0 : 1));
  Chunk values;
  std::fill_n(values.begin(), std::min(bytes, chunkBytes), value);
  for (std::size_t done = 0; done < bytes; done += chunkBytes)
    storeIfDifferent(state.shadow + offset + done, values.data(),
                     std::min(chunkBytes, bytes - done));
}

void resetShadow(Tracked &object, bool isDefined) {
  Definedness &state = object.definedness;
  if (isDefined && state.isWhole && !object.hasParts)
    return;
  // Each part has its own copy of `clean`.
  if (object.hasParts || state.isAlwaysDefined || object.size < chunkBytes)
    return setDefined(object, 0, object.size, isDefined);
  Mapping::zero({state.shadow, object.size});
  state.clean = isDefined ? 0 : 1;
  state.isWhole = isDefined;
}

void copyShadow(Tracked &destination, std::size_t to, const Tracked &source, std::size_t from,
                std::size_t bytes) {
  if (destination.definedness.isAlwaysDefined || source.definedness.isAlwaysDefined ||
      (source.definedness.isWhole && !source.hasParts))
    return setDefined(destination, to, bytes, true);
  destination.definedness.isWhole = false;
  std::byte *const target = destination.definedness.shadow + to;
  const std::byte *const origin = source.definedness.shadow + from;
  const auto flip =
      static_cast<std::byte>(destination.definedness.clean ^ source.definedness.clean);
  const bool runsBackwards = target > origin && target < origin + bytes;
  Chunk values;
  for (std::size_t done = 0; done < bytes; done += chunkBytes) {
    const std::size_t count = std::min(chunkBytes, bytes - done);
    const std::size_t at = runsBackwards ? bytes - done - count : done;
    const bool flips = flip != std::byte{};
    if (flips)
      std::transform(origin + at, origin + at + count, values.begin(),
                     [flip](std::byte value) { return value ^ flip; });
    storeIfDifferent(target + at, flips ? values.data() : origin + at, count);
  }
}

void makeAlwaysDefined(Tracked &object) {
  setDefined(object, 0, object.size, true);
  object.definedness.isAlwaysDefined = true;
}

} // namespace heddle::check

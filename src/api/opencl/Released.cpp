#include "api/opencl/Released.h"

#include "api/opencl/Memory.h"

#include <algorithm>
#include <deque>
#include <ranges>

namespace heddle::opencl::api {
namespace {

class Released {
public:
  /// Never destroyed: programs release objects from their own static destructors.
  static Released &instance() {
    static auto *const released = new Released;
    return *released;
  }

  void add(const void *handle, std::span<std::byte> bytes) {
    const std::scoped_lock held(mutex);
    items.emplace_front(handle, bytes);
    items.resize(std::min(items.size(), maxItems));
  }

  /// Empty if it is not known.
  std::span<std::byte> find(const void *handle) {
    const std::scoped_lock held(mutex);
    const auto found = std::ranges::find(items, handle, &Item::first);
    return found != items.end() ? found->second : std::span<std::byte>();
  }

private:
  using Item = std::pair<const void *, std::span<std::byte>>;
  /// Fewer than it takes for a handle to be used again.
  static constexpr std::size_t maxItems = 4096;

  std::mutex mutex;
  std::deque<Item> items;
};

} // namespace

bool witnessRelease(const void *handle) {
  device::Witness &witness = *theDevice().witness();
  const std::shared_ptr<Object> object = Object::find(handle);
  if (const cl_uint references = object ? object->references() : 0; references != 0) {
    const auto *memory = dynamic_cast<const Memory *>(object.get());
    if (references == 1 && memory != nullptr && memory->ownsStorage()) {
      Released::instance().add(handle, {memory->data(), memory->size()});
      witness.disown(memory->data());
    }
    return true;
  }
  const std::span bytes = Released::instance().find(handle);
  if (!bytes.empty())
    witness.refuseFree(bytes.data());
  return bytes.empty();
}

void witnessStaleUse(const void *handle) {
  if (device::Witness *witness = theDevice().witness())
    if (const std::span bytes = Released::instance().find(handle); !bytes.empty())
      witness->refuseRange(bytes.data(), 0, bytes.size());
}

} // namespace heddle::opencl::api

#include "tools/check/kernel/Heap.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace heddle::check {
namespace {

/// Keeps a pointer to the end of an object from being the next one's.
constexpr std::uint64_t gap = 16;
constexpr std::size_t maxWaitingBytes = std::size_t{1} << 20;

/// Only CUDA's device has a heap, so a process has one of these.
struct Quarantine {
  std::mutex mutex;
  std::deque<std::shared_ptr<Object>> waiting;
  std::size_t bytes = 0;

  void shrinkTo(std::size_t most, const Objects &objects, const abi::BlockContext &context) {
    for (; bytes > most; waiting.pop_front()) {
      const std::shared_ptr<Object> &oldest = waiting.front();
      bytes -= oldest->size + gap;
      // A reset of the device takes the whole heap away.
      if (objects.find(oldest->base) == oldest)
        context.services->release(&context, oldest->base);
    }
  }
};

Quarantine &quarantine() {
  static Quarantine &only = *new Quarantine;
  return only;
}

} // namespace

void *allocateOnHeap(Objects &objects, const abi::BlockContext &context, std::uint64_t bytes,
                     Location allocated) {
  const std::uint64_t padded = std::max(bytes, bytes + gap);
  void *address = context.services->allocate(&context, padded);
  if (address == nullptr) {
    const std::scoped_lock held(quarantine().mutex);
    quarantine().shrinkTo(0, objects, context);
    address = context.services->allocate(&context, padded);
  }
  if (address != nullptr)
    objects.addPart(address, bytes, std::move(allocated));
  return address;
}

void freeOnHeap(Objects &objects, const abi::BlockContext &context,
                const std::shared_ptr<Object> &object, Location freed) {
  const std::scoped_lock held(quarantine().mutex);
  // Two workers may free it at once.
  if (object->isFreed)
    return;
  objects.freePart(*object, std::move(freed));
  quarantine().bytes += quarantine().waiting.emplace_back(object)->size + gap;
  quarantine().shrinkTo(maxWaitingBytes, objects, context);
}

} // namespace heddle::check

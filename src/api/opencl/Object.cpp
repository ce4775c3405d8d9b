#include "api/opencl/Object.h"

#include <pthread.h>

#include <atomic>
#include <deque>
#include <ranges>
#include <unordered_map>

namespace heddle::opencl::api {
namespace {

/// Cells are never freed, and wait long before they are used again. So a call with a released
/// handle comes through the loader, and is refused.
struct Registry {
  static constexpr std::size_t restingCells = 65536;

  std::atomic<bool> hasDestructors = false;
  std::mutex mutex;
  std::unordered_map<const void *, std::weak_ptr<Object>> objects;
  std::deque<Cell> cells;
  std::deque<Cell *> unused;

  Cell *takeCell() {
    if (unused.size() <= restingCells)
      return &cells.emplace_back(Cell{&dispatchTable()});
    Cell *cell = unused.front();
    unused.pop_front();
    return cell;
  }
};

/// Never destroyed: programs release objects from their own static destructors.
Registry &registry() {
  static auto *const instance = [] {
    auto *made = new Registry;
    static std::mutex &mutex = made->mutex;
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
    return made;
  }();
  return *instance;
}

} // namespace

Object::~Object() {
  for (const std::function<void()> &callback : std::views::reverse(destructors))
    callback();
  if (cell == nullptr)
    return;
  const std::scoped_lock held(registry().mutex);
  registry().objects.erase(cell);
  registry().unused.push_back(cell);
}

std::shared_ptr<Object> Object::find(const void *handle) {
  const std::scoped_lock held(registry().mutex);
  const auto found = registry().objects.find(handle);
  return found == registry().objects.end() ? nullptr : found->second.lock();
}

void Object::retain() {
  const std::scoped_lock held(registry().mutex);
  if (cell == nullptr) {
    cell = registry().takeCell();
    registry().objects.emplace(cell, weak_from_this());
  }
  if (count++ == 0)
    self = shared_from_this();
}

cl_uint Object::release(cl_int invalid) {
  std::shared_ptr<Object> last; // It must outlive the lock.
  const std::scoped_lock held(registry().mutex);
  require(count != 0, invalid, "the object has been released already");
  if (--count == 0)
    last = std::move(self);
  return count;
}

cl_uint Object::references() const {
  const std::scoped_lock held(registry().mutex);
  return count;
}

void Object::addDestructor(std::function<void()> callback) {
  const std::scoped_lock held(registry().mutex);
  destructors.push_back(std::move(callback));
  registry().hasDestructors = true;
}

bool Object::areEndsWatched() { return registry().hasDestructors; }

} // namespace heddle::opencl::api

#include "device/cpu/BackgroundLoading.h"

#include "device/cpu/Mapping.h"
#include "support/Error.h"
#include "support/Thread.h"

#include <dlfcn.h>
#include <future>
#include <optional>

namespace heddle::device::cpu {
namespace {

using namespace std::chrono_literals;

/// Takes the linker's lock on a thread that nobody has to wait for.
class LinkerProbe {
public:
  bool passes() {
    const std::scoped_lock held(mutex);
    if (answer.valid() && answer.wait_for(0s) != std::future_status::ready)
      return false;
    thread.reset();
    answer = {};
    task = std::packaged_task<void()>([] { dlclose(dlopen(nullptr, RTLD_LAZY)); });
    std::future<void> next = task.get_future();
    thread.emplace("heddle-probe", 8 * mebibyte, std::ref(task));
    answer = std::move(next);
    if (answer.wait_for(500ms) != std::future_status::ready)
      return false;
    thread.reset();
    return true;
  }

private:
  std::mutex mutex;
  std::packaged_task<void()> task;
  std::future<void> answer;
  std::optional<Thread> thread;
};

} // namespace

void requireIdleLinker() {
  static LinkerProbe &probe = *new LinkerProbe;
  if (!probe.passes())
    userError("the dynamic linker is busy");
}

} // namespace heddle::device::cpu

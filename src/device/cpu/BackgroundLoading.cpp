#include "device/cpu/BackgroundLoading.h"

#include "device/cpu/Mapping.h"
#include "module/CompilerLibrary.h"
#include "support/Error.h"
#include "support/Thread.h"

#include <atomic>
#include <dlfcn.h>
#include <future>
#include <optional>
#include <unistd.h>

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
    return answer.wait_for(500ms) == std::future_status::ready;
  }

private:
  std::mutex mutex;
  std::packaged_task<void()> task;
  std::future<void> answer;
  std::optional<Thread> thread;
};

struct Exit {
  std::shared_mutex mutex;
  std::atomic<bool> hasBegun = false;
  pid_t process = getpid();
};

Exit &theExit() {
  static Exit &shared = *new Exit;
  return shared;
}

void awaitCompilers() {
  // A forked child has the mutex, and not the threads that hold it.
  if (theExit().process != getpid())
    return;
  theExit().hasBegun = true;
  const std::scoped_lock held(theExit().mutex);
}

} // namespace

void requireIdleLinker() {
  static LinkerProbe &probe = *new LinkerProbe;
  if (!probe.passes())
    userError("the dynamic linker is busy");
}

ExitDelay::ExitDelay() : held(theExit().mutex) {
  if (theExit().hasBegun)
    userError("the program is ending");
  // Handlers run in reverse, so ours has to be registered after LLVM's.
  std::ignore = loadCompiler();
  [[maybe_unused]] static const int onceLoaded = std::atexit(awaitCompilers);
}

// LLVM makes some of its variables only when it first compiles.
ExitDelay::~ExitDelay() {
  [[maybe_unused]] static const int onceUsed = std::atexit(awaitCompilers);
}

} // namespace heddle::device::cpu

#include "module/CompilerLibrary.h"

#include "support/CacheClaim.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Settings.h"
#include "support/Thread.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <future>
#include <shared_mutex>
#include <unistd.h>

namespace heddle {
namespace {

std::filesystem::path libraryPath() {
  return installation::libraryDirectory() / compilerLibraryName;
}

const Compiler *openCompiler() {
  void *library = dlopen(libraryPath().c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *entry = library ? dlsym(library, compilerSymbol) : nullptr;
  if (!entry)
    userError(fmt::format("cannot load Heddle's compiler: {}; it needs the package libllvm22",
                          dlerror()));
  return reinterpret_cast<const Compiler *(*)()>(entry)();
}

/// Exit destroys LLVM's variables, so it first waits for the threads that compile.
struct Exit {
  std::shared_mutex compilers;
  std::atomic<pid_t> endingThread = 0;
  const pid_t process = getpid();
};

Exit &theExit() {
  static Exit &shared = *new Exit;
  return shared;
}

// GCC 12's LeakSanitizer crashes on a library's thread-local block that lies 16 bytes into a page.
alignas(64) thread_local bool isCompiling = false;

void awaitCompilers() {
  // A forked child has the mutex, and not the threads that hold it. LLVM itself may call exit.
  if (theExit().process != getpid() || isCompiling)
    return;
  theExit().endingThread = gettid();
  const std::scoped_lock held(theExit().compilers);
}

} // namespace

const Compiler &loadCompiler() {
  static const Compiler *compiler = openCompiler();
  return *compiler;
}

void runCompiler(const std::function<void(const Compiler &)> &task) {
  constexpr std::size_t stackBytes = std::size_t{256} << 20;
  // This thread loads the library: it may be running a constructor, and so hold the loader's lock.
  const Compiler &compiler = loadCompiler();
  // Handlers run in reverse, so ours has to be registered after LLVM's.
  [[maybe_unused]] static const int onceLoaded = std::atexit(awaitCompilers);
  std::packaged_task<void()> work([&, caller = gettid()] {
    const std::shared_lock held(theExit().compilers);
    if (const pid_t ending = theExit().endingThread; ending != 0 && ending != caller)
      throw ProgramIsEnding();
    isCompiling = true;
    task(compiler);
    // LLVM makes some of its variables only when it first compiles.
    [[maybe_unused]] static const int onceUsed = std::atexit(awaitCompilers);
  });
  std::future<void> outcome = work.get_future();
  const Thread thread("heddle-compiler", stackBytes, std::ref(work));
  outcome.get();
}

const Digest &compilerIdentity() {
  static const Digest identity = Digest::of(installation::buildId(libraryPath()));
  return identity;
}

std::string compileOnce(std::string_view step, std::string_view input,
                        const std::function<std::string(const Compiler &)> &make) {
  const Settings settings = Settings::fromEnvironment();
  const DiskCache cache(settings.cacheDirectory, settings.cacheBytes);
  const Digest key = DigestBuilder().add(step).add(compilerIdentity()).add(input).finish();
  const CacheClaim claim(settings.cacheDirectory, key);
  if (std::optional<std::string> known = cache.read(key))
    return std::move(*known);
  std::string made;
  runCompiler([&](const Compiler &compiler) { made = make(compiler); });
  cache.write(key, made);
  return made;
}

} // namespace heddle

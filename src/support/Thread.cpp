#include "support/Thread.h"

#include <cfenv>
#include <csignal>
#include <new>

namespace heddle {

Thread::Thread(const char *name, std::size_t stackBytes, std::function<void()> body)
    : name(name), body(std::move(body)) {
  sigset_t blocked;
  sigfillset(&blocked);
  // A thread brings these on itself, or is sent them by a profiler.
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPIPE, SIGPROF})
    sigdelset(&blocked, signal);
  sigset_t callers;
  pthread_sigmask(SIG_SETMASK, &blocked, &callers);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  const auto start = [](void *argument) -> void * {
    const auto &self = *static_cast<Thread *>(argument);
    pthread_setname_np(pthread_self(), self.name);
    std::fesetenv(FE_DFL_ENV);
    self.body();
    return nullptr;
  };
  const int error = pthread_create(&handle, &attributes, start, this);
  pthread_attr_destroy(&attributes);

  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  if (error != 0)
    throw std::bad_alloc();
}

} // namespace heddle

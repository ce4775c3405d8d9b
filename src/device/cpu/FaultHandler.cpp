// The program may install a handler of its own over ours, and later call ours or put it back. So
// there are several copies of our handler, each with its own record of what it replaced. A copy
// that has been covered keeps that record, and the next one takes over: no chain can form a loop.

#include "device/cpu/FaultHandler.h"

#include "device/Status.h"
#include "device/cpu/Mapping.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <utility>

namespace heddle::device::cpu {

constinit thread_local FaultCatcher *FaultCatcher::current = nullptr;

namespace {

constexpr std::array faultSignals{SIGSEGV, SIGBUS, SIGILL};
constexpr std::size_t copyCount = 16;

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t *, void *);

struct Chain {
  std::array<Action, copyCount> replaced{};
  std::size_t copy = 0; ///< The one in use.
};

std::mutex mutex;
unsigned holders = 0;
std::array<Chain, faultSignals.size()> chains;

Chain &chainOf(int signal) {
  return chains[std::ranges::find(faultSignals, signal) - faultSignals.begin()];
}

void passOn(Action &replaced, int signal, siginfo_t *info, void *context) {
  const Action action = replaced;
  const bool wasSent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && wasSent)
    return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    // On return the instruction faults again, so that a core file shows the true place.
    std::signal(signal, SIG_DFL);
    if (wasSent)
      std::raise(signal);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0)
    replaced = {};
  sigset_t mask = action.sa_mask;
  if ((action.sa_flags & SA_NODEFER) == 0)
    sigaddset(&mask, signal);
  pthread_sigmask(SIG_BLOCK, &mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0)
    action.sa_sigaction(signal, info, context);
  else
    action.sa_handler(signal);
}

template <std::size_t copy>
void handle(int signal, siginfo_t *info, void *context) {
  if (FaultCatcher::current != nullptr && info->si_code > 0) {
    // The handler will not return, so it unblocks what was blocked for a handler that called it.
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t *>(context)->uc_sigmask, nullptr);
    FaultCatcher::current->onSignal(signal, info->si_addr);
  }
  if (const auto filter = FaultHandler::filter.load(); filter != nullptr && signal == SIGSEGV &&
                                                       info->si_code == SEGV_ACCERR &&
                                                       filter(info->si_addr, context))
    return;
  passOn(chainOf(signal).replaced[copy], signal, info, context);
}

constexpr auto handlers = []<std::size_t... copy>(std::index_sequence<copy...>) {
  return std::array<Handler, copyCount>{handle<copy>...};
}(std::make_index_sequence<copyCount>{});

void install(int signal) {
  Chain &chain = chainOf(signal);
  Action ours{};
  ours.sa_sigaction = handlers[chain.copy];
  // passOn blocks what the replaced handler asks for.
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  Action found{};
  sigaction(signal, &ours, &found);

  // If the program has put an earlier copy back, all that covered that copy is gone.
  const auto earlier = std::ranges::find(handlers, found.sa_sigaction);
  if (earlier == handlers.end()) {
    chain.replaced[chain.copy] = found;
  } else {
    chain.copy = earlier - handlers.begin();
    sigaction(signal, &found, nullptr);
  }
}

void uninstall(int signal) {
  Chain &chain = chainOf(signal);
  Action found{};
  sigaction(signal, &chain.replaced[chain.copy], &found);
  if (found.sa_sigaction == handlers[chain.copy])
    return;
  sigaction(signal, &found, nullptr);
  chain.copy = std::min(chain.copy + 1, copyCount - 1);
}

/// For a handler that is installed, and that the program may have covered.
void bringToFront(int signal) {
  Chain &chain = chainOf(signal);
  Action found{};
  sigaction(signal, nullptr, &found);
  if (const auto ours = std::ranges::find(handlers, found.sa_sigaction); ours != handlers.end()) {
    chain.copy = ours - handlers.begin();
    return;
  }
  chain.copy = std::min(chain.copy + 1, copyCount - 1);
  install(signal);
}

/// Stays with its thread to the end: the program may save it, and put it back at any time.
class SignalStack {
public:
  SignalStack() { Mapping::open(usable()); }
  ~SignalStack() {
    stack_t current{};
    sigaltstack(nullptr, &current);
    if (current.ss_sp != usable().data())
      return;
    current.ss_flags = SS_DISABLE;
    sigaltstack(&current, nullptr);
  }

  void install() const {
    const stack_t stack{.ss_sp = usable().data(), .ss_flags = 0, .ss_size = usable().size()};
    sigaltstack(&stack, nullptr);
  }

private:
  [[nodiscard]] std::span<std::byte> usable() const { return mapping.bytes().subspan(granule); }

  Mapping mapping{5 * granule};
};

} // namespace

FaultHandler::FaultHandler() {
  const std::scoped_lock held(mutex);
  if (holders++ == 0)
    std::ranges::for_each(faultSignals, install);
  else if (filter != nullptr)
    std::ranges::for_each(faultSignals, bringToFront);
}

FaultHandler::~FaultHandler() {
  const std::scoped_lock held(mutex);
  if (--holders == 0)
    std::ranges::for_each(faultSignals, uninstall);
}

bool FaultHandler::prepareThread() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (std::ranges::any_of(faultSignals, [&](int signal) { return sigismember(&blocked, signal); }))
    return false;

  stack_t current{};
  sigaltstack(nullptr, &current);
  if ((current.ss_flags & SS_DISABLE) == 0)
    return true;

  // Exit handlers run after the thread's objects have been destroyed.
  static constinit thread_local bool isEnding = false;
  struct Owner {
    SignalStack stack;
    ~Owner() { isEnding = true; }
  };
  if (isEnding)
    return false;
  try {
    static thread_local const Owner owner;
    owner.stack.install();
    return true;
  } catch (const Failure &) {
    return false;
  }
}

} // namespace heddle::device::cpu

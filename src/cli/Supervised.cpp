#include "cli/Supervised.h"

#include "support/File.h"
#include "support/Process.h"

#include <array>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace heddle::cli {

void Ending::imitate() const {
  std::fflush(nullptr);
  if (isSignal) {
    prctl(PR_SET_DUMPABLE, 0); // The core that counts is the program's.
    std::signal(number, SIG_DFL);
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigprocmask(SIG_UNBLOCK, &one, nullptr);
    raise(number);
  }
  std::exit(isSignal ? 128 + number : number);
}

Supervised::Supervised(const std::string &program, const std::vector<std::string> &arguments) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return;
  const File failures(ends[0]);

  sigemptyset(&held);
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGCHLD})
    sigaddset(&held, signal);
  sigset_t original;
  sigprocmask(SIG_BLOCK, &held, &original);

  const pid_t parent = getpid();
  process = fork();
  if (process == 0) {
    // SIGKILL cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    if (getppid() == parent)
      replaceProcess(program, arguments);
    const int cause = errno;
    _exit(write(ends[1], &cause, sizeof cause) == sizeof cause ? 0 : 127);
  }
  close(ends[1]);
  if (int cause = 0; read(failures.descriptor(), &cause, sizeof cause) == sizeof cause) {
    waitpid(std::exchange(process, -1), nullptr, 0);
    errno = cause;
  }
}

std::optional<Ending> Supervised::waitFor(std::chrono::milliseconds time) const {
  const timespec limit{time.count() / 1000, time.count() % 1000 * 1000000};
  siginfo_t signal;
  if (sigtimedwait(&held, &signal, &limit) > 0) {
    // A terminal sends its keys to the whole job, and so to the program already. Nor does the
    // program want back what it has sent to its group, or what our own output has caused.
    const bool isKey =
        signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
    if (!isKey && signal.si_signo != SIGCHLD && signal.si_pid != process &&
        signal.si_pid != getpid())
      kill(process, signal.si_signo);
  }
  int status = 0;
  if (waitpid(process, &status, WNOHANG) != process)
    return std::nullopt;
  return WIFSIGNALED(status) ? Ending{WTERMSIG(status), true} : Ending{WEXITSTATUS(status)};
}

} // namespace heddle::cli

// A program that runs as our child, while to its user it seems to run in our place: it has our
// terminal and files, and gets the signals that are sent to us.

#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace heddle::cli {

struct Ending {
  int number = 0;
  bool isSignal = false; ///< Else it is an exit status.

  /// Ends this process in the same way.
  [[noreturn]] void imitate() const;
};

class Supervised {
public:
  /// From now on, the signals that would end this process are held for `waitFor`. If the program
  /// cannot be started, the result is false and errno says why.
  Supervised(const std::string &program, const std::vector<std::string> &arguments);

  explicit operator bool() const { return process > 0; }
  [[nodiscard]] pid_t id() const { return process; }

  /// Returns nothing if the program still runs.
  [[nodiscard]] std::optional<Ending> waitFor(std::chrono::milliseconds time) const;

private:
  sigset_t held{};
  pid_t process = -1;
};

} // namespace heddle::cli

#include "tools/common/Screen.h"

#include "support/Process.h"
#include "tools/common/Printable.h"

#include <fmt/core.h>

#include <cstring>
#include <sys/ioctl.h>
#include <unistd.h>

namespace heddle {

bool showsColor() {
  return isatty(STDERR_FILENO) != 0 && environmentVariable("NO_COLOR").empty() &&
         environmentVariable("TERM") != "dumb";
}

unsigned terminalColumns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col;
}

std::string endedBySignal(int signal) {
  return fmt::format("the program was ended by signal {} ({})", signal, strsignal(signal));
}

Screen &Screen::put(std::string_view words, std::string_view rendition) {
  text += usesColor && !rendition.empty()
              ? fmt::format("\x1B[{}m{}\x1B[0m", rendition, printable(words))
              : printable(words);
  return *this;
}

} // namespace heddle

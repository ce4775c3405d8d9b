#include "cc/Mpi.h"

#include "cc/Words.h"
#include "support/Error.h"
#include "support/Process.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace heddle::cc {

bool isMpiWrapper(const std::string &compiler) {
  return std::filesystem::path(compiler).filename().native().starts_with("mpi");
}

bool missesMpi(std::string_view messages) {
  constexpr auto signs = std::to_array<std::string_view>(
      {"'mpi.h' file not found", " mpi.h: No such file", "undefined symbol: MPI",
       "undefined symbol: ompi_", "undefined reference to `MPI", "undefined reference to `ompi_"});
  return std::ranges::any_of(
      signs, [&](std::string_view sign) { return messages.find(sign) != std::string_view::npos; });
}

bool addMpi(Options &options) {
  ProcessResult shown;
  try {
    shown =
        runProcess({isMpiWrapper(options.hostCompiler) ? options.hostCompiler : "mpicxx", "-show"});
  } catch (const Error &) {
    return false;
  }
  if (shown.status != 0)
    return false;
  const Words command = splitWords(shown.output);
  for (const std::string &folder : foldersNamed(command, {"-I", "-isystem"}))
    if (folder != "/usr/include") // Moving that would break the standard library's headers.
      options.commonFlags.insert(options.commonFlags.end(), {"-isystem", folder});
  if (options.goal != Goal::Link)
    return true;
  for (const std::string &word : command) {
    if (word.starts_with("-l"))
      options.inputs.push_back({Input::Kind::Library, word.substr(2)});
    else if (word.starts_with("-L"))
      options.inputs.push_back({Input::Kind::LinkerFlag, word});
    else if (word.starts_with("-Wl,"))
      for (const std::string &flag : splitList(word.substr(4)))
        options.inputs.push_back({Input::Kind::LinkerFlag, flag});
  }
  return true;
}

} // namespace heddle::cc

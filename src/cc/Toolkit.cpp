#include "cc/Toolkit.h"

#include "cc/ToolkitLinks.h"
#include "cc/Words.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <utility>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

constexpr auto runtimeLibraries =
    std::to_array<std::string_view>({"cudart", "cudadevrt", "culibos"});
/// NVIDIA's, and no part of its toolkit. Heddle's lib64 has a file for each that is.
constexpr auto separateLibraries = std::to_array<std::string_view>({"cudnn"});

bool isInLib64(const std::string &name, std::string_view extension) {
  std::error_code absent;
  return fs::exists(installation::cudaHome() / fmt::format("lib64/lib{}{}", name, extension),
                    absent);
}

void dropHeaderFolders(Words &flags) {
  Words kept;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    std::size_t joined = 0;
    for (std::string_view name : {"-I", "-isystem", "-iquote", "-idirafter"})
      if (flags[at].starts_with(name))
        joined = name.size();
    bool separate = joined == flags[at].size() && at + 1 < flags.size();
    if (joined == 0 || !holdsCudaHeaders(separate ? flags[at + 1] : flags[at].substr(joined)))
      kept.push_back(flags[at]);
    else if (separate)
      ++at;
  }
  flags = std::move(kept);
}

void dropHeaderFolders(const char *variable) {
  Words folders = split(environmentVariable(variable), ":");
  if (std::erase_if(folders, holdsCudaHeaders) != 0)
    setenv(variable, fmt::to_string(fmt::join(folders, ":")).c_str(), 1);
}

/// "cudart", for -lcudart, -lcudart_static, -l:libcudart.so.12 and DIR/libcudart_static.a.
std::string libraryName(const Input &input) {
  std::string_view text = input.text;
  if (input.kind == Input::Kind::LinkerFlag && text.starts_with("-l"))
    return libraryName({Input::Kind::Library, input.text.substr(2)});
  if (input.kind != Input::Kind::Library || text.starts_with(':')) {
    text.remove_prefix(text.find_last_of("/:") + 1);
    if (input.isSource() || !text.starts_with("lib") || text.ends_with(".o"))
      return "";
    text = text.substr(3, text.find('.') - 3);
  }
  constexpr std::string_view suffix = "_static";
  return std::string(text.substr(0, text.size() - (text.ends_with(suffix) ? suffix.size() : 0)));
}

} // namespace

bool holdsCudaHeaders(const fs::path &folder) {
  std::error_code absent;
  const fs::path header = folder / "cuda_runtime.h";
  // Links into a toolkit are hidden one by one, so their folder keeps its other headers.
  return liesInToolkit(folder) || (fs::exists(header, absent) && !liesInToolkit(header)) ||
         // CUDA 13 keeps Thrust and CUB one level down.
         (folder.filename() == "cccl" && fs::exists(folder / "../cuda_runtime.h", absent));
}

Words libraryFolders(const Options &options) {
  Words flags = options.hostFlags;
  for (const Input &input : options.inputs)
    if (input.kind == Input::Kind::LinkerFlag)
      flags.push_back(input.text);
  Words folders = foldersNamed(flags, {"-L"});
  folders.insert(folders.begin(), installation::cudaHome() / "lib64");
  folders.insert(folders.end(), {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"});
  std::ranges::copy(split(environmentVariable("LIBRARY_PATH"), ":"), std::back_inserter(folders));
  folders.insert(folders.end(), {"/usr/local/lib64", "/usr/local/lib"});
  return folders;
}

fs::path linkedFile(const Input &input, const Words &folders) {
  if (input.kind == Input::Kind::LinkerFlag && input.text.starts_with("-l"))
    return linkedFile({Input::Kind::Library, input.text.substr(2)}, folders);
  if (input.kind != Input::Kind::Library)
    return input.isSource() || libraryName(input).empty() ? "" : input.text;
  const Words names = input.text.starts_with(':')
                          ? Words{input.text.substr(1)}
                          : Words{"lib" + input.text + ".so", "lib" + input.text + ".a"};
  for (const fs::path folder : folders)
    for (const std::string &name : names)
      if (std::error_code absent; fs::exists(folder / name, absent))
        return folder / name;
  return {};
}

Words leaveOutToolkit(Options &options) {
  dropHeaderFolders(options.commonFlags);
  dropHeaderFolders(options.hostFlags);
  for (const char *variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    dropHeaderFolders(variable);

  const Words folders = libraryFolders(options);
  Words missing;
  for (Input &input : std::exchange(options.inputs, {})) {
    std::string name = libraryName(input);
    if (std::ranges::count(runtimeLibraries, name) != 0) {
      if (options.runtime == Runtime::None)
        options.runtime = Runtime::Shared;
    } else if (isInLib64(name, ".so")) {
      options.inputs.push_back({Input::Kind::Library, name});
    } else if (isInLib64(name, ".a") || std::ranges::count(separateLibraries, name) != 0 ||
               liesInToolkit(linkedFile(input, folders))) {
      missing.push_back(name);
    } else {
      options.inputs.push_back(std::move(input));
    }
  }
  return missing;
}

} // namespace heddle::cc

#include "cc/ToolkitLinks.h"

#include "cc/CommandLines.h"
#include "cc/Words.h"
#include "support/File.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

constexpr auto systemFolders =
    std::to_array({"/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"});
constexpr auto toolkitParts = std::to_array<std::string_view>(
    {"bin", "include", "lib", "lib64", "nvvm", "extras", "targets"});
/// What marks a prefix that other software shares, such as /usr, or Heddle's own CUDA folder.
constexpr auto foreignParts = std::to_array({"etc", "sbin", "conda-meta", "unsupported"});
/// A folder's entries and theirs. A whole tree may be of any size.
constexpr int searchedLevels = 2;

std::optional<fs::path> toolkitOf(const fs::path &path) {
  std::error_code absent;
  fs::path root;
  for (const fs::path &part : fs::canonical(path, absent)) {
    if (std::ranges::count(toolkitParts, part.native()) != 0 &&
        fs::is_regular_file(fs::symlink_status(root / "include/cuda_runtime.h", absent)) &&
        std::ranges::none_of(foreignParts,
                             [&](const char *name) { return fs::exists(root / name, absent); }))
      return root;
    root /= part;
  }
  return std::nullopt;
}

} // namespace

bool liesInToolkit(const fs::path &path) { return toolkitOf(path).has_value(); }

ToolkitLinks::ToolkitLinks(const Options &options) {
  if (std::ranges::none_of(options.inputs, &Input::isSource))
    return;
  namedFolders = foldersNamed(options.commonFlags + options.hostFlags,
                              {"-I", "-isystem", "-iquote", "-idirafter"});
  for (const char *variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    std::ranges::copy(split(environmentVariable(variable), ":"), std::back_inserter(namedFolders));

  std::set<fs::path> folders(systemFolders.begin(), systemFolders.end());
  constexpr std::string_view sysroot = "--sysroot=";
  for (const std::string &flag : options.hostFlags)
    if (flag.starts_with(sysroot))
      for (const char *folder : systemFolders)
        folders.insert(flag.substr(sysroot.size()) + folder);
  folders.insert(namedFolders.begin(), namedFolders.end());
  for (const Input &input : options.inputs)
    if (input.isSource())
      folders.insert(fs::path(input.text).replace_filename("."));
  for (const fs::path &folder : folders)
    search(folder, {}, searchedLevels);
  for (const std::string &header : options.absentHeaders) {
    absentHeaders.push_back(installation::cudaHome() / "unsupported" / header);
    for (const fs::path folder : systemFolders)
      absentHeaders.push_back(folder / header);
  }
}

void ToolkitLinks::search(const fs::path &folder, const fs::path &below, int levels) {
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder / below, unreadable); entry != fs::directory_iterator();
       entry.increment(unreadable)) {
    std::error_code absent;
    const bool isLink = entry->is_symlink(absent);
    if (!isLink && (levels == 1 || !entry->is_directory(absent)))
      continue;
    const fs::path name = below / entry->path().filename();
    std::optional<fs::path> toolkit = isLink ? toolkitOf(entry->path()) : std::nullopt;
    if (toolkit) {
      links.push_back({folder, name});
      toolkits.insert(*toolkit);
      continue;
    }
    if (!entry->is_directory(absent))
      continue;
    if (fs::exists(entry->path() / "include/cuda_runtime.h", absent))
      toolkit = toolkitOf(entry->path() / "include");
    // A folder that is no link stays visible: it may be a project's own, with its own headers.
    if (toolkit && isLink) {
      links.push_back({folder, name / "include"});
      toolkits.insert(*toolkit);
    } else if (!toolkit && levels > 1) {
      search(folder, name, levels - 1);
    }
  }
}

/// In clang's view of the file system, each link becomes a file that is absent, with nothing below
/// it. The search goes on to Heddle's own headers.
Words ToolkitLinks::hideFromClang(const fs::path &scratch) const {
  if (links.empty() && absentHeaders.empty())
    return {};
  nlohmann::json overlay{{"version", 0}};
  auto hide = [&](const fs::path &path) {
    overlay["roots"].push_back({{"type", "file"},
                                {"name", path.lexically_normal()},
                                {"external-contents", scratch / "absent"}});
  };
  std::ranges::for_each(absentHeaders, hide);
  for (const Link &link : links)
    hide(link.folder / link.name);
  for (const fs::path &toolkit : toolkits)
    hide(toolkit / "include");
  const fs::path file = scratch / "toolkit-links.json";
  writeFile(file, overlay.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return {"-ivfsoverlay", file};
}

/// GCC has no such view, so a header of the same name that stops the build must come first.
Words ToolkitLinks::hideFromOtherCompiler(const fs::path &scratch) const {
  if (links.empty())
    return {};
  const fs::path refusal = scratch / "refusal.h";
  const fs::path shadows = scratch / "toolkit-headers";
  writeFile(refusal, "#error \"unsupported: this header is NVIDIA's, and Heddle has none of its "
                     "name; the program must do without it\"\n");
  auto shadow = [&](const fs::path &name) {
    std::error_code repeated;
    fs::create_directories((shadows / name).parent_path(), repeated);
    fs::create_symlink(fs::absolute(refusal), shadows / name, repeated);
  };
  std::set<fs::path> linkedFrom;
  for (const Link &link : links) {
    linkedFrom.insert(link.folder);
    const fs::path path = link.folder / link.name;
    if (!fs::is_directory(path)) {
      shadow(link.name);
      continue;
    }
    for (const fs::directory_entry &entry :
         fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied))
      if (!entry.is_directory())
        shadow(link.name / entry.path().lexically_relative(path));
  }
  // A folder that is named by both -I and -isystem has the place of the second.
  Words flags{"-isystem", shadows};
  for (const std::string &folder : namedFolders)
    if (linkedFrom.contains(folder) && std::ranges::count(systemFolders, folder) == 0)
      flags.insert(flags.end(), {"-isystem", folder});
  return flags;
}

std::string ToolkitLinks::missedHeader(std::string_view messages) const {
  const std::size_t end = messages.find("' file not found");
  if (end == std::string_view::npos)
    return {};
  messages = messages.substr(0, end);
  const std::string name(messages.substr(messages.rfind('\'') + 1));
  const bool isHidden = std::ranges::any_of(
      links, [&](const Link &link) { return liesInToolkit(link.folder / name); });
  return isHidden ? name : "";
}

} // namespace heddle::cc

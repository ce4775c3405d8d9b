#include "tools/check/mpi/Library.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <memory>

namespace heddle::check::mpi {
namespace {

constexpr std::ptrdiff_t maxHullBytes = std::ptrdiff_t{1} << 30;
constexpr Word mpichCommSelf = 0x44000001;

} // namespace

std::optional<Library> Library::findIn(std::span<const Loaded> loaded) {
  for (const Loaded &each : loaded) {
    if (!std::filesystem::path(each.path).filename().native().starts_with("libmpi"))
      continue;
    void *const handle = dlopen(each.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle != nullptr && dlsym(handle, "PMPI_Unpack") != nullptr)
      return Library(handle);
  }
  return std::nullopt;
}

Library::Library(void *handle)
    : handle(handle), isOpenMpi(dlsym(handle, "ompi_mpi_comm_self") != nullptr) {}

void *Library::function(const std::string &name) const { return dlsym(handle, name.c_str()); }

Word Library::handleOf(Word argument) const {
  return isOpenMpi ? argument : static_cast<std::uint32_t>(argument);
}

Word Library::handleIn(Word array, std::size_t index) const {
  return isOpenMpi ? reinterpret_cast<const Word *>(array)[index]
                   : reinterpret_cast<const std::uint32_t *>(array)[index];
}

int Library::ask(const char *name, Word object) const {
  int answer = 0;
  call(name, object, &answer);
  return answer;
}

int Library::peersIn(Word communicator) const {
  const bool isBetweenGroups = ask("PMPI_Comm_test_inter", communicator) != 0;
  return ask(isBetweenGroups ? "PMPI_Comm_remote_size" : "PMPI_Comm_size", communicator);
}

bool Library::isRoot(int root, Word communicator) const {
  // Between groups, the root says so with a negative number.
  if (ask("PMPI_Comm_test_inter", communicator) != 0)
    return root < 0 && !isNoProcess(root);
  return root == rankIn(communicator);
}

Layout Library::layoutOf(Word type) const {
  Layout layout;
  std::ptrdiff_t lowerBound = 0;
  call("PMPI_Type_size_x", type, &layout.bytes);
  call("PMPI_Type_get_extent", type, &lowerBound, &layout.extent);
  call("PMPI_Type_get_true_extent", type, &layout.hull.begin, &layout.hull.end);
  layout.hull.end += layout.hull.begin;
  return layout;
}

// Unpacking one element into zeros shows its bytes, however the type was put together.
std::optional<std::vector<Run>> Library::runsOf(Word type) const {
  const Layout layout = layoutOf(type);
  const std::ptrdiff_t length = layout.hull.end - layout.hull.begin;
  const std::unique_ptr<char, decltype(&std::free)> zeros(
      length <= maxHullBytes ? static_cast<char *>(std::calloc(length, 1)) : nullptr, std::free);
  if (!zeros || layout.bytes > maxHullBytes)
    return std::nullopt;
  const std::string ones(layout.bytes, '\xff');
  int position = 0;
  // The program has its own copy of the object, which the library's handle would not find.
  const void *const copy = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_self");
  const Word self =
      !isOpenMpi ? mpichCommSelf
                 : reinterpret_cast<Word>(copy != nullptr ? copy : function("ompi_mpi_comm_self"));
  call("PMPI_Unpack", ones.data(), static_cast<int>(ones.size()), &position,
       reinterpret_cast<Word>(zeros.get()) - layout.hull.begin, 1, type, self);

  std::vector<Run> runs;
  const std::string_view bytes(zeros.get(), length);
  for (std::size_t begin = 0, end = 0;
       (begin = bytes.find('\xff', end)) != std::string_view::npos;) {
    end = std::min(bytes.find('\0', begin), bytes.size());
    runs.push_back({layout.hull.begin + static_cast<std::ptrdiff_t>(begin),
                    layout.hull.begin + static_cast<std::ptrdiff_t>(end)});
  }
  return runs;
}

} // namespace heddle::check::mpi

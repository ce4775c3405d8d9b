#include "device/Tool.h"

#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"

#include <fmt/core.h>

#include <dlfcn.h>

namespace heddle::device {
namespace {

/// An entry of the tool that the user has asked for. Null if there is no such tool.
template <typename Entry>
Entry *toolEntry(const char *name) {
  if (environmentVariable("HEDDLE_CHECK").empty())
    return nullptr;
  const std::filesystem::path path = installation::libraryDirectory() / "libheddle-check.so";
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = library != nullptr ? dlsym(library, name) : nullptr;
  if (entry == nullptr)
    userError(fmt::format("cannot load Heddle's checker: {}; install Heddle again", dlerror()));
  return reinterpret_cast<Entry *>(entry);
}

} // namespace

Device *withTool(Device &device, Api api) {
  const auto wrap = toolEntry<decltype(heddleWrapDevice)>("heddleWrapDevice");
  return wrap != nullptr ? wrap(device, api) : &device;
}

ErrorListener *errorListener() noexcept {
  static ErrorListener *const listener = []() -> ErrorListener * {
    try {
      const auto entry = toolEntry<decltype(heddleErrorListener)>("heddleErrorListener");
      return entry != nullptr ? entry() : nullptr;
    } catch (const std::exception &) {
      return nullptr; // Making a device fails in the same way, and says why.
    }
  }();
  return listener;
}

} // namespace heddle::device

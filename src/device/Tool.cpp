#include "device/Tool.h"

#include "support/Settings.h"
#include "support/ToolEntry.h"

namespace heddle::device {
namespace {

template <typename Listener>
Listener *listenerFrom(const char *entryName) noexcept {
  try {
    const auto entry = toolEntry<Listener *()>(entryName);
    // A tool then stands around a stand-in's device, and knows nothing of the APIs' objects.
    if (entry == nullptr || Settings::fromEnvironment().device == Hardware::Nvidia)
      return nullptr;
    return entry();
  } catch (const std::exception &) {
    return nullptr; // Making a device fails in the same way, and says why.
  }
}

} // namespace

void addTool(std::span<Device *> peers, Api api) {
  if (const auto wrap = toolEntry<decltype(heddleWrapDevices)>("heddleWrapDevices"))
    wrap(peers, api);
}

ErrorListener *errorListener() noexcept {
  static auto *const listener = listenerFrom<ErrorListener>("heddleErrorListener");
  return listener;
}

ActivityListener *activityListener() noexcept {
  static auto *const listener = listenerFrom<ActivityListener>("heddleActivityListener");
  return listener;
}

} // namespace heddle::device

// Where the profiler begins and ends in a process.

#include "device/Tool.h"
#include "tools/profile/gen7/Gen7Profiler.h"
#include "tools/profile/host/Nvtx.h"
#include "tools/profile/host/ProfiledDevice.h"

#include <cstdlib>

using namespace heddle;
using profile::Profiler;

void heddleWrapDevices(std::span<device::Device *> peers, device::Api /*api*/) {
  Profiler *const profiler = Profiler::instance();
  if (profiler == nullptr)
    return;
  // It runs before the device's own handler, which has less patience.
  std::atexit([] { Profiler::instance()->awaitGrids(); });
  const std::vector inner(peers.begin(), peers.end());
  for (std::size_t index = 0; index < peers.size(); ++index)
    peers[index] = new profile::ProfiledDevice(inner, index, *profiler);
}

device::ActivityListener *heddleActivityListener() {
  Profiler *const profiler = Profiler::instance();
  return profiler != nullptr ? new profile::Listener(*profiler) : nullptr;
}

gen7::Listener *heddleGen7Listener() {
  Profiler *const profiler = Profiler::instance();
  return profiler != nullptr ? makeGen7Profiler(*profiler) : nullptr;
}

/// What NVTX calls in the library that its variable names. Returns 0 if the tool is not interested.
extern "C" int InitializeInjectionNvtx2(profile::NvtxExports exports) {
  try {
    Profiler *const profiler = Profiler::instance();
    profile::Timeline *const timeline = profiler != nullptr ? profiler->timeline() : nullptr;
    return timeline != nullptr && attachToNvtx(exports, *timeline) ? 1 : 0;
  } catch (const std::exception &) {
    return 0; // Making a device fails in the same way, and says why.
  }
}

// The checks of kernels, as the checks of the host see them.

#pragma once

#include "device/DrawObserver.h"
#include "tools/check/Footprint.h"
#include "tools/check/Reporter.h"

#include <functional>

namespace heddle::check {

struct LaunchSetting {
  Objects &objects;
  Reporter &reporter;
  HostStack launchedAt;
  Visitor visitor{};
  /// Whether the host or another queue might yet end a wait inside this launch.
  std::function<bool()> mayBeReleased;
  /// Called once the launch, and those that it started, have ended, and before its queue goes on.
  /// The footprint is empty unless races are checked. It is not called if the launch is dropped.
  std::function<void(Footprint)> onEnd;
  bool isShader = false;  ///< Of any stage. Findings then speak GLSL.
  bool isOpenGls = false; ///< Mesa has made the shader, and its buffers.
  /// If the launch runs a draw's shader: that, which outlasts it, and the draw's number.
  const device::DrawnShader *shader = nullptr;
  std::uint64_t draw = 0;
};

/// Sets `launch.observer`. A kernel that the filter leaves out is not reported on, but still marks
/// the bytes that it gives a value.
void checkLaunch(device::Launch &launch, LaunchSetting setting);

} // namespace heddle::check

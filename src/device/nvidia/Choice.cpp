#include "device/nvidia/Choice.h"

#include "device/nvidia/NvidiaDevice.h"
#include "models/Catalogue.h"
#include "support/Settings.h"
#include "support/Tools.h"

#include <cstdlib>

namespace heddle::device::nvidia {

Device *openIfChosen(Api api) {
  const Settings settings = Settings::fromEnvironment();
  if (settings.device != Hardware::Nvidia)
    return nullptr;
  constexpr std::string_view remedy = "leave out --device nvidia";
  if (api == Api::Vulkan)
    unsupported("Vulkan and OpenGL with --device nvidia", "leave it out, or use NVIDIA's drivers");
  if (settings.gpus > 1)
    unsupported("--gpus with --device nvidia",
                "run a process for each GPU, and choose it with CUDA_VISIBLE_DEVICES");
  if (settings.debug)
    unsupported("heddle debug with --device nvidia", remedy);

  static const Driver &driver = *new Driver(Driver::load(settings.nvidiaDriver));
  // These settings belong to a CPU's device, and so a stand-in takes them.
  if (toolLibrary() != nullptr && !driver.isStandIn)
    unsupported("heddle check and heddle profile on an NVIDIA GPU", remedy);
  if (settings.gpu != models::hostName && !driver.isStandIn)
    unsupported("--gpu MODEL on an NVIDIA GPU", remedy);

  auto *device = new NvidiaDevice(driver);
  // After the driver's own handlers have been registered, so that it runs before them.
  on_exit([](int, void *made) { static_cast<NvidiaDevice *>(made)->settle(); }, device);
  return device;
}

} // namespace heddle::device::nvidia

// The process's devices: the one piece of global state in the device layer.

#include "device/GraphicsDevice.h"
#include "device/Tool.h"
#include "device/cpu/CpuDevice.h"
#include "device/cpu/FaultHandler.h"
#include "device/cpu/HostProperties.h"
#include "device/nvidia/Choice.h"
#include "models/Catalogue.h"

#include <cstdlib>

namespace heddle::device {
namespace {

std::vector<Device *> makeCpuDevices(Api api) {
  Settings settings = Settings::fromEnvironment();
  const models::Model &model = *new models::Model(models::load(settings.gpu));
  // The other APIs hide where memory lies, so their devices can be views of one.
  const unsigned count = api == Api::Cuda ? settings.gpus : 1;
  const Properties properties = cpu::propertiesOf(model, settings.threads, count);
  settings.threads = properties.workers;
  std::vector<Device *> made;
  for (cpu::CpuDevice *peer = nullptr; made.size() < count;) {
    peer = new cpu::CpuDevice(settings, properties,
                              peer == nullptr ? cpu::makeCachingLoader(settings) : nullptr, peer);
    on_exit([](int, void *device) { static_cast<cpu::CpuDevice *>(device)->settle(); }, peer);
    made.push_back(peer);
  }
  return made;
}

const std::vector<Device *> &open(Api api) {
  if (Device *gpu = nvidia::openIfChosen(api))
    return *new std::vector{gpu};
  auto &peers = *new std::vector(makeCpuDevices(api));
  addTool(peers, api);
  return peers;
}

} // namespace

void filterFaults(FaultFilter filter) {
  cpu::FaultHandler::filter = filter;
  // The pages that fault may be on this thread's own stack.
  std::ignore = cpu::FaultHandler::prepareThread();
  [[maybe_unused]] static const auto *const forGood = new cpu::FaultHandler;
  const cpu::FaultHandler inFront;
}

std::span<Device *const> devices() {
  static const std::span<Device *const> all = open(Api::Cuda);
  return all;
}

Device &separateDevice() {
  static Device *const device = open(Api::OpenCl).front();
  return *device;
}

Device &graphicsDevice() {
  static Device *const device = open(Api::Vulkan).front();
  return *device;
}

} // namespace heddle::device

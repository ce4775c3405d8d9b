// Where the checker begins and ends in a process.

#include "device/Tool.h"
#include "tools/check/Reporter.h"
#include "tools/check/gen7/Gen7Checker.h"
#include "tools/check/host/CheckedDevice.h"
#include "tools/check/host/CheckedDraw.h"
#include "tools/check/mpi/Interception.h"
#include "tools/check/report/IgnoredErrors.h"

#include <cstdlib>

using namespace heddle;

namespace {

/// Hears the APIs, whose queues are all a CheckedDevice's.
class Listener final : public device::ActivityListener {
public:
  std::unique_ptr<device::DrawObserver> drawBegins(device::Queue &queue,
                                                   const device::DrawDescription &draw) override {
    return std::make_unique<check::CheckedDraw>(static_cast<check::CheckedQueue &>(queue), draw);
  }
  std::shared_ptr<const void> noteCaller() override {
    return std::make_shared<check::HostStack>(check::captureHostStack());
  }
  void actFor(const void *caller) override {
    check::actFor(static_cast<const check::HostStack *>(caller));
  }
};

} // namespace

void heddleWrapDevices(std::span<device::Device *> peers, device::Api api) {
  // A program may load its MPI at any time before it has memory to give it.
  check::mpi::intercept();
  check::CheckedMemory::onAllocation = check::mpi::intercept;
  check::CheckedDevice::wrap(peers, api);
}

heddle::device::ErrorListener *heddleErrorListener() {
  return heddle::check::IgnoredErrors::instance();
}

gen7::Listener *heddleGen7Listener() { return &check::gen7Checker(); }
device::ActivityListener *heddleActivityListener() { return new Listener; }

namespace {

/// Libraries' destructors may free memory too, and run in no set order. An exit handler that one of
/// them adds runs after them all.
[[gnu::destructor(101)]] void concludeAtExit() {
  on_exit(
      [](int /*status*/, void * /*unused*/) {
        for (check::CheckedDevice *device : check::CheckedDevice::all())
          device->conclude();
      },
      nullptr);
}

} // namespace

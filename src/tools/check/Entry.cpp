#include "device/Tool.h"
#include "tools/check/host/CheckedDevice.h"
#include "tools/check/report/IgnoredErrors.h"

heddle::device::Device *heddleWrapDevice(heddle::device::Device &device) {
  return &heddle::check::checkDevice(device);
}

heddle::device::ErrorListener *heddleErrorListener() {
  return heddle::check::IgnoredErrors::instance();
}

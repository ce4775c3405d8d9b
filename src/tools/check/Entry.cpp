#include "device/Tool.h"
#include "tools/check/host/CheckedDevice.h"

heddle::device::Device *heddleWrapDevice(heddle::device::Device &device) {
  return &heddle::check::checkDevice(device);
}

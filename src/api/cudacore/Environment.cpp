#include "api/cudacore/Environment.h"

#include "device/DiscreteDevice.h"
#include "support/Process.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <numeric>
#include <ranges>

namespace heddle::cuda {
namespace {

/// As nvidia-smi writes it.
std::string textOf(const std::array<std::uint8_t, 16> &uuid) {
  const std::string digits = fmt::format("{:02x}", fmt::join(uuid, ""));
  return fmt::format("GPU-{}-{}-{}-{}-{}", digits.substr(0, 8), digits.substr(8, 4),
                     digits.substr(12, 4), digits.substr(16, 4), digits.substr(20));
}

/// By its number, or by a beginning of its UUID that no other has.
std::optional<unsigned> deviceNamed(std::string_view item,
                                    std::span<device::Device *const> devices) {
  if (unsigned slot = 0;
      std::from_chars(item.data(), item.data() + item.size(), slot).ec == std::errc())
    return slot < devices.size() ? std::optional(slot) : std::nullopt;
  std::vector<unsigned> matches;
  for (unsigned slot = 0; slot < devices.size() && item.starts_with("GPU-"); ++slot)
    if (textOf(devices[slot]->properties().uuidOf(slot)).starts_with(item))
      matches.push_back(slot);
  return matches.size() == 1 ? std::optional(matches.front()) : std::nullopt;
}

} // namespace

std::vector<unsigned> visibleAmong(std::span<device::Device *const> devices) {
  std::vector<unsigned> visible;
  // Unlike Heddle's own settings, an empty list differs from none.
  const char *list = std::getenv("CUDA_VISIBLE_DEVICES");
  // A GPU's driver has heeded it already.
  if (list == nullptr || device::DiscreteDevice::of(*devices.front()) != nullptr) {
    visible.resize(devices.size());
    std::iota(visible.begin(), visible.end(), 0);
    return visible;
  }
  for (const auto item : std::views::split(std::string_view(list), ',')) {
    // The list ends at the first item that names no further device.
    const std::optional slot = deviceNamed({item.data(), item.size()}, devices);
    if (!slot || std::ranges::count(visible, *slot) != 0)
      break;
    visible.push_back(*slot);
  }
  return visible;
}

bool launchesBlock() {
  static const bool isSet = environmentVariable("CUDA_LAUNCH_BLOCKING") == "1";
  return isSet;
}

} // namespace heddle::cuda

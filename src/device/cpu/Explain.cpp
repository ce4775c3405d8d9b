#include "device/cpu/Explain.h"

#include "device/Demangle.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace heddle::device::cpu {
namespace {

std::string nameOf(LaunchValue which, const KernelDescription &kernel) {
  if (which.source == LaunchValue::Source::GridSize)
    return fmt::format("the grid's {}", "xyz"[which.place]);
  if (which.source == LaunchValue::Source::DynamicSharedBytes)
    return "dynamic shared bytes";
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    const auto [offset, size] = kernel.parameters[index];
    if (which.place == offset && which.bytes == size)
      return fmt::format("argument {}", index + 1);
    if (which.place >= offset && which.place < offset + size)
      return fmt::format("argument {} at byte {}", index + 1, which.place - offset);
  }
  return "padding";
}

/// Types have lost their signs. Small negative numbers are commoner than huge positive ones.
std::int64_t numberOf(const FixedValue &value) {
  return value.which.bytes == 4 ? static_cast<std::int32_t>(value.bits)
                                : static_cast<std::int64_t>(value.bits);
}

} // namespace

void explainVariant(const KernelSource &kernel, const KernelVariant &variant,
                    const abi::KernelImage &image, std::string_view note) {
  const auto extent = [&](unsigned axis) {
    return variant.blockSize[axis] == 0 ? "any" : std::to_string(variant.blockSize[axis]);
  };
  std::string text =
      fmt::format("heddle: {}, blocks of {} x {} x {}", demangle(kernel.description.name),
                  extent(0), extent(1), extent(2));
  std::vector<std::string> remarks = split(image.explanation, "\n");
  auto next = remarks.begin() + (remarks.empty() ? 0 : 1);
  if (!note.empty())
    next = remarks.emplace(next, note);
  std::vector<std::string> values;
  values.reserve(variant.fixed.size());
  std::set<std::uint64_t> buffers;
  for (const FixedValue &value : variant.fixed) {
    if (value.which.source < LaunchValue::Source::Buffer)
      values.push_back(
          fmt::format("{} = {}", nameOf(value.which, kernel.description), numberOf(value)));
    else if (value.bits != 0 && value.which.source == LaunchValue::Source::Buffer)
      buffers.insert(value.bits);
    else if (value.bits != 0)
      values.emplace_back("more data than the cache holds");
  }
  if (buffers.size() > 1)
    values.push_back(fmt::format("{} separate buffers", buffers.size()));
  if (!values.empty())
    next = remarks.insert(next, fmt::format("specialised on {}", fmt::join(values, ", ")));
  if (image.provisional != 0)
    remarks.emplace(next, "compiled quickly, and optimised once it has run long enough");

  const char *separator = ": ";
  for (const std::string &remark : remarks)
    text += std::exchange(separator, "\n  ") + remark;
  text += '\n';
  std::fputs(text.c_str(), stderr);
}

} // namespace heddle::device::cpu

#include "render/Program.h"

#include "support/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace heddle::render {
namespace {

/// Calls `use` with a value of the type that stores the scalar.
auto withStorageOf(hlsl::Scalar scalar, auto use) {
  switch (scalar) {
  case hlsl::Scalar::Bool:
  case hlsl::Scalar::Uint:
    return use(std::uint32_t{});
  case hlsl::Scalar::Int:
    return use(std::int32_t{});
  case hlsl::Scalar::Double:
    return use(double{});
  default:
    return use(float{});
  }
}

std::size_t offsetOf(const Uniform &uniform, std::size_t component) {
  const std::size_t row = component / uniform.columns;
  return uniform.offset + (row / uniform.rows * uniform.elementStride) +
         (row % uniform.rows * uniform.rowStride) +
         (component % uniform.columns * uniform.columnStride);
}

} // namespace

void Program::write(const Uniform &uniform, std::span<const double> values) {
  std::string &buffer = buffers.at(uniform.binding);
  for (std::size_t index = 0; index < uniform.components(); ++index) {
    const std::size_t offset = offsetOf(uniform, index);
    double value = values[index % values.size()];
    value = uniform.scalar == hlsl::Scalar::Bool ? static_cast<double>(value != 0) : value;
    withStorageOf(uniform.scalar, [&]<typename Stored>(Stored stored) {
      using Limits = std::numeric_limits<Stored>;
      stored =
          Limits::is_integer ? std::fmin(std::fmax(value, Limits::min()), Limits::max()) : value;
      buffer.replace(offset, sizeof stored, reinterpret_cast<const char *>(&stored), sizeof stored);
    });
  }
}

std::vector<double> Program::read(const Uniform &uniform) const {
  std::vector<double> values(uniform.components());
  for (std::size_t index = 0; index < values.size(); ++index)
    withStorageOf(uniform.scalar, [&](auto stored) {
      buffers.at(uniform.binding)
          .copy(reinterpret_cast<char *>(&stored), sizeof stored, offsetOf(uniform, index));
      values[index] = stored;
    });
  return values;
}

void warn(std::string_view message) { fmt::print(stderr, "heddle: warning: {}\n", message); }

std::string sortedListOf(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return quotedList(names, ", ");
}

} // namespace heddle::render

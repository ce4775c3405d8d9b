#include "cli/gen7/Data.h"

#include "support/Characters.h"
#include "support/File.h"
#include "support/Text.h"
#include "support/UsageError.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fmt/format.h>

namespace heddle::cli {
namespace {

using gen7::Type;

/// A buffer surface has 27 bits for its size.
constexpr std::size_t maxBytes = std::size_t{1} << 27;

std::optional<Type> typeNamed(std::string_view name) {
  const auto type =
      Type(std::ranges::find(gen7::typeNames, upperCase(name)) - gen7::typeNames.begin());
  return gen7::isVector(type) ? std::nullopt : std::optional(type);
}

std::uint64_t bitsOf(double value, Type type) {
  if (type == Type::F)
    return std::bit_cast<std::uint32_t>(float(value));
  return type == Type::DF ? std::bit_cast<std::uint64_t>(value) : std::int64_t(value);
}

std::uint64_t parseElement(const std::string &text, Type type) {
  char *end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  const auto count = double(std::uint64_t{1} << std::min(8 * sizeOf(type), 32U));
  const bool fits =
      isReal(type) ? type == Type::DF || std::isinf(float(value)) == std::isinf(value)
                   : value >= -count / 2 && value < count && value == double(std::int64_t(value));
  if (*end != '\0' || !fits)
    usageError(fmt::format("'{}' is no value of type {}", text, nameOf(type)));
  return bitsOf(value, type);
}

} // namespace

Data::Data(const std::string &text) {
  const std::size_t nameEnd = text.find_first_of(":="), equals = text.find('=');
  const auto named =
      nameEnd == std::string::npos ? std::nullopt : typeNamed(text.substr(0, nameEnd));
  const auto requireRoom = [&](std::size_t count, std::size_t size) {
    if (count == 0 || count > maxBytes / size)
      usageError(fmt::format("'{}' must have from 1 byte to {} MiB", text, maxBytes >> 20));
  };
  if (!named) {
    std::error_code unknown;
    if (const auto size = std::filesystem::file_size(text, unknown); !unknown)
      requireRoom(size, 1);
    const std::string contents = readFile(text);
    requireRoom(contents.size(), 1);
    bytes.resize(contents.size());
    std::memcpy(bytes.data(), contents.data(), contents.size());
    return;
  }

  type = *named;
  const std::string list = equals == std::string::npos ? "0" : text.substr(equals + 1);
  const bool counts = list == "iota";
  std::vector<std::uint64_t> values;
  for (const std::string &value : split(counts ? "" : list, ","))
    values.push_back(parseElement(value, type));
  std::size_t count = values.size();
  if (text[nameEnd] == ':')
    count = parseInteger<std::size_t>(text.substr(nameEnd + 1, equals - nameEnd - 1)).value_or(0);
  requireRoom(counts || !values.empty() ? count : 0, sizeOf(type));
  if (values.size() > count)
    usageError(fmt::format("'{}' has {} values, and room for {}", text, values.size(), count));
  bytes.resize(count * sizeOf(type));
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t bits = counts ? bitsOf(double(index), type) : values[index % values.size()];
    std::memcpy(&bytes[index * sizeOf(type)], &bits, sizeOf(type));
  }
}

std::string elementText(const std::byte *bytes, Type type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, sizeOf(type));
  if (type == Type::F)
    return fmt::to_string(std::bit_cast<float>(std::uint32_t(bits)));
  if (type == Type::DF)
    return fmt::to_string(std::bit_cast<double>(bits));
  const unsigned spare = 64 - 8 * sizeOf(type);
  return isSigned(type) ? fmt::to_string(std::int64_t(bits << spare) >> spare)
                        : fmt::to_string(bits);
}

} // namespace heddle::cli

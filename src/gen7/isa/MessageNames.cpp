#include "gen7/isa/Disassembler.h"

#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

using Names = std::array<std::string_view, 16>;

constexpr Names functions{"null",
                          "",
                          "sampler",
                          "gateway",
                          "sampler cache",
                          "render cache",
                          "URB",
                          "thread spawner",
                          "motion estimation",
                          "constant cache",
                          "data cache",
                          "pixel interpolator"};
constexpr Names gateway{"open gateway", "close gateway",        "forward message", "get timestamp",
                        "barrier",      "update gateway state", "MMIO access"};

/// `wanted` is a port as the table spells it.
constexpr Names namesAt(std::string_view wanted) {
  Names names{};
#define MESSAGE(port, type, listed, name, kind, function)                                          \
  if (wanted == #port)                                                                             \
    names[type] = listed;
#include "gen7/isa/PortMessages.def"
  return names;
}

constexpr Names samplerCache = namesAt("SamplerCache");
constexpr Names renderCache = namesAt("RenderCache");
constexpr Names dataCache = namesAt("DataCache");

std::string surfaceName(unsigned index) {
  if (index >= 254)
    return index == 254 ? "shared local memory" : "stateless memory";
  return fmt::format("surface {}", index);
}

} // namespace

std::string messageName(unsigned sharedFunction, Descriptor descriptor) {
  const std::string_view function = functions[sharedFunction & 0xf];
  const std::uint32_t bits = descriptor.bits;
  const std::string surface = surfaceName(bits & 0xff);
  const Names *types = nullptr;
  if (function == "gateway" && !gateway[bits & 7].empty())
    return std::string(gateway[bits & 7]);
  if (function == "thread spawner")
    return (bits & 1) != 0 ? "spawn thread" : "end of thread";
  if (function == "sampler")
    return fmt::format("sampler message {} of {}", bits >> 12 & 0x1f, surface);
  if (function == "data cache" && (bits >> 18 & 1) != 0)
    return (bits >> 17 & 1) != 0 ? "scratch write" : "scratch read";
  if (function == "data cache" || function == "constant cache")
    types = &dataCache;
  else if (function == "render cache")
    types = &renderCache;
  else if (function == "sampler cache")
    types = &samplerCache;

  const std::string_view type = types != nullptr ? (*types)[bits >> 14 & 0xf] : "";
  if (type.empty())
    return function.empty() ? fmt::format("shared function {}", sharedFunction)
                            : fmt::format("{} message", function);
  return type == "memory fence" ? std::string(type) : fmt::format("{} of {}", type, surface);
}

} // namespace heddle::gen7

// A physical device, and what it says that it can do. All are views of one engine.

#pragma once

#include "api/vulkan/Api.h"
#include "device/Device.h"

namespace heddle::vulkan {

inline constexpr std::uint32_t apiVersion = VK_MAKE_API_VERSION(0, 1, 2, VK_HEADER_VERSION);

inline constexpr std::uint32_t queueCount = 4;
inline constexpr std::uint32_t maxBoundSets = 8;
inline constexpr std::uint32_t maxSetDescriptors = 1U << 20;
inline constexpr std::uint32_t maxVertexBindings = 32;
inline constexpr std::uint32_t maxVolumeSize = 2048;
inline constexpr std::uint32_t maxLayers = 2048;

class PhysicalDevice : public Dispatchable {
public:
  explicit PhysicalDevice(unsigned slot);

  /// All memory is the same, and a program that is told so copies less. But a tool learns more from
  /// one that behaves as it would with a GPU's own memory.
  [[nodiscard]] bool posesAsDiscrete() const;
  /// That of each of Vulkan's memory types.
  [[nodiscard]] std::span<const device::MemoryKind> memoryKinds() const;

  device::Device &engine;
  const Features features;
  const Properties properties;
};

[[nodiscard]] Features supportedFeatures();
/// The name of a feature that `info` asks for and `supported` lacks, or null.
[[nodiscard]] const char *missingFeature(const VkDeviceCreateInfo &info, const Features &supported);
[[nodiscard]] Properties propertiesOf(const device::Properties &engine, unsigned slot);

enum class Scope : std::uint8_t { Instance, Device };
[[nodiscard]] std::vector<VkExtensionProperties> extensionsOf(Scope scope);
/// Refuses those that are not supported.
void requireExtensions(Scope scope, std::span<const char *const> names);

} // namespace heddle::vulkan

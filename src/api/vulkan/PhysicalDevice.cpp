#include "api/vulkan/PhysicalDevice.h"

#include "device/ActivityListener.h"
#include "device/GraphicsDevice.h"

#include <cstring>

namespace heddle::vulkan {
namespace {

/// A member of one of Vulkan's structures, and where Features or Properties has its value.
struct Field {
  VkStructureType structure;
  std::uint16_t offset;
  std::uint16_t ownOffset;
  std::uint16_t bytes;
  const char *name;
};

#pragma clang diagnostic ignored "-Winvalid-offsetof" // Both have a plain base.
#define FIELD(Own, Structure, member, own)                                                         \
  {TypeOf<Structure>::value, offsetof(Structure, member), offsetof(Own, own), sizeof(Own::own),    \
   #own},

constexpr Field featureFields[] = {
#define FEATURE(...) FIELD(Features, __VA_ARGS__)
#include "RegistryTables.def"
};

constexpr Field propertyFields[] = {
#define PROPERTY(...) FIELD(Properties, __VA_ARGS__)
#include "RegistryTables.def"
};

void fillChain(void *chain, std::span<const Field> fields, const void *values) {
  for (auto *link = static_cast<VkBaseOutStructure *>(chain); link != nullptr; link = link->pNext)
    for (const Field &field : fields)
      if (field.structure == link->sType)
        std::memcpy(reinterpret_cast<char *>(link) + field.offset,
                    static_cast<const char *>(values) + field.ownOffset, field.bytes);
}

bool isSet(const void *structure, std::size_t offset) {
  return *reinterpret_cast<const VkBool32 *>(static_cast<const char *>(structure) + offset) != 0;
}

constexpr std::array queueFamilies{VkQueueFamilyProperties{
    .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    .queueCount = queueCount,
    .timestampValidBits = 64,
    .minImageTransferGranularity = {1, 1, 1}}};

} // namespace

PhysicalDevice::PhysicalDevice(unsigned slot)
    : engine(device::graphicsDevice()), features(supportedFeatures()),
      properties(propertiesOf(engine.properties(), slot)) {}

std::span<const device::MemoryKind> PhysicalDevice::memoryKinds() const {
  using enum device::MemoryKind;
  static constexpr std::array unified{Pinned};
  static constexpr std::array discrete{Device, Pinned, Managed};
  if (posesAsDiscrete())
    return discrete;
  return unified;
}

bool PhysicalDevice::posesAsDiscrete() const {
  return engine.witness() != nullptr || device::activityListener() != nullptr;
}

const char *missingFeature(const VkDeviceCreateInfo &info, const Features &supported) {
  VkPhysicalDeviceFeatures2 first{.sType = TypeOf<VkPhysicalDeviceFeatures2>::value,
                                  .pNext = const_cast<void *>(info.pNext)};
  if (info.pEnabledFeatures != nullptr)
    first.features = *info.pEnabledFeatures;
  for (const auto *link = reinterpret_cast<const VkBaseInStructure *>(&first); link != nullptr;
       link = link->pNext)
    for (const Field &field : featureFields)
      if (field.structure == link->sType && isSet(link, field.offset) &&
          !isSet(&supported, field.ownOffset))
        return field.name;
  return nullptr;
}

extern "C" {

void vkGetPhysicalDeviceFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures *features) {
  *features = from(device)->features;
}

void vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features) {
  features->features = from(device)->features;
  fillChain(features->pNext, featureFields, &from(device)->features);
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice device,
                                   VkPhysicalDeviceProperties *properties) {
  *properties = from(device)->properties;
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                    VkPhysicalDeviceProperties2 *properties) {
  properties->properties = from(device)->properties;
  fillChain(properties->pNext, propertyFields, &from(device)->properties);
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice, std::uint32_t *count,
                                              VkQueueFamilyProperties *families) {
  enumerate(queueFamilies, count, families);
}

void vkGetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice, std::uint32_t *count,
                                               VkQueueFamilyProperties2 *families) {
  enumerate(queueFamilies, count, families,
            [](auto &result, const auto &family) { result.queueFamilyProperties = family; });
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device,
                                         VkPhysicalDeviceMemoryProperties *memory) {
  const bool isDiscrete = from(device)->posesAsDiscrete();
  const VkDeviceSize bytes = from(device)->engine.properties().memoryBytes;
  *memory = {.memoryHeapCount = isDiscrete ? 2U : 1U,
             .memoryHeaps = {{bytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {bytes, 0}}};
  for (const device::MemoryKind kind : from(device)->memoryKinds()) {
    auto &[flags, heap] = memory->memoryTypes[memory->memoryTypeCount++];
    if (isDiscrete && kind == device::MemoryKind::Pinned)
      heap = 1;
    else
      flags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (kind != device::MemoryKind::Device)
      flags |= VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
               VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  }
}

void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device,
                                          VkPhysicalDeviceMemoryProperties2 *memory) {
  vkGetPhysicalDeviceMemoryProperties(device, &memory->memoryProperties);
  if (auto *budget = findIn<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(memory->pNext)) {
    const device::MemoryUsage usage = from(device)->engine.memory().usage();
    *budget = {budget->sType, budget->pNext, {}, {usage.total - usage.free}};
    std::fill_n(budget->heapBudget, memory->memoryProperties.memoryHeapCount, usage.total);
  }
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice, const char *layer,
                                              std::uint32_t *count,
                                              VkExtensionProperties *extensions) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT
                          : enumerate(extensionsOf(Scope::Device), count, extensions);
}

VkResult vkEnumerateDeviceLayerProperties(VkPhysicalDevice, std::uint32_t *count,
                                          VkLayerProperties *) {
  *count = 0;
  return VK_SUCCESS;
}

// No object can be shared with another process or API.

void vkGetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice,
                                                 const VkPhysicalDeviceExternalBufferInfo *info,
                                                 VkExternalBufferProperties *properties) {
  properties->externalMemoryProperties = {.compatibleHandleTypes = info->handleType};
}

void vkGetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice,
                                                const VkPhysicalDeviceExternalFenceInfo *,
                                                VkExternalFenceProperties *properties) {
  *properties = {.sType = properties->sType, .pNext = properties->pNext};
}

void vkGetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice,
                                                    const VkPhysicalDeviceExternalSemaphoreInfo *,
                                                    VkExternalSemaphoreProperties *properties) {
  *properties = {.sType = properties->sType, .pNext = properties->pNext};
}

} // extern "C"
} // namespace heddle::vulkan

#include "api/vulkan/PhysicalDevice.h"
#include "support/Settings.h"

#include <deque>

namespace heddle::vulkan {

class Instance : public Dispatchable {
public:
  Instance() {
    // The loader would pass over a driver that fails here, without a word.
    try {
      for (unsigned slot = 0, count = Settings::fromEnvironment().gpus; slot < count; ++slot)
        handles.push_back(handleOf(&physicalDevices.emplace_back(slot)));
    } catch (...) {
      reportFailure("vkCreateInstance");
      throw Refusal{VK_ERROR_INITIALIZATION_FAILED};
    }
  }

  [[nodiscard]] const std::vector<VkPhysicalDevice> &devices() const { return handles; }

private:
  std::deque<PhysicalDevice> physicalDevices;
  std::vector<VkPhysicalDevice> handles;
};

std::vector<VkExtensionProperties> extensionsOf(Scope scope) {
  static constexpr std::pair<VkExtensionProperties, bool> all[] = {
#define EXTENSION(name, version, isOfDevice) {{name, version}, isOfDevice},
#include "RegistryTables.def"
  };
  std::vector<VkExtensionProperties> extensions;
  for (const auto &[extension, isOfDevice] : all)
    if (isOfDevice == (scope == Scope::Device))
      extensions.push_back(extension);
  return extensions;
}

void requireExtensions(Scope scope, std::span<const char *const> names) {
  const std::vector<VkExtensionProperties> supported = extensionsOf(scope);
  for (const std::string_view name : names)
    if (std::ranges::none_of(supported, [&](const auto &one) { return one.extensionName == name; }))
      refuse(VK_ERROR_EXTENSION_NOT_PRESENT, "{} is not supported", name);
}

extern "C" {

VkResult vkEnumerateInstanceVersion(std::uint32_t *version) {
  *version = apiVersion;
  return VK_SUCCESS;
}

VkResult vkEnumerateInstanceLayerProperties(std::uint32_t *count, VkLayerProperties *) {
  *count = 0;
  return VK_SUCCESS;
}

VkResult vkEnumerateInstanceExtensionProperties(const char *layer, std::uint32_t *count,
                                                VkExtensionProperties *extensions) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT
                          : enumerate(extensionsOf(Scope::Instance), count, extensions);
}

VkResult vkCreateInstance(const VkInstanceCreateInfo *info, Allocator, VkInstance *instance) {
  requireExtensions(Scope::Instance, {info->ppEnabledExtensionNames, info->enabledExtensionCount});
  return create<Instance>(instance);
}

void vkDestroyInstance(VkInstance instance, Allocator) { delete from(instance); }

VkResult vkEnumeratePhysicalDevices(VkInstance instance, std::uint32_t *count,
                                    VkPhysicalDevice *devices) {
  return enumerate(from(instance)->devices(), count, devices);
}

VkResult vkEnumeratePhysicalDeviceGroups(VkInstance instance, std::uint32_t *count,
                                         VkPhysicalDeviceGroupProperties *groups) {
  return enumerate(from(instance)->devices(), count, groups,
                   [](VkPhysicalDeviceGroupProperties &group, VkPhysicalDevice device) {
                     group.physicalDeviceCount = 1;
                     group.physicalDevices[0] = device;
                     group.subsetAllocation = false;
                   });
}

} // extern "C"
} // namespace heddle::vulkan

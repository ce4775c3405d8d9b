#include "api/vulkan/DeviceMemory.h"

#include "support/Rounding.h"
#include "support/Sizes.h"

namespace heddle::vulkan {
namespace {

/// A line of the cache, and the widest vector.
constexpr VkDeviceSize resourceAlignment = 64;

std::span<std::byte> allocate(const Device &device, std::size_t size, std::uint32_t type) {
  const std::span kinds = device.physical.memoryKinds();
  if (size == 0 || type >= kinds.size())
    refuse(VK_ERROR_UNKNOWN, "{} bytes of memory type {} cannot be allocated", size, type);
  if (size > device.engine.properties().memoryBytes)
    throw Refusal{VK_ERROR_OUT_OF_DEVICE_MEMORY};
  return {static_cast<std::byte *>(device.engine.memory().allocate(size, kinds[type])), size};
}

} // namespace

DeviceMemory::DeviceMemory(const Device &device, std::size_t size, std::uint32_t type)
    : engine(device.engine), bytes(allocate(device, size, type)) {}

DeviceMemory::~DeviceMemory() {
  try {
    engine.memory().release(bytes.data());
  } catch (const device::Failure &) {
    return; // In the child of a fork, the memory is the parent's.
  }
}

std::byte *DeviceMemory::placeFor(VkDeviceSize offset, VkDeviceSize size) const {
  if (!fits(offset, size, bytes.size()))
    refuse(VK_ERROR_UNKNOWN, "{} bytes at offset {} do not fit in memory of {} bytes", size, offset,
           bytes.size());
  return bytes.data() + offset;
}

void DeviceMemory::makeOpaque() const {
  if (device::Witness *witness = engine.witness())
    witness->makeOpaque(bytes.data());
}

VkMemoryRequirements needsOf(const Device &device, VkDeviceSize size) {
  // A robust access may read 16 bytes of a range that has fewer.
  constexpr VkDeviceSize unit = 16;
  return {.size = roundUp(size, unit),
          .alignment = resourceAlignment,
          .memoryTypeBits = (1U << device.physical.memoryKinds().size()) - 1};
}

void describeNeeds(const Device &device, VkDeviceSize size, VkMemoryRequirements2 &needs) {
  needs.memoryRequirements = needsOf(device, size);
  if (auto *dedicated = findIn<VkMemoryDedicatedRequirements>(needs.pNext))
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

extern "C" {

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info, Allocator,
                          VkDeviceMemory *memory) {
  return create<DeviceMemory>(memory, *from(device), info->allocationSize, info->memoryTypeIndex);
}

void vkFreeMemory(VkDevice, VkDeviceMemory memory, Allocator) { delete from(memory); }

VkResult vkMapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize,
                     VkMemoryMapFlags, void **address) {
  *address = from(memory)->placeFor(offset, 0);
  return VK_SUCCESS;
}

// Memory is always mapped, coherent and committed.

void vkUnmapMemory(VkDevice, VkDeviceMemory) {}

VkResult vkFlushMappedMemoryRanges(VkDevice, std::uint32_t, const VkMappedMemoryRange *) {
  return VK_SUCCESS;
}

VkResult vkInvalidateMappedMemoryRanges(VkDevice, std::uint32_t, const VkMappedMemoryRange *) {
  return VK_SUCCESS;
}

void vkGetDeviceMemoryCommitment(VkDevice, VkDeviceMemory memory, VkDeviceSize *bytes) {
  *bytes = from(memory)->bytes.size();
}

std::uint64_t
vkGetDeviceMemoryOpaqueCaptureAddress(VkDevice, const VkDeviceMemoryOpaqueCaptureAddressInfo *) {
  refuse(VK_ERROR_FEATURE_NOT_PRESENT, "bufferDeviceAddressCaptureReplay is not supported");
}

} // extern "C"
} // namespace heddle::vulkan

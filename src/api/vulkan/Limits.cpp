// The physical device's names and limits. Those of compute shaders are the GPU model's.

#include "api/vulkan/PhysicalDevice.h"
#include "graphics/Draw.h"
#include "support/Installation.h"

#include <charconv>

namespace heddle::vulkan {
namespace {

using graphics::maxTargetSize;

constexpr std::uint32_t components = 4 * shader::maxLocations;
/// Descriptors cost only the memory that they take.
constexpr std::uint32_t descriptors = maxSetDescriptors / 16;
constexpr VkSampleCountFlags sampleCounts = VK_SAMPLE_COUNT_1_BIT | graphics::maxSamples;

VkPhysicalDeviceLimits limitsOf(const device::Properties &engine) {
  return {
      .maxImageDimension1D = maxTargetSize,
      .maxImageDimension2D = maxTargetSize,
      .maxImageDimension3D = maxVolumeSize,
      .maxImageDimensionCube = maxTargetSize,
      .maxImageArrayLayers = maxLayers,
      .maxTexelBufferElements = 1U << 27,
      .maxUniformBufferRange = 1U << 16,
      .maxStorageBufferRange = (1U << 31) - device::Memory::alignment,
      .maxPushConstantsSize = shader::maxPushConstantBytes,
      .maxMemoryAllocationCount = 1U << 20,
      .maxSamplerAllocationCount = 1U << 20,
      .bufferImageGranularity = 1,
      .maxBoundDescriptorSets = maxBoundSets,
      // A shader's slots and push constants must fit in a kernel's arguments.
      .maxPerStageDescriptorSamplers = 256,
      .maxPerStageDescriptorUniformBuffers = 256,
      .maxPerStageDescriptorStorageBuffers = 256,
      .maxPerStageDescriptorSampledImages = 512,
      .maxPerStageDescriptorStorageImages = 256,
      .maxPerStageDescriptorInputAttachments = 64,
      .maxPerStageResources = 1024,
      .maxDescriptorSetSamplers = descriptors,
      .maxDescriptorSetUniformBuffers = descriptors,
      .maxDescriptorSetUniformBuffersDynamic = descriptors,
      .maxDescriptorSetStorageBuffers = descriptors,
      .maxDescriptorSetStorageBuffersDynamic = descriptors,
      .maxDescriptorSetSampledImages = descriptors,
      .maxDescriptorSetStorageImages = descriptors,
      .maxDescriptorSetInputAttachments = descriptors,
      .maxVertexInputAttributes = shader::maxLocations,
      .maxVertexInputBindings = maxVertexBindings,
      .maxVertexInputAttributeOffset = 2047,
      .maxVertexInputBindingStride = 2048,
      .maxVertexOutputComponents = components,
      .maxGeometryShaderInvocations = 32,
      .maxGeometryInputComponents = components,
      .maxGeometryOutputComponents = components,
      .maxGeometryOutputVertices = 256,
      .maxGeometryTotalOutputComponents = 1024,
      .maxFragmentInputComponents = components,
      .maxFragmentOutputAttachments = graphics::maxTargets,
      .maxFragmentDualSrcAttachments = 1,
      .maxFragmentCombinedOutputResources = 512,
      .maxComputeSharedMemorySize = static_cast<std::uint32_t>(engine.defaultSharedBytesPerBlock),
      .maxComputeWorkGroupCount = {engine.maxGrid[0], engine.maxGrid[1], engine.maxGrid[2]},
      .maxComputeWorkGroupInvocations = engine.maxThreadsPerBlock,
      .maxComputeWorkGroupSize = {engine.maxBlock[0], engine.maxBlock[1], engine.maxBlock[2]},
      .subPixelPrecisionBits = graphics::subPixelBits,
      .subTexelPrecisionBits = 8,
      .mipmapPrecisionBits = 8,
      .maxDrawIndexedIndexValue = UINT32_MAX,
      .maxDrawIndirectCount = UINT32_MAX,
      .maxSamplerLodBias = 16,
      .maxSamplerAnisotropy = 16,
      .maxViewports = 1,
      .maxViewportDimensions = {maxTargetSize, maxTargetSize},
      .viewportBoundsRange = {-2.0F * maxTargetSize, (2.0F * maxTargetSize) - 1},
      .viewportSubPixelBits = graphics::subPixelBits,
      .minMemoryMapAlignment = device::Memory::alignment,
      .minTexelBufferOffsetAlignment = 16,
      .minUniformBufferOffsetAlignment = 16,
      .minStorageBufferOffsetAlignment = 16,
      .minTexelOffset = -32,
      .maxTexelOffset = 31,
      .minTexelGatherOffset = -32,
      .maxTexelGatherOffset = 31,
      .maxFramebufferWidth = maxTargetSize,
      .maxFramebufferHeight = maxTargetSize,
      .maxFramebufferLayers = maxLayers,
      .framebufferColorSampleCounts = sampleCounts,
      .framebufferDepthSampleCounts = sampleCounts,
      .framebufferStencilSampleCounts = sampleCounts,
      .framebufferNoAttachmentsSampleCounts = sampleCounts,
      .maxColorAttachments = graphics::maxTargets,
      .sampledImageColorSampleCounts = sampleCounts,
      .sampledImageIntegerSampleCounts = sampleCounts,
      .sampledImageDepthSampleCounts = sampleCounts,
      .sampledImageStencilSampleCounts = sampleCounts,
      .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
      .maxSampleMaskWords = 1,
      .timestampComputeAndGraphics = true,
      .timestampPeriod = 1,
      .maxClipDistances = shader::maxDistances,
      .maxCullDistances = shader::maxDistances,
      .maxCombinedClipAndCullDistances = shader::maxDistances,
      .discreteQueuePriorities = 2,
      .pointSizeRange = {1, graphics::maxPointSize},
      .lineWidthRange = {1, graphics::maxLineWidth},
      .pointSizeGranularity = 0.125F,
      .lineWidthGranularity = 0.125F,
      .strictLines = false,
      .standardSampleLocations = true,
      .optimalBufferCopyOffsetAlignment = 16,
      .optimalBufferCopyRowPitchAlignment = 1,
      .nonCoherentAtomSize = 64,
  };
}

void identify(Properties &all, const device::Properties &engine, unsigned slot) {
  // Heddle has no number of Khronos's. These spell "HDL", and are far from any that it has given.
  constexpr std::uint32_t ownNumber = 0x48444c;
  constexpr std::string_view ownUuid = "Heddle Vulkan 1.";
  static_assert(ownUuid.size() == VK_UUID_SIZE);

  const std::string_view version = installation::version();
  std::array<unsigned, 3> parts{};
  std::string_view rest = version;
  for (unsigned &part : parts) {
    const char *end = std::from_chars(rest.begin(), rest.end(), part).ptr;
    rest = {std::min(end + 1, rest.end()), rest.end()};
  }
  all.apiVersion = apiVersion;
  all.driverVersion = VK_MAKE_API_VERSION(0, parts[0], parts[1], parts[2]);
  all.vendorID = ownNumber;
  all.driverID = static_cast<VkDriverId>(ownNumber);
  all.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU;
  engine.name.copy(all.deviceName, sizeof all.deviceName - 1);
  std::string_view("Heddle").copy(all.driverName, sizeof all.driverName - 1);
  version.copy(all.driverInfo, sizeof all.driverInfo - 1);
  std::ranges::copy(engine.uuidOf(slot), all.deviceUUID);
  std::ranges::copy(ownUuid, all.driverUUID);
  std::ranges::copy(ownUuid, all.pipelineCacheUUID);
}

void describeShaders(Properties &all, const device::Properties &engine) {
  constexpr std::uint32_t subgroupSize = 32;
  all.subgroupSize = all.minSubgroupSize = all.maxSubgroupSize = subgroupSize;
  all.maxComputeWorkgroupSubgroups = engine.maxThreadsPerBlock / subgroupSize;
  all.subgroupSupportedStages = all.requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
  all.subgroupSupportedOperations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
      VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
      VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
      VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT;

  all.defaultRobustnessStorageBuffers = all.defaultRobustnessUniformBuffers =
      all.defaultRobustnessVertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
  all.defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT;

  // Arithmetic is IEEE 754's, in its default mode.
  all.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  all.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  all.shaderSignedZeroInfNanPreserveFloat16 = true;
  all.shaderSignedZeroInfNanPreserveFloat32 = true;
  all.shaderSignedZeroInfNanPreserveFloat64 = true;
  all.shaderDenormPreserveFloat16 = true;
  all.shaderDenormPreserveFloat32 = true;
  all.shaderDenormPreserveFloat64 = true;
  all.shaderRoundingModeRTEFloat16 = true;
  all.shaderRoundingModeRTEFloat32 = true;
  all.shaderRoundingModeRTEFloat64 = true;
}

/// These bound all descriptors, also where none may be updated after it is bound.
void repeatDescriptorLimits(Properties &all) {
  const VkPhysicalDeviceLimits &limits = all.limits;
  all.maxPerStageDescriptorUpdateAfterBindSamplers = limits.maxPerStageDescriptorSamplers;
  all.maxPerStageDescriptorUpdateAfterBindUniformBuffers =
      limits.maxPerStageDescriptorUniformBuffers;
  all.maxPerStageDescriptorUpdateAfterBindStorageBuffers =
      limits.maxPerStageDescriptorStorageBuffers;
  all.maxPerStageDescriptorUpdateAfterBindSampledImages = limits.maxPerStageDescriptorSampledImages;
  all.maxPerStageDescriptorUpdateAfterBindStorageImages = limits.maxPerStageDescriptorStorageImages;
  all.maxPerStageDescriptorUpdateAfterBindInputAttachments =
      limits.maxPerStageDescriptorInputAttachments;
  all.maxPerStageUpdateAfterBindResources = limits.maxPerStageResources;
  all.maxDescriptorSetUpdateAfterBindSamplers = descriptors;
  all.maxDescriptorSetUpdateAfterBindUniformBuffers = descriptors;
  all.maxDescriptorSetUpdateAfterBindStorageBuffers = descriptors;
  all.maxDescriptorSetUpdateAfterBindSampledImages = descriptors;
  all.maxDescriptorSetUpdateAfterBindStorageImages = descriptors;
  all.maxDescriptorSetUpdateAfterBindInputAttachments = descriptors;
  all.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = descriptors;
  all.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = descriptors;
}

void describeDrawing(Properties &all) {
  all.pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES;
  all.maxMultiviewViewCount = 32;
  all.maxMultiviewInstanceIndex = INT32_MAX;
  all.supportedStencilResolveModes =
      VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT;
  all.supportedDepthResolveModes = all.supportedStencilResolveModes | VK_RESOLVE_MODE_AVERAGE_BIT;
  all.independentResolveNone = all.independentResolve = true;
  all.framebufferIntegerColorSampleCounts = sampleCounts;
  all.lineSubPixelPrecisionBits = graphics::subPixelBits;
  all.maxVertexAttribDivisor = UINT32_MAX;
  all.provokingVertexModePerPipeline = true;
  all.transformFeedbackPreservesTriangleFanProvokingVertex = true;

  all.maxTransformFeedbackStreams = 1;
  all.maxTransformFeedbackBuffers = shader::maxCaptureBuffers;
  all.maxTransformFeedbackBufferSize = UINT32_MAX;
  all.maxTransformFeedbackStreamDataSize = 4 * components;
  all.maxTransformFeedbackBufferDataSize = 4 * components;
  all.maxTransformFeedbackBufferDataStride = 2048;
  all.transformFeedbackQueries = all.transformFeedbackDraw = true;
}

} // namespace

Properties propertiesOf(const device::Properties &engine, unsigned slot) {
  Properties all{}; // NOLINT(bugprone-invalid-enum-default-initialization): `identify` sets it.
  all.limits = limitsOf(engine);
  identify(all, engine, slot);
  describeShaders(all, engine);
  repeatDescriptorLimits(all);
  describeDrawing(all);
  all.maxMemoryAllocationSize = all.maxBufferSize = engine.memoryBytes;
  all.maxPerSetDescriptors = maxSetDescriptors;
  all.maxPushDescriptors = 32;
  all.maxCustomBorderColorSamplers = all.limits.maxSamplerAllocationCount;
  all.maxTimelineSemaphoreValueDifference = UINT64_MAX;
  return all;
}

} // namespace heddle::vulkan

// Vulkan's episodes: dispatches and draws, from shared and new pipelines, in command buffers that
// a timeline semaphore passes between the queues.

#include "Episode.h"
#include "support/File.h"

#include <vulkan/vulkan.h>

#include <array>
#include <mutex>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

namespace soak {
namespace {

constexpr Word queueCount = 2;
constexpr Word mostRows = 1024;

/// Objects that are destroyed together, the last one first.
class Objects {
public:
  explicit Objects(VkDevice device) : device(device) {}
  Objects(const Objects &) = delete;
  Objects &operator=(const Objects &) = delete;
  ~Objects() {
    for (; !endings.empty(); endings.pop_back())
      endings.back()();
  }

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *),
              const std::type_identity_t<Info> &info) {
    Handle handle{};
    REQUIRE(create(device, &info, nullptr, &handle));
    return own(handle, destroy);
  }

  template <typename Handle>
  Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *)) {
    endings.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

private:
  VkDevice device;
  std::vector<std::function<void()>> endings;
};

struct Storage {
  VkDescriptorSet set = VK_NULL_HANDLE;
  Word *words = nullptr;
};

struct Pipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  bool draws = false;
};

class VulkanClient final : public Client {
public:
  VulkanClient();
  ~VulkanClient() override {
    lasting.reset();
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
  }

  Ending start(const Plan &plan, Dice &dice) override;

private:
  void createDevice();
  [[nodiscard]] Pipeline createPipeline(Objects &objects, Word variant, bool draws) const;
  [[nodiscard]] Storage createStorage(Objects &objects, const Plan &plan) const;
  [[nodiscard]] VkCommandBuffer record(Objects &objects, const Plan &plan, Pipeline pipeline,
                                       VkDescriptorSet set) const;
  void submit(Word queue, VkCommandBuffer commands, VkSemaphore timeline, std::uint64_t lap,
              VkFence fence);

  VkInstance instance = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  Word memoryType = 0;
  std::array<std::mutex, queueCount> queueMutexes;

  std::unique_ptr<Objects> lasting;
  VkDescriptorSetLayout setLayout = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkRenderPass renderPass = VK_NULL_HANDLE;
  std::array<std::array<Pipeline, 2>, variantCount> sharedPipelines;
};

void VulkanClient::createDevice() {
  const VkApplicationInfo application{TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instanceInfo{TYPE(INSTANCE_CREATE_INFO),
                                          .pApplicationInfo = &application};
  REQUIRE(vkCreateInstance(&instanceInfo, nullptr, &instance));
  Word count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  if (vkEnumeratePhysicalDevices(instance, &count, &physical) < VK_SUCCESS || count == 0)
    fail("Vulkan has no device");

  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  while ((memory.memoryTypes[memoryType].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
    ++memoryType;

  const VkPhysicalDeviceFeatures features{.fragmentStoresAndAtomics = VK_TRUE};
  const VkPhysicalDeviceVulkan12Features later{TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                               .timelineSemaphore = VK_TRUE};
  const std::array<float, queueCount> priorities{};
  const VkDeviceQueueCreateInfo family{TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = queueCount,
                                       .pQueuePriorities = priorities.data()};
  const VkDeviceCreateInfo info{TYPE(DEVICE_CREATE_INFO), .pNext = &later,
                                .queueCreateInfoCount = 1, .pQueueCreateInfos = &family,
                                .pEnabledFeatures = &features};
  REQUIRE(vkCreateDevice(physical, &info, nullptr, &device));
}

VulkanClient::VulkanClient() {
  createDevice();
  lasting = std::make_unique<Objects>(device);
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_ALL};
  setLayout = lasting->make(
      vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
      {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1, .pBindings = &binding});
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, sizeof(Step)};
  layout = lasting->make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                         {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                          .pSetLayouts = &setLayout, .pushConstantRangeCount = 1,
                          .pPushConstantRanges = &range});
  const VkSubpassDescription subpass{};
  renderPass =
      lasting->make(vkCreateRenderPass, vkDestroyRenderPass,
                    {TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1, .pSubpasses = &subpass});
  for (Word variant = 0; variant < variantCount; ++variant)
    for (const bool draws : {false, true})
      if (!draws || variant % 2 == 0)
        sharedPipelines.at(variant).at(draws) = createPipeline(*lasting, variant, draws);
}

Pipeline VulkanClient::createPipeline(Objects &objects, Word variant, bool draws) const {
  Objects modules(device);
  const VkSpecializationMapEntry entry{0, 0, sizeof variant};
  const VkSpecializationInfo constants{1, &entry, sizeof variant, &variant};
  const auto stageOf = [&](VkShaderStageFlagBits stage, const std::string &extension) {
    const std::string code = heddle::readFile(SHADER_FOLDER "/advance." + extension + ".spv");
    return VkPipelineShaderStageCreateInfo{
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage,
        .module = modules.make(vkCreateShaderModule, vkDestroyShaderModule,
                               {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = code.size(),
                                .pCode = reinterpret_cast<const Word *>(code.data())}),
        .pName = "main", .pSpecializationInfo = &constants};
  };

  VkPipeline handle = VK_NULL_HANDLE;
  if (!draws) {
    const VkComputePipelineCreateInfo info{TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                           .stage = stageOf(VK_SHADER_STAGE_COMPUTE_BIT, "comp"),
                                           .layout = layout};
    REQUIRE(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &handle));
    return {objects.own(handle, vkDestroyPipeline), draws};
  }
  const std::array stages{stageOf(VK_SHADER_STAGE_VERTEX_BIT, "vert"),
                          stageOf(VK_SHADER_STAGE_FRAGMENT_BIT, "frag")};
  const VkPipelineVertexInputStateCreateInfo input{TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, blockSize, mostRows, 0, 1};
  const VkPipelineViewportStateCreateInfo view{TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                               .viewportCount = 1, .pViewports = &viewport,
                                               .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo raster{
      TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
  const VkPipelineDynamicStateCreateInfo dynamic{
      TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = 1, .pDynamicStates = &scissor};
  const VkGraphicsPipelineCreateInfo info{TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                          .stageCount = stages.size(),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &view,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pDynamicState = &dynamic,
                                          .layout = layout,
                                          .renderPass = renderPass};
  REQUIRE(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &handle));
  return {objects.own(handle, vkDestroyPipeline), draws};
}

Storage VulkanClient::createStorage(Objects &objects, const Plan &plan) const {
  VkBuffer buffer = objects.make(vkCreateBuffer, vkDestroyBuffer,
                                 {TYPE(BUFFER_CREATE_INFO), .size = plan.bytes(),
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory = objects.make(
      vkAllocateMemory, vkFreeMemory,
      {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size, .memoryTypeIndex = memoryType});
  REQUIRE(vkBindBufferMemory(device, buffer, memory, 0));
  void *words = nullptr;
  REQUIRE(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &words));

  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  const VkDescriptorSetAllocateInfo info{
      TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
      .descriptorPool = objects.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                     {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                      .poolSizeCount = 1, .pPoolSizes = &size}),
      .descriptorSetCount = 1, .pSetLayouts = &setLayout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  REQUIRE(vkAllocateDescriptorSets(device, &info, &set));
  const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set, .descriptorCount = 1,
                                   .descriptorType = size.type, .pBufferInfo = &whole};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  return {set, static_cast<Word *>(words)};
}

VkCommandBuffer VulkanClient::record(Objects &objects, const Plan &plan, Pipeline pipeline,
                                     VkDescriptorSet set) const {
  const VkCommandBufferAllocateInfo info{
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
      .commandPool =
          objects.make(vkCreateCommandPool, vkDestroyCommandPool, {TYPE(COMMAND_POOL_CREATE_INFO)}),
      .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  REQUIRE(vkAllocateCommandBuffers(device, &info, &commands));
  const VkCommandBufferBeginInfo begin{TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  REQUIRE(vkBeginCommandBuffer(commands, &begin));
  const VkPipelineBindPoint point =
      pipeline.draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
  vkCmdBindPipeline(commands, point, pipeline.handle);
  vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &set, 0, nullptr);

  VkRenderPassBeginInfo pass{TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = renderPass,
                             .renderArea = {{}, {blockSize, plan.blocks}}};
  if (pipeline.draws) {
    pass.framebuffer = objects.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                    {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = renderPass,
                                     .width = blockSize, .height = plan.blocks, .layers = 1});
    vkCmdSetScissor(commands, 0, 1, &pass.renderArea);
  }
  for (const Step &step : plan.steps) {
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof step, &step);
    if (pipeline.draws) {
      vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
      vkCmdDraw(commands, 3, 1, 0, 0);
      vkCmdEndRenderPass(commands);
    } else {
      vkCmdDispatch(commands, plan.blocks, 1, 1);
    }
    const VkMemoryBarrier all{TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask =
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, nullptr, 0, nullptr);
  }
  REQUIRE(vkEndCommandBuffer(commands));
  return commands;
}

void VulkanClient::submit(Word queue, VkCommandBuffer commands, VkSemaphore timeline,
                          std::uint64_t lap, VkFence fence) {
  const std::uint64_t next = lap + 1;
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo values{
      TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), .waitSemaphoreValueCount = 1,
      .pWaitSemaphoreValues = &lap, .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &next};
  const VkSubmitInfo info{TYPE(SUBMIT_INFO),
                          .pNext = &values,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &timeline,
                          .pWaitDstStageMask = &stages,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &timeline};
  VkQueue handle = VK_NULL_HANDLE;
  const std::scoped_lock held(queueMutexes.at(queue));
  vkGetDeviceQueue(device, 0, queue, &handle);
  REQUIRE(vkQueueSubmit(handle, 1, &info, fence));
}

Client::Ending VulkanClient::start(const Plan &plan, Dice &dice) {
  auto objects = std::make_shared<Objects>(device);
  const bool draws = plan.variant % 2 == 0 && dice.oneIn(2);
  const Pipeline pipeline = dice.oneIn(8) ? createPipeline(*objects, plan.variant, draws)
                                          : sharedPipelines.at(plan.variant).at(draws);
  const Storage storage = createStorage(*objects, plan);
  plan.writeInput(storage.words);
  VkCommandBuffer commands = record(*objects, plan, pipeline, storage.set);

  const VkSemaphoreTypeCreateInfo type{TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore timeline = objects->make(vkCreateSemaphore, vkDestroySemaphore,
                                       {TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type});
  VkFence fence = dice.oneIn(2)
                      ? objects->make(vkCreateFence, vkDestroyFence, {TYPE(FENCE_CREATE_INFO)})
                      : VK_NULL_HANDLE;
  for (Word lap = 0; lap < plan.laps; ++lap)
    submit(dice.below(queueCount), commands, timeline, lap,
           lap + 1 == plan.laps ? fence : VK_NULL_HANDLE);

  return [=, this]() mutable {
    const std::uint64_t end = plan.laps;
    const VkSemaphoreWaitInfo wait{TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                   .pSemaphores = &timeline, .pValues = &end};
    REQUIRE(fence != VK_NULL_HANDLE ? vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX)
                                    : vkWaitSemaphores(device, &wait, UINT64_MAX));
    plan.check(storage.words, draws ? "Vulkan's draws" : "Vulkan's dispatches");
    objects = nullptr;
  };
}

} // namespace

std::unique_ptr<Client> openVulkan() { return std::make_unique<VulkanClient>(); }

} // namespace soak

// The platform, its device, contexts, and what all objects have in common.

#include "Commands.h"

#include <CL/cl_icd.h>

using namespace harness;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

TEST(Platform, IsHeddleAlone) {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count));
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(askText(clGetPlatformInfo, platform(), CL_PLATFORM_NAME), "Heddle");
  EXPECT_THAT(askText(clGetPlatformInfo, platform(), CL_PLATFORM_VERSION),
              StartsWith("OpenCL 3.0 "));
  EXPECT_THAT(askText(clGetDeviceInfo, device(), CL_DEVICE_NAME), StartsWith("Heddle"));
}

TEST(Platform, HasAFunctionInEverySlotOfItsTable) {
  const void *table = *reinterpret_cast<const void *const *>(platform());
  const std::span slots(static_cast<void *const *>(table), sizeof(cl_icd_dispatch) / sizeof table);
  EXPECT_THAT(slots, testing::Each(testing::NotNull()));

  cl_int error = CL_SUCCESS;
  EXPECT_EQ(clCreateFromGLBuffer(context(), 0, 1, &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
  EXPECT_NE(clGetExtensionFunctionAddressForPlatform(platform(), "clCreateProgramWithILKHR"),
            nullptr);
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(platform(), "clNothing"), nullptr);
}

TEST(Device, IsAGpuAndACpuUnderHeddleRun) {
  const auto find = [](cl_device_type type) {
    cl_device_id found = nullptr;
    return clGetDeviceIDs(platform(), type, 1, &found, nullptr);
  };
  EXPECT_EQ(ask<cl_device_type>(clGetDeviceInfo, device(), CL_DEVICE_TYPE),
            cl_device_type{CL_DEVICE_TYPE_GPU});
  EXPECT_EQ(find(CL_DEVICE_TYPE_GPU), CL_SUCCESS);
  EXPECT_EQ(find(CL_DEVICE_TYPE_CPU), CL_SUCCESS);
  EXPECT_EQ(find(CL_DEVICE_TYPE_ACCELERATOR), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(find(0), CL_INVALID_DEVICE_TYPE);

  cl_device_id cpu = nullptr;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
  EXPECT_EQ(ask<cl_device_type>(clGetDeviceInfo, cpu, CL_DEVICE_TYPE),
            cl_device_type{CL_DEVICE_TYPE_CPU});
  EXPECT_THAT(askText(clGetDeviceInfo, cpu, CL_DEVICE_EXTENSIONS), HasSubstr("cl_intel_subgroups"));
  EXPECT_THAT(askText(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS),
              testing::Not(HasSubstr("cl_intel_subgroups")));
  EXPECT_EQ(errorOf(clCreateCommandQueue, context(), cpu, 0), CL_INVALID_DEVICE);
  const std::array list{device(), cpu, cpu};
  const Context both = create(clCreateContext, nullptr, 3, list.data(), nullptr, nullptr);
  EXPECT_THAT(askList<cl_device_id>(clGetContextInfo, both.get(), CL_CONTEXT_DEVICES),
              ElementsAre(device(), cpu));
  const Queue own = create(clCreateCommandQueue, both.get(), cpu, 0);
  EXPECT_EQ(ask<cl_device_id>(clGetCommandQueueInfo, own.get(), CL_QUEUE_DEVICE), cpu);
}

TEST(Device, AnswersEveryQueryOfTheCore) {
  // The numbers that the specification has left out.
  const std::vector<cl_uint> gaps{0x105f, 0x106a, 0x106b, 0x106c, 0x106d, 0x106e};
  for (cl_uint query = CL_DEVICE_TYPE; query <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
       ++query)
    if (std::ranges::count(gaps, query) == 0)
      EXPECT_EQ(clGetDeviceInfo(device(), query, 0, nullptr, nullptr), CL_SUCCESS) << query;

  char small = 0;
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_TYPE, 1, &small, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device(), 0x7777, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST(Context, ChecksAndKeepsItsProperties) {
  const auto ours = reinterpret_cast<cl_context_properties>(platform());
  const auto errorWith = [](std::vector<cl_context_properties> list) {
    list.push_back(0);
    return errorOf(clCreateContextFromType, list.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  };
  EXPECT_EQ(errorWith({CL_CONTEXT_PLATFORM, ours, 0x7777, 1}), CL_INVALID_PROPERTY);
  EXPECT_EQ(errorWith({CL_CONTEXT_PLATFORM, ours, CL_CONTEXT_PLATFORM, ours}), CL_INVALID_PROPERTY);

  const std::vector<cl_context_properties> list{CL_CONTEXT_PLATFORM, ours, 0};
  const Context own =
      create(clCreateContextFromType, list.data(), CL_DEVICE_TYPE_GPU, nullptr, nullptr);
  EXPECT_EQ(askList<cl_context_properties>(clGetContextInfo, own.get(), CL_CONTEXT_PROPERTIES),
            list);
  EXPECT_THAT(askList<cl_device_id>(clGetContextInfo, own.get(), CL_CONTEXT_DEVICES),
              ElementsAre(device()));
}

TEST(Context, EndsWithItsLastObjectAndCallsBackInReverse) {
  static std::vector<int> calls;
  cl_device_id only = device();
  Memory buffer;
  {
    const Context own = create(clCreateContext, nullptr, 1, &only, nullptr, nullptr);
    check(clSetContextDestructorCallback(own, [](auto...) { calls.push_back(1); }, nullptr));
    check(clSetContextDestructorCallback(own, [](auto...) { calls.push_back(2); }, nullptr));
    buffer = create(clCreateBuffer, own.get(), 0, 4, nullptr);
  }
  EXPECT_THAT(calls, ElementsAre());
  buffer = {};
  EXPECT_THAT(calls, ElementsAre(2, 1));
}

TEST(Context, OutlivesItsCommands) {
  static std::atomic<bool> mayEnd = false;
  Mailbox<bool> ended;
  {
    cl_device_id only = device();
    const Context own = create(clCreateContext, nullptr, 1, &only, nullptr, nullptr);
    const auto tell = [](cl_context, void *box) { Mailbox<bool>::put(box, mayEnd); };
    check(clSetContextDestructorCallback(own, tell, &ended));
    const Queue queue = create(clCreateCommandQueue, own.get(), only, 0);
    const auto linger = [](void *) { mayEnd.wait(false); };
    check(
        clEnqueueNativeKernel(queue, linger, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr));
  }
  mayEnd = true;
  mayEnd.notify_all();
  EXPECT_TRUE(ended.take());
}

TEST(Fork, FailsTheChildsCalls) {
  check(clFinish(queue()));
  EXPECT_EXIT(_exit(-clFinish(queue())), testing::ExitedWithCode(-CL_OUT_OF_RESOURCES), "");
}

TEST(Handle, IsRefusedWhenItIsReleasedOrOfAnotherKind) {
  cl_mem buffer = create(clCreateBuffer, context(), 0, 4, nullptr);
  check(clRetainMemObject(buffer));
  EXPECT_EQ(ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 2U);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(buffer)), CL_INVALID_COMMAND_QUEUE);
  check(clReleaseMemObject(buffer));
  check(clReleaseMemObject(buffer));
  EXPECT_EQ(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  cl_int word = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
  EXPECT_THAT(takeSentence(), HasSubstr("is not a buffer"));
}

} // namespace

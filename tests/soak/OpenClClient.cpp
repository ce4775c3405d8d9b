// OpenCL's episodes: in shared and new contexts, on queues in and out of order, behind user events,
// and from programs that come and go. Objects are released while their commands are queued.

#include "Episode.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>
#include <future>

namespace soak {
namespace {

constexpr const char *source = R"(
kernel void advance(global uint *data, uint turns, uint addend) {
  local uint tile[64];
  uint word = data[get_global_id(0)];
  for (uint turn = 0; turn < turns; ++turn)
    word = word * (2 * VARIANT + 3) + addend;
  if (VARIANT % 2 == 1) {
    tile[get_local_id(0)] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    word = tile[63 - get_local_id(0)];
  }
  data[get_global_id(0)] = word;
})";

/// For the calls whose last argument takes their status.
#define CREATE(call, ...)                                                                          \
  [&] {                                                                                            \
    cl_int status = CL_SUCCESS;                                                                    \
    auto *const made = call(__VA_ARGS__, &status);                                                 \
    requireZero(status, #call);                                                                    \
    return made;                                                                                   \
  }()

/// Puts `enqueue`'s command after `last`, whose place it takes.
void chain(cl_event &last, const auto &enqueue) {
  cl_event next = nullptr;
  REQUIRE(enqueue(&last, &next));
  REQUIRE(clReleaseEvent(last));
  last = next;
}

void enqueueLaps(const Plan &plan, cl_command_queue queue, cl_program program, cl_mem buffer,
                 cl_event &last) {
  cl_kernel kernel = CREATE(clCreateKernel, program, "advance");
  REQUIRE(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  const std::size_t global = plan.words();
  const std::size_t local = blockSize;
  for (Word lap = 0; lap < plan.laps; ++lap)
    for (const Step &step : plan.steps) {
      REQUIRE(clSetKernelArg(kernel, 1, sizeof step.turns, &step.turns));
      REQUIRE(clSetKernelArg(kernel, 2, sizeof step.addend, &step.addend));
      chain(last, [&](const cl_event *after, cl_event *own) {
        return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 1, after, own);
      });
    }
  REQUIRE(clReleaseKernel(kernel));
}

std::shared_future<void> callbackOf(cl_event event) {
  auto *promise = new std::promise<void>;
  std::shared_future<void> future = promise->get_future();
  const auto keep = [](cl_event, cl_int status, void *given) {
    REQUIRE(status);
    const std::unique_ptr<std::promise<void>> own(static_cast<std::promise<void> *>(given));
    own->set_value();
  };
  REQUIRE(clSetEventCallback(event, CL_COMPLETE, keep, promise));
  return future;
}

class OpenClClient final : public Client {
public:
  OpenClClient() {
    cl_platform_id platform = nullptr;
    REQUIRE(clGetPlatformIDs(1, &platform, nullptr));
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    sharedContext = createContext();
    sharedQueue = createQueue(sharedContext, 0);
    for (Word variant = 0; variant < variantCount; ++variant)
      sharedPrograms.at(variant) = build(sharedContext, variant);
  }
  ~OpenClClient() override {
    for (cl_program program : sharedPrograms)
      REQUIRE(clReleaseProgram(program));
    REQUIRE(clReleaseCommandQueue(sharedQueue));
    REQUIRE(clReleaseContext(sharedContext));
  }

  Ending start(const Plan &plan, Dice &dice) override;

private:
  [[nodiscard]] cl_context createContext() const {
    return CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  }

  [[nodiscard]] cl_command_queue createQueue(cl_context context, cl_queue_properties flags) const {
    const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, flags, 0};
    return CREATE(clCreateCommandQueueWithProperties, context, device, properties.data());
  }

  [[nodiscard]] cl_program build(cl_context context, Word variant) const {
    const char *text = source;
    cl_program program = CREATE(clCreateProgramWithSource, context, 1, &text, nullptr);
    const std::string options = "-DVARIANT=" + std::to_string(variant);
    REQUIRE(clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr));
    return program;
  }

  cl_device_id device = nullptr;
  cl_context sharedContext = nullptr;
  cl_command_queue sharedQueue = nullptr;
  std::array<cl_program, variantCount> sharedPrograms{};
};

Client::Ending OpenClClient::start(const Plan &plan, Dice &dice) {
  const bool ownsContext = dice.oneIn(16);
  const bool ownsProgram = ownsContext || dice.oneIn(16);
  const bool ownsQueue = ownsContext || !dice.oneIn(3);
  const cl_queue_properties flags = (dice.oneIn(2) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
                                    (dice.oneIn(2) ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl_context context = ownsContext ? createContext() : sharedContext;
  cl_program program = ownsProgram ? build(context, plan.variant) : sharedPrograms.at(plan.variant);
  cl_command_queue queue = ownsQueue ? createQueue(context, flags) : sharedQueue;

  const auto host = std::make_shared<std::vector<Word>>(plan.words());
  plan.writeInput(host->data());
  cl_mem buffer = CREATE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, plan.bytes(), host->data());
  cl_event gate = CREATE(clCreateUserEvent, context);
  const bool opensLate = dice.oneIn(2);
  if (!opensLate)
    REQUIRE(clSetUserEventStatus(gate, CL_COMPLETE));
  cl_event last = gate;
  REQUIRE(clRetainEvent(last));
  enqueueLaps(plan, queue, program, buffer, last);
  chain(last, [&](const cl_event *after, cl_event *own) {
    return clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, plan.bytes(), host->data(), 1, after,
                               own);
  });
  const std::shared_future<void> callback =
      dice.oneIn(2) ? callbackOf(last) : std::shared_future<void>();
  if (opensLate)
    REQUIRE(clSetUserEventStatus(gate, CL_COMPLETE));
  REQUIRE(clFlush(queue));

  REQUIRE(clReleaseEvent(gate));
  REQUIRE(clReleaseMemObject(buffer));
  if (ownsQueue)
    REQUIRE(clReleaseCommandQueue(queue));
  if (ownsProgram)
    REQUIRE(clReleaseProgram(program));
  if (ownsContext)
    REQUIRE(clReleaseContext(context));

  return [=] {
    if (callback.valid())
      callback.wait();
    else
      REQUIRE(clWaitForEvents(1, &last));
    plan.check(host->data(), "OpenCL");
    REQUIRE(clReleaseEvent(last));
  };
}

} // namespace

std::unique_ptr<Client> openOpenCl() { return std::make_unique<OpenClClient>(); }

} // namespace soak

// CUDA's episodes: on new and shared streams, relayed between streams and devices by events, as
// graphs, and from modules that come and go.

#include "Kernels.h"

#include <cuda.h>
#include <nvrtc.h>

#include <array>

namespace soak {
namespace {

constexpr const char *moduleSource = R"(
extern "C" __global__ void advance(unsigned *data, unsigned turns, unsigned addend, unsigned variant) {
  __shared__ unsigned tile[64];
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned word = data[index];
  for (unsigned turn = 0; turn < turns; ++turn)
    word = word * (2 * variant + 3) + addend;
  tile[threadIdx.x] = word;
  __syncthreads();
  data[index] = tile[variant % 2 == 1 ? 63 - threadIdx.x : threadIdx.x];
})";

std::string compileToPtx() {
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, moduleSource, "advance.cu", 0, nullptr, nullptr));
  REQUIRE(nvrtcCompileProgram(program, 0, nullptr));
  std::size_t bytes = 0;
  REQUIRE(nvrtcGetPTXSize(program, &bytes));
  std::string ptx(bytes, '\0');
  REQUIRE(nvrtcGetPTX(program, ptx.data()));
  REQUIRE(nvrtcDestroyProgram(&program));
  return ptx;
}

cudaStream_t createStream() {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

/// The event goes while it is awaited, as CUDA allows.
void order(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = nullptr;
  REQUIRE(cudaEventCreate(&event));
  REQUIRE(cudaEventRecord(event, earlier));
  REQUIRE(cudaStreamWaitEvent(later, event));
  REQUIRE(cudaEventDestroy(event));
}

/// The ways to queue a plan's launches, so that they have ended when `stream` has.
struct Launcher {
  void lap(Word *words, cudaStream_t where) const {
    for (const Step &step : plan.steps)
      launchAdvance(plan, step, words, where);
    REQUIRE(cudaGetLastError());
  }

  void directly() const {
    for (Word done = 0; done < plan.laps; ++done)
      lap(data, stream);
  }

  /// Each lap runs on a copy, in a stream of its own on `other`.
  void byRelay(int other) const {
    for (Word done = 0; done < plan.laps; ++done) {
      REQUIRE(cudaSetDevice(other));
      cudaStream_t leg = createStream();
      Word *copy = nullptr;
      REQUIRE(cudaMallocAsync(&copy, plan.bytes(), leg));
      REQUIRE(cudaSetDevice(device));
      order(stream, leg);
      REQUIRE(cudaSetDevice(other));
      REQUIRE(cudaMemcpyAsync(copy, data, plan.bytes(), cudaMemcpyDefault, leg));
      lap(copy, leg);
      REQUIRE(cudaMemcpyAsync(data, copy, plan.bytes(), cudaMemcpyDefault, leg));
      REQUIRE(cudaFreeAsync(copy, leg));
      order(leg, stream);
      REQUIRE(cudaStreamDestroy(leg));
    }
    REQUIRE(cudaSetDevice(device));
  }

  void asGraph() const {
    cudaStream_t recorder = createStream();
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamBeginCapture(recorder, cudaStreamCaptureModeThreadLocal));
    lap(data, recorder);
    REQUIRE(cudaStreamEndCapture(recorder, &graph));
    REQUIRE(cudaStreamDestroy(recorder));
    cudaGraphExec_t executable = nullptr;
    REQUIRE(cudaGraphInstantiate(&executable, graph, 0));
    REQUIRE(cudaGraphDestroy(graph));
    for (Word done = 0; done < plan.laps; ++done)
      REQUIRE(cudaGraphLaunch(executable, stream));
    REQUIRE(cudaGraphExecDestroy(executable));
  }

  [[nodiscard]] CUmodule fromModule(const std::string &ptx) const {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    REQUIRE(cuModuleLoadData(&module, ptx.c_str()));
    REQUIRE(cuModuleGetFunction(&kernel, module, "advance"));
    for (Word done = 0; done < plan.laps; ++done)
      for (Step step : plan.steps) {
        Word *words = data;
        Word variant = plan.variant;
        std::array<void *, 4> arguments{&words, &step.turns, &step.addend, &variant};
        REQUIRE(cuLaunchKernel(kernel, plan.blocks, 1, 1, blockSize, 1, 1, 0, stream,
                               arguments.data(), nullptr));
      }
    return module;
  }

  const Plan &plan;
  int device;
  Word *data;
  cudaStream_t stream;
};

class CudaClient final : public Client {
public:
  CudaClient() {
    int count = 0;
    REQUIRE(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; ++device) {
      REQUIRE(cudaSetDevice(device));
      sharedStreams.push_back(createStream());
    }
  }
  ~CudaClient() override {
    for (cudaStream_t stream : sharedStreams)
      REQUIRE(cudaStreamDestroy(stream));
  }

  Ending start(const Plan &plan, Dice &dice) override;

private:
  const std::string ptx = compileToPtx();
  std::vector<cudaStream_t> sharedStreams; ///< One for each device.
};

Client::Ending CudaClient::start(const Plan &plan, Dice &dice) {
  const int device = dice.below(sharedStreams.size());
  REQUIRE(cudaSetDevice(device));
  const bool ownsStream = dice.oneIn(2);
  const std::array lasting{sharedStreams[device], cudaStreamPerThread, cudaStreamLegacy};
  cudaStream_t stream = ownsStream ? createStream() : lasting.at(dice.below(lasting.size()));

  Word *host = nullptr;
  Word *data = nullptr;
  const bool isPooled = dice.oneIn(2);
  REQUIRE(cudaMallocHost(&host, plan.bytes()));
  REQUIRE(isPooled        ? cudaMallocAsync(&data, plan.bytes(), stream)
          : dice.oneIn(4) ? cudaMallocManaged(&data, plan.bytes())
                          : cudaMalloc(&data, plan.bytes()));
  plan.writeInput(host);
  REQUIRE(cudaMemcpyAsync(data, host, plan.bytes(), cudaMemcpyDefault, stream));

  const Launcher launcher{plan, device, data, stream};
  CUmodule module = nullptr;
  if (dice.oneIn(8))
    module = launcher.fromModule(ptx);
  else if (dice.oneIn(3))
    launcher.asGraph();
  else if (dice.oneIn(2) && stream != cudaStreamPerThread && stream != cudaStreamLegacy)
    launcher.byRelay(dice.below(sharedStreams.size()));
  else
    launcher.directly();

  REQUIRE(cudaMemcpyAsync(host, data, plan.bytes(), cudaMemcpyDefault, stream));
  if (isPooled)
    REQUIRE(cudaFreeAsync(data, stream));
  // It is no atomic: the event has to order it.
  const auto wasCalled = std::make_shared<bool>(dice.oneIn(2));
  if (!*wasCalled)
    REQUIRE(cudaLaunchHostFunc(
        stream, [](void *flag) { *static_cast<bool *>(flag) = true; }, wasCalled.get()));
  cudaEvent_t end = nullptr;
  REQUIRE(cudaEventCreateWithFlags(&end, cudaEventDisableTiming));
  REQUIRE(cudaEventRecord(end, stream));

  return [=] {
    REQUIRE(cudaSetDevice(device));
    REQUIRE(cudaEventSynchronize(end));
    plan.check(host, "CUDA");
    if (!*wasCalled)
      fail("an event was reached before the host function in front of it had run");
    REQUIRE(cudaEventDestroy(end));
    REQUIRE(cudaFreeHost(host));
    if (!isPooled)
      REQUIRE(cudaFree(data));
    if (ownsStream)
      REQUIRE(cudaStreamDestroy(stream));
    if (module != nullptr)
      REQUIRE(cuModuleUnload(module));
  };
}

} // namespace

std::unique_ptr<Client> openCuda() { return std::make_unique<CudaClient>(); }

} // namespace soak

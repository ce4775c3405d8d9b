// A fault is one device's, and CUDA_VISIBLE_DEVICES chooses among them.

#include "device/child.h"
#include "peers.h"

namespace {

/// The PCI buses of the devices that a process sees, and the UUID of the last.
std::string visibleWith(const std::string &list) {
  return outputOfChild([&] {
    setenv("CUDA_VISIBLE_DEVICES", list.c_str(), 1);
    int count = 0;
    cudaGetDeviceCount(&count);
    cudaDeviceProp properties{};
    for (int device = 0; device < count; ++device) {
      CHECK_EQ(homeOf(numberOn(device)), device);
      CHECK_CUDA(cudaGetDeviceProperties(&properties, device));
      std::printf("%d ", properties.pciBusID);
    }
    std::printf("GPU-");
    for (int index = 0; index < 16; ++index)
      std::printf(index >= 4 && index <= 10 && index % 2 == 0 ? "-%02x" : "%02x",
                  static_cast<unsigned char>(properties.uuid.bytes[index]));
  });
}

void theListChoosesAndOrders() {
  const auto buses = [](const std::string &list) {
    const std::string text = visibleWith(list);
    return text.substr(0, text.find('G'));
  };
  CHECK_EQ(buses("2,0"), "3 1 ");
  CHECK_EQ(buses("1,7,0"), "2 ");
  CHECK_EQ(buses(""), "");
  CHECK_EQ(buses(visibleWith("2").substr(2) + ",1"), "3 2 ");
  CHECK_EQ(buses(visibleWith("2").substr(2, 12) + ",1"), "3 2 ");
  CHECK_EQ(buses("GPU-"), "");
}

void aFaultStopsOneDevice() {
  int *const near = numberOn(0, 1);
  int *block = nullptr, *pinned = nullptr;
  CHECK_CUDA(cudaMallocAsync(&block, sizeof *block, nullptr));
  use(1);
  CHECK_CUDA(cudaMallocHost(&pinned, sizeof *pinned));
  const cudaStream_t stream = makeStream();
  const cudaEvent_t after = [&] {
    const Gate gate(stream);
    append<<<1, 1, 0, stream>>>(nullptr, 1);
    CHECK_CUDA(cudaFreeAsync(block, stream));
    return mark(stream);
  }();
  use(0);
  CHECK_CUDA(cudaStreamWaitEvent(nullptr, after));
  append<<<1, 1>>>(near, 2);
  CHECK_FAILS(cudaErrorIllegalAddress, cudaStreamSynchronize(stream));
  CHECK_KERNELS();
  CHECK_EQ(valueOf(near), 12);
  CHECK_CUDA(cudaMallocAsync(&block, sizeof *block, nullptr));
  CHECK_CUDA(cudaFreeHost(pinned));

  use(1);
  CHECK_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  CHECK_CUDA(cudaDeviceReset());
  CHECK_EQ(valueOf(numberOn(1, 4)), 4);
  CHECK_EQ(valueOf(near), 12);
}

void aGraphStopsAtAnotherDevicesFault() {
  use(1);
  const cudaStream_t there = makeStream(cudaStreamNonBlocking);
  use(0);
  const cudaStream_t here = makeStream(cudaStreamNonBlocking);
  static std::atomic<bool> hasGoneOn;
  const cudaGraphExec_t graph = graphOf(here, [&] {
    CHECK_CUDA(cudaStreamWaitEvent(there, mark(here)));
    use(1);
    append<<<1, 1, 0, there>>>(nullptr, 1);
    CHECK_CUDA(cudaStreamWaitEvent(here, mark(there)));
    use(0);
    CHECK_CUDA(cudaLaunchHostFunc(here, [](void *) { hasGoneOn = true; }, nullptr));
  });
  {
    const Gate gate(here);
    CHECK_CUDA(cudaGraphLaunch(graph, here));
  }
  CHECK_EQ(cudaStreamSynchronize(here), cudaErrorIllegalAddress);
  CHECK(!hasGoneOn);
}

void aForkedChildHasNoDevice() {
  outputOfChild([] { CHECK_EQ(cudaSetDevice(2), cudaErrorInitializationError); });
}

} // namespace

int main() {
  theListChoosesAndOrders();
  aFaultStopsOneDevice();
  aGraphStopsAtAnotherDevicesFault();
  aForkedChildHasNoDevice();
}

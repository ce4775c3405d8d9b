// Devices run apart, and what orders their work: events, copies, frees, flags and graphs.

#include "peers.h"

namespace {

__global__ void takeTurns(volatile int *turn, int own, int rounds) {
  for (int next = own; next < 2 * rounds; next += 2) {
    while (*turn != next) {
    }
    __threadfence_system();
    *turn = next + 1;
  }
}

void aDeviceWaitsOnlyForItself() {
  int *const near = numberOn(0);
  use(1);
  Gate gate(nullptr);
  const cudaEvent_t held = mark(nullptr);
  use(0);
  append<<<1, 1>>>(near, 1);
  CHECK_KERNELS();
  CHECK_CUDA(cudaFree(near));
  CHECK(isHeld(held));
}

void streamsWaitForOtherDevicesEvents() {
  int *const from = numberOn(1, 1);
  const cudaStream_t producer = makeStream(cudaStreamNonBlocking);
  Gate gate(producer);
  append<<<1, 1, 0, producer>>>(from, 2);
  const cudaEvent_t made = mark(producer);

  int *const to = numberOn(2);
  const cudaStream_t consumer = makeStream(cudaStreamNonBlocking);
  CHECK_CUDA(cudaStreamWaitEvent(consumer, made));
  CHECK_CUDA(cudaMemcpyPeerAsync(to, 2, from, 1, sizeof *to, consumer));
  append<<<1, 1, 0, consumer>>>(to, 3);
  const cudaEvent_t used = mark(consumer);
  CHECK(isHeld(used));
  gate.open();
  CHECK_CUDA(cudaDeviceSynchronize());
  CHECK_EQ(valueOf(to), 123);

  float time = 0;
  CHECK_FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, made, used));
  CHECK_FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(made, consumer));
  CHECK_REFUSED(cudaErrorInvalidResourceHandle, append<<<1, 1, 0, producer>>>(to, 4));
}

void aPeerCopyFollowsBothDevices() {
  int *const to = numberOn(2);
  int *const from = numberOn(1, 5);
  const cudaStream_t stream = makeStream(cudaStreamNonBlocking);
  Gate gate(stream);
  append<<<1, 1, 0, stream>>>(from, 6);
  std::thread opener = openLater(gate);
  use(0);
  CHECK_CUDA(cudaMemcpyPeer(to, 2, from, 1, sizeof *to));
  use(2);
  append<<<1, 1>>>(to, 7);
  CHECK_EQ(valueOf(to), 567);
  opener.join();
}

void legacyStreamsTakeTurnsOverACopy() {
  int *const to = numberOn(2);
  int *const from = numberOn(1, 5);
  Gate gate(nullptr);
  append<<<1, 1>>>(from, 6);
  use(0);
  CHECK_CUDA(cudaMemcpyPeerAsync(to, 2, from, 1, sizeof *to));
  use(2);
  append<<<1, 1>>>(to, 7);
  CHECK(isHeld(mark(nullptr)));
  gate.open();
  CHECK_EQ(valueOf(to), 567);
}

void aFreeWaitsForCopiesElsewhere() {
  int *const from = numberOn(1, 9);
  int *const to = numberOn(0);
  const cudaStream_t stream = makeStream(cudaStreamNonBlocking);
  Gate gate(stream);
  CHECK_CUDA(cudaMemcpyPeerAsync(to, 0, from, 1, sizeof *to, stream));
  std::thread opener = openLater(gate);
  use(1);
  CHECK_CUDA(cudaFree(from));
  CHECK_CUDA(cudaStreamQuery(stream));
  CHECK_EQ(valueOf(to), 9);
  opener.join();
}

void aFreeWaitsForAGraphsCopies() {
  int *const from = numberOn(1, 9);
  int *const to = numberOn(0);
  const cudaStream_t stream = makeStream(cudaStreamNonBlocking);
  const cudaGraphExec_t graph = graphOf(stream, [&] {
    CHECK_CUDA(cudaMemcpyAsync(to, from, sizeof *to, cudaMemcpyDefault, stream));
  });
  Gate gate(stream);
  CHECK_CUDA(cudaGraphLaunch(graph, stream));
  std::thread opener = openLater(gate);
  CHECK_CUDA(cudaFree(from));
  CHECK_CUDA(cudaStreamQuery(stream));
  opener.join();
}

void aResetWaitsForUsersOfItsPinnedMemory() {
  use(2);
  int *pinned = nullptr;
  CHECK_CUDA(cudaMallocHost(&pinned, 8 << 20));
  use(1);
  Gate gate(nullptr);
  append<<<1, 1>>>(pinned, 1);
  const cudaEvent_t used = mark(nullptr);
  std::thread opener = openLater(gate);
  use(2);
  CHECK_CUDA(cudaDeviceReset());
  CHECK_CUDA(cudaEventQuery(used));
  opener.join();
}

void aPlainCopyPassesOtherStreams() {
  int *const from = numberOn(0, 4);
  int *const to = numberOn(1);
  const Gate gate(makeStream(cudaStreamNonBlocking));
  CHECK_CUDA(cudaMemcpy(to, from, sizeof *to, cudaMemcpyDefault));
  CHECK_EQ(valueOf(to), 4);
}

void manyStreamsWaitForOneWord() {
  const auto word = reinterpret_cast<CUdeviceptr>(numberOn(0));
  for (int count = 0; count < 70; ++count)
    CHECK_CU(cuStreamWaitValue32(makeStream(cudaStreamNonBlocking), word, 1, 0));
  const auto release = [](void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };
  std::atomic<bool> wasCalled{false};
  CHECK_CUDA(cudaLaunchHostFunc(nullptr, release, &wasCalled));
  CHECK_CU(cuStreamWriteValue32(nullptr, word, 1, 0));
  CHECK_KERNELS();
  CHECK(wasCalled);
}

void kernelsOfTwoDevicesWaitForEachOther() {
  constexpr int rounds = 20;
  int *const turn = numberOn(0);
  takeTurns<<<1, 1>>>(turn, 0, rounds);
  use(1);
  CHECK_CUDA(cudaDeviceEnablePeerAccess(0, 0));
  takeTurns<<<1, 1>>>(turn, 1, rounds);
  CHECK_KERNELS();
  CHECK_EQ(valueOf(turn), 2 * rounds);
  CHECK_CUDA(cudaDeviceDisablePeerAccess(0));
}

void aGraphSpansDevices() {
  int *const far = numberOn(1);
  const cudaStream_t there = makeStream(cudaStreamNonBlocking);
  int *const near = numberOn(0, 1);
  const cudaStream_t here = makeStream(cudaStreamNonBlocking);

  const cudaGraphExec_t executable = graphOf(here, [&] {
    append<<<1, 1, 0, here>>>(near, 2);
    CHECK_CUDA(cudaStreamWaitEvent(there, mark(here)));
    use(1);
    int *scratch = nullptr;
    CHECK_CUDA(cudaMallocAsync(&scratch, sizeof *scratch, there));
    CHECK_CUDA(cudaMemcpyAsync(scratch, near, sizeof *near, cudaMemcpyDefault, there));
    append<<<1, 1, 0, there>>>(scratch, 3);
    CHECK_CUDA(cudaMemcpyAsync(far, scratch, sizeof *far, cudaMemcpyDefault, there));
    CHECK_CUDA(cudaFreeAsync(scratch, there));
    CHECK_CUDA(cudaStreamWaitEvent(here, mark(there)));
    use(0);
  });

  CHECK_CUDA(cudaGraphLaunch(executable, here));
  CHECK_CUDA(cudaStreamSynchronize(here));
  CHECK_EQ(valueOf(far), 123);
  CHECK_CUDA(cudaGraphLaunch(executable, there));
  CHECK_CUDA(cudaStreamSynchronize(there));
  CHECK_EQ(valueOf(far), 1223);
  for (int device : {0, 1}) {
    uint64_t bytes = 0;
    CHECK_CUDA(cudaDeviceGetGraphMemAttribute(device, cudaGraphMemAttrUsedMemHigh, &bytes));
    CHECK_EQ(bytes != 0, device == 1);
  }
}

void aThreadForEachDevice() {
  std::vector<std::thread> threads;
  for (int device = 0; device < devices; ++device)
    threads.emplace_back([device] {
      for (int round = 0; round < 50; ++round) {
        int *const number = numberOn(device, round);
        append<<<1, 1>>>(number, device);
        CHECK_EQ(valueOf(number), round * 10 + device);
        CHECK_CUDA(cudaFree(number));
      }
    });
  for (std::thread &thread : threads)
    thread.join();
}

} // namespace

int main() {
  aDeviceWaitsOnlyForItself();
  streamsWaitForOtherDevicesEvents();
  aPeerCopyFollowsBothDevices();
  legacyStreamsTakeTurnsOverACopy();
  aFreeWaitsForCopiesElsewhere();
  aFreeWaitsForAGraphsCopies();
  aResetWaitsForUsersOfItsPinnedMemory();
  aPlainCopyPassesOtherStreams();
  manyStreamsWaitForOneWord();
  kernelsOfTwoDevicesWaitForEachOther();
  aGraphSpansDevices();
  aThreadForEachDevice();
}

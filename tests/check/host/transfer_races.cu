// Copies and fills in different streams, and each thing that orders them.
// compile: -lcuda

#include "case.h"

#include <atomic>
#include <cuda.h>
#include <initializer_list>
#include <unistd.h>

char *data, *other;
cudaStream_t one, two;
cudaEvent_t event;

void hasNoOrder() {
  cudaMemsetAsync(data, 1, 100, one); // at: fill
  cudaEventRecord(event, one);
  usleep(10000); // That it has ended by now changes nothing.
  MENDED_BY(cudaStreamWaitEvent(two, event));
  cudaMemcpyAsync(other, data + 99, 8, cudaMemcpyDefault, two); // expect: race with=fill offset=99
}

void interleavesRows() {
  cudaMemset2DAsync(data, 16, 1, 8, 10, one);
  cudaMemset2DAsync(data + 8, 16, 2, 8, 9, two);
  cudaMemsetAsync(data + FAULTY(151, 152), 3, 1, two); // expect: race offset=151
}

void onlyReads() {
  cudaMemcpyAsync(other, data, 100, cudaMemcpyDefault, one);
  cudaMemcpyAsync(other + 100, data, 100, cudaMemcpyDefault, two);
}

void countsOnTheLegacyStream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, FAULTY(cudaStreamNonBlocking, cudaStreamDefault));
  cudaMemset(data, 0, 8);
  cudaMemsetAsync(data, 1, 8, stream); // expect: race
  cudaStreamDestroy(stream);
}

void destroysStreams() {
  for (int index = 0; index < 4; ++index) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemsetAsync(data + index, 1, 1, stream); // at: destroyed
    usleep(1000);
    cudaStreamDestroy(stream);
  }
  cudaMemsetAsync(data, 2, 4, FAULTY(two, nullptr)); // expect: race with=destroyed count=4
}

void asks() {
  cudaMemsetAsync(data, 1, 8, one);
  cudaEventRecord(event, one);
  cudaMemsetAsync(data + 8, 1, 8, one); // at: afterEvent
  while (cudaEventQuery(event) == cudaErrorNotReady) {
  }
  cudaMemsetAsync(data, 2, FAULTY(16, 8), two); // expect: race with=afterEvent
  while (cudaStreamQuery(one) == cudaErrorNotReady) {
  }
  cudaMemsetAsync(data, 3, 16, two);
}

void hearsFromAHostFunction() {
  static std::atomic<bool> isDone;
  cudaMemsetAsync(data, 1, 8, one);
  cudaLaunchHostFunc(one, [](void *) { isDone = true; }, nullptr);
  while (!isDone) {
  }
  cudaMemsetAsync(data, 2, 8, two);
}

void waitsForAWord() {
  const auto word = reinterpret_cast<CUdeviceptr>(other);
  cudaMemset(other, 0, 4);
  cudaDeviceSynchronize();
  cuStreamWaitValue32(two, word, 1, CU_STREAM_WAIT_VALUE_EQ);
  cudaMemsetAsync(data, 2, 8, two);
  cudaMemsetAsync(data, 1, 8, one);
  cuStreamWriteValue32(one, word, 1, 0);
}

void branchesInAGraph() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t first, second;
  const cudaMemsetParams fill{.dst = data, .value = 1, .elementSize = 1, .width = 8, .height = 1};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemsetNode(&first, graph, nullptr, 0, &fill);
  cudaGraphAddMemsetNode(&second, graph, &first, FAULTY(0, 1), &fill);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int turn = 0; turn < 2; ++turn)
    cudaGraphLaunch(executable, one); // expect: race count=2
}

void freesInAnotherStream() {
  char *block;
  cudaMallocAsync(&block, 8, one);
  cudaMemsetAsync(block, 1, 8, one);      // expect: use-after-free with=free
  cudaFreeAsync(block, FAULTY(two, one)); // at: free
}

void usesBeforeTheAllocation() {
  char *block;
  cudaMallocAsync(&block, 8, one); // at: allocation
  MENDED_BY(cudaStreamSynchronize(one));
  cudaMemsetAsync(block, 1, 8, two); // expect: race with=allocation
  cudaFree(block);
}

void runsLong() {
  cudaMemsetAsync(data + 200, 1, 1, one); // at: early
  for (int turn = 0; turn < 3000; ++turn)
    cudaMemsetAsync(data, 1, 8, one);
  cudaMemsetAsync(data + 200, 2, 1, FAULTY(two, one)); // expect: race with=early
}

int main() {
  cudaMalloc(&data, 256);
  cudaMalloc(&other, 256);
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  cudaEventCreate(&event);
  for (const auto scene : {hasNoOrder, interleavesRows, onlyReads, countsOnTheLegacyStream,
                           destroysStreams, asks, hearsFromAHostFunction, waitsForAWord,
                           branchesInAGraph, freesInAnotherStream, usesBeforeTheAllocation, runsLong}) {
    scene();
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
  }
  cudaFree(data);
  cudaFree(other);
}

// The host forgets to wait for a kernel, or waits for it by a flag.

#include "case.h"

#include <atomic>
#include <initializer_list>
#include <thread>

constexpr int count = 4096;
int *managed, *mapped;

__global__ void number(int *to) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  to[index] = index; // at: number
}

__global__ void sum(const int *from, int *total) {
  atomicAdd(total, from[threadIdx.x]); // at: sum
}

void readsTheResult() {
  number<<<count / 64, 64>>>(managed);
  MENDED_BY(cudaDeviceSynchronize());
  REQUIRE(managed[9] == 9); // expect: race with=number offset=36 kernel=number
}

void readsACounter() {
  int *total;
  cudaMallocManaged(&total, sizeof *total);
  *total = 0;
  sum<<<1, 4>>>(managed, total);
  REQUIRE(managed[1] == 1);
  MENDED_BY(cudaDeviceSynchronize());
  REQUIRE(*total == 6); // expect: race with=sum
  cudaFree(total);
}

void waitsForTheWrongStream() {
  cudaStream_t one, two;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  number<<<count / 128, 64, 0, one>>>(managed);
  number<<<count / 128, 64, 0, two>>>(managed + count / 2);
  cudaStreamSynchronize(one);
  REQUIRE(managed[1] == 1);
  MENDED_BY(cudaStreamSynchronize(two));
  REQUIRE(managed[count - 1] == count / 2 - 1); // expect: race with=number
}

__global__ void answer(volatile int *flags, int *data) {
  while (flags[0] == 0) {
  }
  __threadfence_system();
  data[1] = data[0] + 1;
  __threadfence_system();
  flags[1] = 1;
}

void takesTurns() {
  volatile int *flags = mapped;
  flags[0] = 0;
  flags[1] = 0;
  answer<<<1, 1>>>(flags, managed);
  managed[0] = 41;
  __sync_synchronize();
  flags[0] = 1;
  while (flags[1] == 0) {
  }
  REQUIRE(managed[1] == 42);
}

__global__ void announce(volatile int *flag) { *flag = 1; }

void pollsForTheStream() {
  volatile int *flag = mapped;
  *flag = 0;
  number<<<count / 64, 64>>>(managed);
  announce<<<1, 1>>>(flag);
  while (*flag == 0) {
  }
  REQUIRE(managed[9] == 9);
}

void readsInAHostFunction() {
  number<<<count / 64, 64>>>(managed);
  cudaLaunchHostFunc(nullptr, [](void *) { REQUIRE(managed[9] == 9); }, nullptr);
}

__managed__ int variable[2];

/// Pages close and open while another thread uses their harmless parts.
void sharesAPageWithAThread() {
  static int *small;
  static std::atomic<bool> isOver;
  cudaMallocManaged(&small, 2 * sizeof *small);
  std::thread counter([] {
    while (!isOver)
      for (volatile int *pair : {small, variable})
        pair[1] = 1;
  });
  for (int turn = 0; turn < 3000; ++turn)
    number<<<1, 1>>>(turn % 2 == 0 ? small : variable);
  isOver = true;
  counter.join();
  cudaFree(small);
}

int main() {
  cudaMallocManaged(&managed, count * sizeof *managed);
  cudaHostAlloc(&mapped, 2 * sizeof *mapped, cudaHostAllocMapped);
  for (const auto scene : {readsTheResult, readsACounter, waitsForTheWrongStream, takesTurns,
                           pollsForTheStream, readsInAHostFunction, sharesAPageWithAThread}) {
    scene();
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  }
  cudaFree(managed);
  cudaFreeHost(mapped);
}

// The host touches memory that is not its own, and goes on.

#include "case.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

__global__ void number(int *data) { data[threadIdx.x] = threadIdx.x; }

int *allocate() {
  int *data;
  REQUIRE(FAULTY(cudaMalloc, cudaMallocManaged)(&data, 32 * sizeof(int)) == cudaSuccess);
  return data;
}

void writesBeforeALaunch() {
  int *data = allocate(); // at: fresh
  for (int index = 0; index < 32; ++index)
    data[index] = index; // expect: device-pointer with=fresh offset=0 says=writes
  cudaFree(data);
}

void readsJustAfterALaunch() {
  int *data = allocate();
  number<<<1, 32>>>(data);
  MENDED_BY(cudaDeviceSynchronize());
  REQUIRE(data[5] == 5); // expect: device-pointer offset=20 says=reads
  cudaFree(data);
}

void copiesByItself(size_t bytes) {
  int *data = allocate(), copy[32];
  number<<<1, 32>>>(data);
  cudaDeviceSynchronize();
  memcpy(copy, data, bytes); // expect: device-pointer
  REQUIRE(copy[31] == 31);
  cudaFree(data);
}

void readsFreedMemory() {
  int *data;
  cudaMallocManaged(&data, sizeof *data);
  MARRED_BY(cudaFree(data)); // at: freed
  [[maybe_unused]] const int value = *(volatile int *)data; // expect: use-after-free with=freed
  MENDED_BY(cudaFree(data));
}

sigjmp_buf escape;

void keepsItsOwnHandler() {
  signal(SIGSEGV, [](int) { siglongjmp(escape, 1); });
  int *data = allocate();
  number<<<1, 32>>>(data);
  cudaDeviceSynchronize();
  auto *page = (volatile int *)mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (sigsetjmp(escape, 1) == 0) {
    REQUIRE(data[1] == 1); // expect: device-pointer
    *page = 0;
    REQUIRE(false);
  }
  cudaFree(data);
}

int main(int count, char **) {
  writesBeforeALaunch();
  readsJustAfterALaunch();
  copiesByItself(count * 32 * sizeof(int));
  readsFreedMemory();
  keepsItsOwnHandler();
}

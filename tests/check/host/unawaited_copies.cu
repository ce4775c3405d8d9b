// The host forgets to wait for a copy.

#include "case.h"

#include <fcntl.h>
#include <initializer_list>
#include <unistd.h>

constexpr size_t size = 65536;
char *data, *pinned;

void readsTheResult() {
  cudaMemcpyAsync(pinned, data, size, cudaMemcpyDefault); // at: download
  MENDED_BY(cudaStreamSynchronize(nullptr));
  REQUIRE(pinned[10] == 7); // expect: race with=download offset=10
}

void changesTheSource() {
  cudaMemcpyAsync(data, pinned, size, cudaMemcpyDefault); // at: upload
  REQUIRE(pinned[0] == 7);
  MENDED_BY(cudaStreamSynchronize(nullptr));
  pinned[0] = 7; // expect: race with=upload says="host writes"
}

void fillsTheOtherHalf() {
  constexpr size_t half = size / 2 + 100;
  cudaMemcpyAsync(pinned, data, half, cudaMemcpyDefault);
  pinned[half] = 1;
  REQUIRE(read(open("/dev/zero", O_RDONLY), pinned + half, size - half) == size - half);
}

void readsARegisteredRange() {
  static char own[size];
  cudaHostRegister(own, size, 0);
  cudaMemcpyAsync(own, data, size, cudaMemcpyDefault); // at: registered
  MENDED_BY(cudaStreamSynchronize(nullptr));
  REQUIRE(own[size / 2] == 7); // expect: race with=registered
  cudaHostUnregister(own);
}

__managed__ int answer;

void readsAManagedVariable() {
  cudaMemsetAsync(&answer, 0, sizeof answer); // at: variable
  MENDED_BY(cudaStreamSynchronize(nullptr));
  REQUIRE(answer == 0); // expect: race with=variable object=answer
}

void changesPageableMemory() {
  static char own[size];
  cudaMemcpyAsync(data, own, size, cudaMemcpyDefault);
  own[size / 2] = 1;
}

int main() {
  cudaMalloc(&data, size);
  cudaMallocHost(&pinned, size);
  cudaMemset(data, 7, size);
  for (const auto scene : {readsTheResult, changesTheSource, fillsTheOtherHalf,
                           readsARegisteredRange, readsAManagedVariable, changesPageableMemory}) {
    scene();
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  }
  cudaFree(data);
  cudaFreeHost(pinned);
}

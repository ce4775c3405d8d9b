// compile: -lcuda
// options: --checks no-api-errors

#include "case.h"

#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

void *freedByHandler;

struct Owner {
  void *data = nullptr;
  ~Owner() { cudaFree(data); }
} owner;

void resets() {
  void *data;
  cudaMalloc(&data, 8); // expect: leak says="reset"
  MENDED_BY(cudaFree(data));
  cudaDeviceReset();
}

void destroysAContext() {
  CUcontext context;
  CUdeviceptr data;
  REQUIRE(cuCtxCreate(&context, 0, 0) == CUDA_SUCCESS);
  cuMemAlloc(&data, 8); // expect: leak says="context ended"
  MENDED_BY(cuMemFree(data));
  cuCtxDestroy(context);
}

__global__ void keeps(void **blocks) {
  blocks[threadIdx.x] = malloc(16); // expect: leak count=2 says="32 bytes"
  MENDED_BY(free(blocks[threadIdx.x]));
}

int main() {
  atexit([] { cudaFree(freedByHandler); });
  resets();
  cudaMalloc(&freedByHandler, 8);
  cudaMalloc(&owner.data, 16);
  keeps<<<1, 2>>>(static_cast<void **>(owner.data));
  destroysAContext();

  void *data;
  for (int turn = 0; turn < 3; ++turn) {
    cudaMalloc(&data, 100); // expect: leak count=3 says="300 bytes"
    MENDED_BY(cudaFree(data));
  }
  cudaMallocHost(&data, 8); // expect: leak
  MENDED_BY(cudaFreeHost(data));
  cudaMallocAsync(&data, 8, nullptr); // expect: leak
  MENDED_BY(cudaFreeAsync(data, nullptr));

  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&array, &format, 4, 4); // expect: leak
  MENDED_BY(cudaFreeArray(array));

  // A child does not answer for what its parent holds.
  cudaMallocManaged(&data, 8);
  if (fork() == 0) {
    freedByHandler = owner.data = nullptr;
    exit(0);
  }
  wait(nullptr);
  cudaFree(data);
}

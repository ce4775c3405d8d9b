// What gives device memory its values, and what passes on the lack of them.
// compile: -lcublas -lcufft -lcurand

#include "case.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

constexpr int count = 4096;
constexpr size_t bytes = count * sizeof(float);
float host[count];
__device__ int sink;

#define USE(name)                                                                                  \
  __global__ void name(const float *data) {                                                        \
    if (data[blockIdx.x * 64 + threadIdx.x] == 12345)                                              \
      atomicAdd(&sink, 1);                                                                         \
  }
USE(afterShortCopy)  // expect: uninitialized
USE(afterTwoCopies)  // expect: uninitialized
USE(afterRows)       // expect: uninitialized
USE(afterReuse)      // expect: uninitialized
USE(afterBlas)       // expect: uninitialized
USE(afterTransform)  // expect: uninitialized
USE(afterGeneration) // expect: uninitialized
USE(afterTheHost)

struct Buffer {
  float *data;
  Buffer() { cudaMalloc(&data, bytes); }
  ~Buffer() { cudaFree(data); }
  operator float *() const { return data; }
};

void copies() {
  const Buffer first, second;
  cudaMemcpy(first, host, bytes - FAULTY(4, 0), cudaMemcpyDefault);
  afterShortCopy<<<count / 64, 64>>>(first);
  cudaMemset(second, 0, bytes);
  cudaMemcpy(second, first, bytes, cudaMemcpyDefault);
  afterTwoCopies<<<count / 64, 64>>>(second);
}

void fillsRows() {
  const Buffer buffer;
  cudaMemset2D(buffer, 256, 0, FAULTY(252, 256), bytes / 256);
  afterRows<<<count / 64, 64>>>(buffer);
}

void allocatesAgain() {
  float *data;
  cudaMallocAsync(&data, bytes, nullptr);
  cudaMemsetAsync(data, 0, bytes);
  cudaFreeAsync(data, nullptr);
  cudaMallocAsync(&data, bytes, nullptr);
  MENDED_BY(cudaMemsetAsync(data, 0, bytes));
  afterReuse<<<count / 64, 64>>>(data);
  cudaFreeAsync(data, nullptr);
}

void callsLibraries() {
  const Buffer input, product, spectrum, numbers;
  cudaMemset(input, 0, bytes);

  cublasHandle_t blas;
  const float one = 1, zero = 0;
  cublasCreate(&blas);
  REQUIRE(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, FAULTY(63, 64), 64, 64, &one, input, 64, input,
                      64, &zero, product, 64) == CUBLAS_STATUS_SUCCESS);
  afterBlas<<<count / 64, 64>>>(product);

  cufftHandle plan;
  cufftPlan2d(&plan, FAULTY(31, 32), 126, CUFFT_R2C);
  REQUIRE(cufftExecR2C(plan, input, reinterpret_cast<cufftComplex *>(spectrum.data)) == 0);
  afterTransform<<<count / 64, 64>>>(spectrum);

  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  REQUIRE(curandGenerateUniform(generator, numbers, count - FAULTY(1, 0)) == 0);
  afterGeneration<<<count / 64, 64>>>(numbers);
}

/// What the host writes to its own memory is not seen, so that always has values.
void passesThroughTheHost() {
  const Buffer never, buffer;
  float *pinned;
  cudaMallocHost(&pinned, bytes);
  cudaMemcpy(pinned, never, bytes, cudaMemcpyDefault);
  cudaMemcpy(buffer, pinned, bytes, cudaMemcpyDefault);
  afterTheHost<<<count / 64, 64>>>(buffer);
  cudaFreeHost(pinned);
}

int main() {
  copies();
  fillsRows();
  allocatesAgain();
  callsLibraries();
  passesThroughTheHost();
}

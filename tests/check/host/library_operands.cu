// The libraries' routines have bounds and race as kernels do.
// compile: -lcublas

#include "case.h"

#include <cublas_v2.h>

int main() {
  float *x, *y, **items;
  const float one = 1;
  cudaMalloc(&x, 64 * sizeof *x);
  cudaMalloc(&y, 64 * sizeof *y);
  cudaMalloc(&items, 2 * sizeof *items);
  cudaMemset(x, 0, 64 * sizeof *x);
  cudaMemset(y, 0, 64 * sizeof *y);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasHandle_t blas;
  cublasCreate(&blas);

  cublasSaxpy(blas, FAULTY(33, 32), &one, x, 2, y, 1); // expect: out-of-bounds says=cublasSaxpy

  float *const both[] = {x, y + FAULTY(49, 48)};
  const auto n = CUBLAS_OP_N;
  cudaMemcpy(items, both, sizeof both, cudaMemcpyDefault);
  cublasSgemmBatched(blas, n, n, 4, 4, 4, &one, items, 4, items, 4, &one, items + 1, 4, 1); // expect: out-of-bounds offset=196
  cudaDeviceSynchronize();

  cublasSscal(blas, 32, &one, y, 2);                  // at: scaled
  cudaMemsetAsync(y + FAULTY(2, 3), 0, 4, stream);    // expect: race with=scaled
  cudaFree(x);
  cudaFree(y);
  cudaFree(items);
}

// Goes wrong in the way that its argument names.

#include <cassert>
#include <cstdio>
#include <cstring>

__device__ void store(int *address, int value) {
  *address = value; // bad store
}

__global__ void fail(int *out, char how) {
  int id = threadIdx.x;
  if (how == 'n')
    store(id == 5 ? nullptr : out, id); // calls store
  if (how == 't' && id == 6)
    __trap(); // trap
  if (how == 'a')
    assert(id != 7); // assertion
  if (how == 'o')
    store(out + id + 1, id); // overruns
}

__global__ void lock(int *mutex, int *sum) {
  while (atomicCAS(mutex, 0, 1) != 0) { // spin
  }
  int before = *(volatile int *)sum; // holds the lock
  *(volatile int *)sum = before + 1;
  __threadfence();
  atomicExch(mutex, 0);
}

int main(int, char **argv) {
  int *out;
  cudaMallocManaged(&out, 8 * sizeof *out);
  cudaMemset(out, 0, 8 * sizeof *out);
  if (std::strcmp(argv[1], "lock") == 0)
    lock<<<2, 40>>>(out, out + 1);
  else
    fail<<<1, 8>>>(out, argv[1][0]);
  const cudaError_t error = cudaDeviceSynchronize();
  std::printf("%s %d\n", cudaGetErrorName(error), error == cudaSuccess ? out[1] : -1);
  cudaFree(out);
}

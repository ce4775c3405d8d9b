// Threads that store one value are reported only on request.
// options: --same-value-races
// options: --same-value-races --engine reference --seed 1

#include "case.h"

__global__ void raise(int *flag) {
  if (FAULTY(true, blockIdx.x == 0 && threadIdx.x == 0))
    *flag = 1; // expect: race object=flag says=same
}

int main() {
  int *flag;
  cudaMalloc(&flag, sizeof *flag);
  raise<<<8, 64>>>(flag);
  cudaFree(flag);
}

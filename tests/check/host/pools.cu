// A program's own pool, annotated.

#include "case.h"

#include <heddle/check.h>

char *arena;
size_t used;

int *take(size_t count, const char *name) {
  int *block = reinterpret_cast<int *>(arena + used);
  used += count * sizeof *block;
  heddleAnnotateAllocate(block, count * sizeof *block, name);
  return block;
}

__global__ void overrun(int *to) {
  to[threadIdx.x] = 1; // expect: out-of-bounds with=first
}

__global__ void useStale(int *to) {
  *to = 1; // expect: use-after-free with=freed
}

__global__ void follow(int *data) {
  if (data[2] == 7) // expect: uninitialized
    data[1] = 0;
}

__global__ void readLast(const int *end, int *out) { *out = end[-1]; }

int main() {
  cudaMalloc(&arena, 1024);
  cudaMemset(arena, 0, 1024);
  int *first = take(8, "first"); // at: first
  int *second = take(8, nullptr);
  overrun<<<1, FAULTY(9, 8)>>>(first);
  readLast<<<1, 1>>>(first + 8, first);
  cudaMemset(first + 4, 0, FAULTY(20, 16)); // expect: out-of-bounds object=first

  MENDED_BY(heddleAnnotateWritten(second + 2, sizeof *second));
  follow<<<1, 1>>>(second);
  heddleAnnotateFree(second); // at: freed
  useStale<<<1, 1>>>(FAULTY(second, first));
  heddleAnnotateFree(FAULTY(second, first)); // expect: use-after-free says="second time"
  cudaFree(arena);
}

// Data that threads hand over through flags, counters and locks.
// options: --checks races,sync
// options: --checks races,sync --engine reference
// options: --checks races,sync --seed 1
// options: --checks races,sync --seed 2 --engine reference

#include "case.h"

#include <cooperative_groups.h>
#include <cuda/atomic>

__global__ void throughFlag(int *data, int *flag) {
  if (blockIdx.x == 0) {
    data[0] = 1; // expect: race kernel=throughFlag
    FAULTY(__threadfence_block, __threadfence)();
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0)
      continue;
    __threadfence();
    data[1] = data[0];
  }
}

__global__ void acquiring(int *data, int *flag) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 0) {
    data[0] = 1; // expect: race kernel=acquiring
    ready.store(1, cuda::memory_order_release);
  } else {
    while (ready.load(FAULTY(cuda::memory_order_relaxed, cuda::memory_order_acquire)) == 0)
      continue;
    data[1] = data[0];
  }
}

__global__ void lastBlockSums(int *partial, int *done) {
  __shared__ bool isLast;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = 1; // expect: race kernel=lastBlockSums
    MENDED_BY(__threadfence());
    isLast = atomicAdd(done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (isLast && threadIdx.x < gridDim.x)
    partial[32 + threadIdx.x] = partial[threadIdx.x];
}

__device__ void lock(int *mutex, bool fences) {
  while (atomicCAS(mutex, 0, 1) != 0)
    continue;
  if (fences)
    __threadfence();
}

__device__ void unlock(int *mutex, bool fences) {
  if (fences)
    __threadfence();
  atomicExch(mutex, 0);
}

// Whichever block has the lock first, the one that lacks a fence is found.
__global__ void firstLacksAcquire(int *data, int *mutex) {
  lock(mutex, FAULTY(blockIdx.x != 0, true));
  *data = blockIdx.x; // expect: race kernel=firstLacksAcquire
  unlock(mutex, true);
}

__global__ void secondLacksRelease(int *data, int *mutex) {
  lock(mutex, true);
  *data = blockIdx.x; // expect: race kernel=secondLacksRelease
  unlock(mutex, FAULTY(blockIdx.x != 1, true));
}

__global__ void outsideLock(int *data, int *mutex, int writer) {
  if (blockIdx.x == writer && FAULTY(true, false))
    *data = 5; // expect: race kernel=outsideLock
  lock(mutex, true);
  if (blockIdx.x != writer)
    *data = 6;
  unlock(mutex, true);
}

// What is written before a lock is handed over by what is written under it.
__global__ void throughQueue(int *items, int *mutex) {
  int *count = items + 100;
  items[blockIdx.x * 32 + threadIdx.x] = 1;
  lock(mutex, true);
  const int previous = *count;
  *count = blockIdx.x * 32 + threadIdx.x;
  unlock(mutex, true);
  if (previous >= 0 && items[previous] != 1)
    __trap();
}

__global__ void acrossGrid(int *data) {
  const auto grid = cooperative_groups::this_grid();
  for (int turn = 0; turn < 3; ++turn) {
    data[grid.thread_rank()] = turn; // expect: race kernel=acrossGrid
    grid.sync();
    const int other = data[grid.size() - 1 - grid.thread_rank()];
    if (other < turn)
      __trap();
    MENDED_BY(grid.sync());
  }
}

__global__ void producerAndConsumer(int *out) {
  __shared__ int slots[32];
  if (threadIdx.x < 32) {
    MENDED_BY(slots[threadIdx.x] = 1);
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    FAULTY(slots[threadIdx.x] = 1, ); // expect: race object=slots
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = slots[threadIdx.x - 32];
  }
}

int main() {
  int *data, *flag;
  cudaMalloc(&data, 128 * sizeof(int));
  cudaMalloc(&flag, sizeof(int));
  const auto fresh = [&] {
    cudaMemset(data, 0xff, 128 * sizeof(int));
    cudaMemset(flag, 0, sizeof(int));
    return data;
  };
  throughFlag<<<2, 1>>>(fresh(), flag);
  acquiring<<<2, 1>>>(fresh(), flag);
  lastBlockSums<<<8, 32>>>(fresh(), flag);
  firstLacksAcquire<<<2, 1>>>(fresh(), flag);
  secondLacksRelease<<<2, 1>>>(fresh(), flag);
  outsideLock<<<2, 1>>>(fresh(), flag, 0);
  throughQueue<<<3, 32>>>(fresh(), flag);
  void *arguments[] = {&data};
  REQUIRE(cudaLaunchCooperativeKernel((void *)acrossGrid, 2, 64, arguments) == cudaSuccess);
  producerAndConsumer<<<1, 64>>>(fresh());
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  cudaFree(data);
  cudaFree(flag);
}

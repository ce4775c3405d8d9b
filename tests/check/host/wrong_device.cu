// A device may use another's memory only as the program has allowed.
// options: --gpus 3
// compile: -lcublas -lcuda

#include "case.h"

#include <cublas_v2.h>
#include <cuda.h>

__global__ void plain(float *data) { data[threadIdx.x] = 1; } // expect: device-pointer object=data with=allocated count=32
__global__ void oneWay(float *data) { *data = 2; }            // expect: device-pointer says=peer
__global__ void indirect(float **table) { atomicAdd(*table, 1); } // expect: device-pointer
__global__ void pooled(float *data) { *data = 3; }            // expect: device-pointer says=given
__global__ void mapped(float *data) { *data = 4; }            // expect: device-pointer says=given
__global__ void allowed(float *data) { *data = 5; }

void finishAll() {
  for (int device : {2, 1, 0}) {
    cudaSetDevice(device);
    cudaDeviceSynchronize();
  }
}

int main() {
  float *far, *near, **table;
  cudaSetDevice(1);
  cudaMalloc(&far, 32 * sizeof *far); // at: allocated
  cudaSetDevice(FAULTY(0, 1));
  plain<<<1, 32>>>(far);
  finishAll();

  cudaMalloc(&near, sizeof *near);
  cudaDeviceEnablePeerAccess(1, 0);
  allowed<<<1, 1>>>(far);
  cudaSetDevice(FAULTY(1, 0));
  oneWay<<<1, 1>>>(near);
  finishAll();

  cudaSetDevice(FAULTY(2, 0));
  cudaMalloc(&table, sizeof *table);
  cudaMemcpy(table, &far, sizeof far, cudaMemcpyDefault);
  indirect<<<1, 1>>>(table);
  cublasHandle_t blas;
  cublasCreate(&blas);
  const float one = 1;
  cublasSscal(blas, 32, &one, far, 1); // expect: device-pointer says=cublasSscal
  finishAll();

  // Peer access covers neither of these.
  float *block;
  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 1);
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, FAULTY(2, 0)}, cudaMemAccessFlagsProtReadWrite};
  cudaMallocFromPoolAsync(&block, sizeof *block, pool, nullptr);
  cudaMemPoolSetAccess(pool, &access, 1);
  pooled<<<1, 1>>>(block);
  cudaFreeAsync(block, nullptr);

  constexpr size_t half = 2 << 20;
  CUdeviceptr range;
  cuMemAddressReserve(&range, 2 * half, 0, 0, 0);
  for (int part : {0, 1}) {
    CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 1};
    CUmemGenericAllocationHandle pages;
    cuMemCreate(&pages, half, &properties, 0);
    cuMemMap(range + part * half, half, 0, pages, 0);
    cuMemRelease(pages);
    const CUmemAccessDesc user{{CU_MEM_LOCATION_TYPE_DEVICE, FAULTY(part, 0)}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cuMemSetAccess(range + part * half, half, &user, 1);
  }
  allowed<<<1, 1>>>((float *)range);
  mapped<<<1, 1>>>((float *)(range + half));
  cuMemUnmap(range, 2 * half);
  cuMemAddressFree(range, 2 * half);
  cudaFree(far);
  cudaFree(near);
  cudaFree(table);
}

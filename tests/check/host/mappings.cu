// Virtual memory: neighbouring mappings are one object.
// compile: -lcuda

#include "case.h"

#include <cuda.h>

__global__ void store(char *to, size_t offset) {
  to[offset] = 1; // expect: out-of-bounds offset=4194304
}

__global__ void storeLate(char *to) {
  *to = 1; // expect: use-after-free with=unmapped
}

int main() {
  constexpr size_t size = 2 << 20;
  cudaFree(nullptr);
  CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr base;
  CUmemGenericAllocationHandle handles[2];
  cuMemAddressReserve(&base, 4 * size, 0, 0, 0);
  char *const data = reinterpret_cast<char *>(base);
  for (size_t index = 0; index < 2; ++index) {
    cuMemCreate(&handles[index], size, &properties, 0); // expect: leak count=1
    cuMemMap(base + index * size, size, 0, handles[index], 0);
    cuMemSetAccess(base + index * size, size, &access, 1);
    store<<<1, 1>>>(data, index * size);
    cudaDeviceSynchronize();
  }
  store<<<1, 1>>>(data, 2 * size - FAULTY(0, 1));
  cuMemUnmap(base + size, size); // at: unmapped
  storeLate<<<1, 1>>>(data + FAULTY(size + 8, 0));
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  cuMemUnmap(base, size);
  cuMemRelease(handles[0]);
  MENDED_BY(cuMemRelease(handles[1]));
  cuMemAddressFree(base, 4 * size);
}

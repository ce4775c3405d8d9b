// Each device has its own memory and variables, in one address space.

#include "peers.h"

#include <cstring>

__device__ int counter = 5;
__constant__ int step = 1;
__managed__ int shared = 40;

namespace {

constexpr size_t large = 8 << 20;

__global__ void count() {
  counter += step;
  shared += 1;
}

void devicesDiffer() {
  int count = 0;
  CHECK_CUDA(cudaGetDeviceCount(&count));
  CHECK_EQ(count, devices);
  cudaDeviceProp first{}, second{};
  CHECK_CUDA(cudaGetDeviceProperties(&first, 0));
  CHECK_CUDA(cudaGetDeviceProperties(&second, 1));
  CHECK(std::memcmp(&first.uuid, &second.uuid, sizeof first.uuid) != 0);
  char bus[32];
  int found = -1;
  CHECK_CUDA(cudaDeviceGetPCIBusId(bus, sizeof bus, 2));
  CHECK_CUDA(cudaDeviceGetByPCIBusId(&found, bus));
  CHECK_EQ(found, 2);
}

void memoriesAreApart() {
  const size_t before[] = {freeBytesOn(0), freeBytesOn(1)};
  char *buffer = nullptr;
  CHECK_CUDA(cudaMalloc(&buffer, large));
  CHECK(freeBytesOn(1) <= before[1] - large);
  CHECK_EQ(freeBytesOn(0), before[0]);
  CHECK_EQ(homeOf(buffer + large - 1), 1);
  CHECK_CUDA(cudaFree(buffer));
  CHECK_EQ(freeBytesOn(1), before[1]);
}

void variablesAreApartUnlessManaged() {
  shared = 50;
  for (int device = 0; device < devices; ++device) {
    use(device);
    CHECK_CUDA(cudaMemcpyToSymbol(step, &device, sizeof device));
    count<<<1, 1>>>();
    CHECK_KERNELS();
  }
  for (int device = 0; device < devices; ++device) {
    use(device);
    int *address = nullptr;
    CHECK_CUDA(cudaGetSymbolAddress(reinterpret_cast<void **>(&address), counter));
    CHECK_EQ(homeOf(address), device);
    CHECK_EQ(valueOf(address), 5 + device);
  }
  CHECK_CUDA(cudaDeviceReset());
  CHECK_EQ(shared, 53);
}

void hostMemoryIsEveryones() {
  use(0);
  int *pinned = nullptr, *managed = nullptr;
  static int registered[1024];
  CHECK_CUDA(cudaMallocHost(&pinned, sizeof *pinned));
  CHECK_CUDA(cudaMallocManaged(&managed, sizeof *managed));
  CHECK_CUDA(cudaHostRegister(registered, sizeof registered, cudaHostRegisterPortable));
  use(2);
  CHECK_FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(registered + 8, 8, 0));
  CHECK_CUDA(cudaMemAdvise(managed, sizeof *managed, cudaMemAdviseSetPreferredLocation, 1));
  for (int *number : {pinned, managed, registered}) {
    *number = 1;
    append<<<1, 1>>>(number, 2);
    CHECK_KERNELS();
    CHECK_EQ(*number, 12);
  }
  use(1);
  int preferred = 0;
  CHECK_CUDA(cudaMemRangeGetAttribute(&preferred, sizeof preferred,
                                      cudaMemRangeAttributePreferredLocation, managed, 4));
  CHECK_EQ(preferred, 1);
  CHECK_CUDA(cudaFreeHost(pinned));
  CHECK_CUDA(cudaFree(managed));
  CHECK_CUDA(cudaHostUnregister(registered));
}

void peerAccessIsOneWay() {
  int *const far = numberOn(1, 3);
  int answer = 0;
  CHECK_CUDA(cudaDeviceCanAccessPeer(&answer, 0, 1));
  CHECK_EQ(answer, 1);
  CHECK_CUDA(cudaDeviceCanAccessPeer(&answer, 1, 1));
  CHECK_EQ(answer, 0);
  CHECK_CUDA(cudaDeviceGetP2PAttribute(&answer, cudaDevP2PAttrNativeAtomicSupported, 0, 1));
  CHECK_EQ(answer, 1);

  use(0);
  CHECK_CUDA(cudaDeviceEnablePeerAccess(1, 0));
  CHECK_FAILS(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(1, 0));
  CHECK_FAILS(cudaErrorInvalidDevice, cudaDeviceEnablePeerAccess(devices, 0));
  append<<<1, 1>>>(far, 4);
  CHECK_KERNELS();
  CHECK_EQ(valueOf(far), 34);

  use(1);
  CHECK_FAILS(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
  CHECK_CUDA(cudaDeviceReset());
  use(0);
  CHECK_FAILS(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(1));
  CHECK_CUDA(cudaDeviceEnablePeerAccess(1, 0));
  CHECK_CUDA(cudaDeviceDisablePeerAccess(1));
}

void poolsHaveTheirOwnAccess() {
  cudaMemPool_t pool = nullptr;
  CHECK_CUDA(cudaDeviceGetDefaultMemPool(&pool, 1));
  use(0);
  int *number = nullptr;
  CHECK_CUDA(cudaMallocFromPoolAsync(&number, sizeof *number, pool, nullptr));
  CHECK_EQ(homeOf(number), 1);

  cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  cudaMemAccessFlags flags{};
  CHECK_CUDA(cudaMemPoolGetAccess(&flags, pool, &access.location));
  CHECK_EQ(flags, cudaMemAccessFlagsProtNone);
  CHECK_CUDA(cudaMemPoolSetAccess(pool, &access, 1));
  CHECK_CUDA(cudaMemPoolGetAccess(&flags, pool, &access.location));
  CHECK_EQ(flags, cudaMemAccessFlagsProtReadWrite);

  CHECK_CUDA(cudaMemsetAsync(number, 0, sizeof *number));
  append<<<1, 1>>>(number, 7);
  CHECK_EQ(valueOf(number), 7);
  CHECK_CUDA(cudaFreeAsync(number, nullptr));
  CHECK_KERNELS();
  uint64_t used = 1;
  CHECK_CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  CHECK_EQ(used, 0U);

  access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtNone};
  CHECK_FAILS(cudaErrorInvalidValue, cudaMemPoolSetAccess(pool, &access, 1));
}

void oneRangeSpansDevices() {
  CUdeviceptr range = 0;
  CHECK_CU(cuMemAddressReserve(&range, devices * large, 0, 0, 0));
  for (int device = 0; device < devices; ++device) {
    const size_t before = freeBytesOn(device);
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    CUmemGenericAllocationHandle pages = 0;
    CHECK_CU(cuMemCreate(&pages, large, &properties, 0));
    CHECK_CU(cuMemMap(range + device * large, large, 0, pages, 0));
    CHECK_CU(cuMemRelease(pages));
    CHECK_EQ(freeBytesOn(device), before - large);
  }
  const CUmemAccessDesc last{{CU_MEM_LOCATION_TYPE_DEVICE, 2}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUmemAccessDesc first{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READ};
  CHECK_CU(cuMemSetAccess(range, devices * large, &last, 1));
  CHECK_CU(cuMemSetAccess(range, large, &first, 1));
  unsigned long long flags = 0;
  CHECK_CU(cuMemGetAccess(&flags, &first.location, range));
  CHECK_EQ(flags, 0ULL + CU_MEM_ACCESS_FLAGS_PROT_READ);
  CHECK_CU(cuMemGetAccess(&flags, &first.location, range + large));
  CHECK_EQ(flags, 0ULL + CU_MEM_ACCESS_FLAGS_PROT_NONE);

  CHECK_CU(cuMemsetD8(range, 0, devices * large));
  for (int device = 0; device < devices; ++device) {
    int *const number = reinterpret_cast<int *>(range + device * large);
    CHECK_EQ(homeOf(number), device);
    append<<<1, 1>>>(number, 8);
    CHECK_EQ(valueOf(number), 8);
  }
  CHECK_CU(cuMemUnmap(range, devices * large));
  CHECK_CU(cuMemAddressFree(range, devices * large));
}

} // namespace

int main() {
  devicesDiffer();
  memoriesAreApart();
  variablesAreApartUnlessManaged();
  hostMemoryIsEveryones();
  peerAccessIsOneWay();
  poolsHaveTheirOwnAccess();
  oneRangeSpansDevices();
}

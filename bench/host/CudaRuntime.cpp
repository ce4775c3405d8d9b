#include "Runtime.h"

#include <deque>
#include <stdexcept>

namespace bench {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorName(error));
}

/// Linear memory, or an array and its texture.
class Memory {
public:
  explicit Memory(const Buffer &buffer) : buffer(buffer) {
    if (buffer.width == 0) {
      check(cudaMalloc(&linear, buffer.initial.size()));
      return;
    }
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
    check(cudaMallocArray(&array, &format, buffer.width, buffer.height()));
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampler{};
    sampler.addressMode[0] = sampler.addressMode[1] = cudaAddressModeClamp;
    sampler.filterMode = cudaFilterModeLinear;
    sampler.readMode = cudaReadModeNormalizedFloat;
    sampler.normalizedCoords = 1;
    check(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  }

  Memory(const Memory &) = delete;
  Memory &operator=(const Memory &) = delete;

  ~Memory() {
    if (array != nullptr) {
      cudaDestroyTextureObject(texture);
      cudaFreeArray(array);
    }
    cudaFree(linear);
  }

  void *argument() { return array != nullptr ? static_cast<void *>(&texture) : &linear; }

  void write(const Bytes &bytes) {
    check(array != nullptr
              ? cudaMemcpy2DToArray(array, 0, 0, bytes.data(), buffer.pitch(), buffer.pitch(),
                                    buffer.height(), cudaMemcpyHostToDevice)
              : cudaMemcpy(linear, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
  }

  void read(Bytes &bytes) const {
    check(cudaMemcpy(bytes.data(), linear, bytes.size(), cudaMemcpyDeviceToHost));
  }

private:
  const Buffer &buffer;
  void *linear = nullptr;
  cudaArray_t array = nullptr;
  cudaTextureObject_t texture = 0;
};

class CudaRuntime final : public Runtime {
public:
  explicit CudaRuntime(Workload &work) : work(work) {
    for (const Buffer &buffer : work.buffers)
      buffers.emplace_back(buffer);
    for (Launch &launch : work.launches) {
      std::vector<void *> &addresses = arguments.emplace_back();
      for (Argument &argument : launch.arguments)
        addresses.push_back(argument.buffer ? buffers[*argument.buffer].argument()
                                            : argument.value.data());
    }
  }

  void write(std::size_t buffer, const Bytes &bytes) override { buffers[buffer].write(bytes); }
  void read(std::size_t buffer, Bytes &bytes) override { buffers[buffer].read(bytes); }

  // A kernel is compiled by its first launch.
  void prepare(const std::string & /*spelling*/) override {}

  void run() override {
    for (int repeat = 0; repeat < work.repeats; ++repeat) {
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Launch &launch = work.launches[i];
        check(cudaLaunchKernel(launch.function, launch.grid, launch.block, arguments[i].data(), 0,
                               nullptr));
      }
    }
    check(cudaDeviceSynchronize());
  }

private:
  const Workload &work;
  std::deque<Memory> buffers;
  std::vector<std::vector<void *>> arguments;
};

} // namespace

std::unique_ptr<Runtime> onCuda(Workload &work) { return std::make_unique<CudaRuntime>(work); }

} // namespace bench

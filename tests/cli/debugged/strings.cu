// Compiles a kernel with NVRTC, or loads the PTX file that its argument names, and launches it.

#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>

static const char *source = R"(extern "C" __global__ void twice(int *out) {
  int doubled = 2 * threadIdx.x;
  out[threadIdx.x] = doubled;
}
)";

int main(int argc, char **argv) {
  int *out;
  cudaMallocManaged(&out, 4 * sizeof *out);
  CUmodule module;
  if (argc > 1) {
    cuModuleLoad(&module, argv[1]);
  } else {
    nvrtcProgram program;
    nvrtcCreateProgram(&program, source, "../made up.cu", 0, nullptr, nullptr);
    nvrtcCompileProgram(program, 0, nullptr);
    size_t size;
    nvrtcGetPTXSize(program, &size);
    std::string ptx(size, '\0');
    nvrtcGetPTX(program, ptx.data());
    cuModuleLoadData(&module, ptx.data());
  }
  CUfunction kernel;
  cuModuleGetFunction(&kernel, module, "twice");
  void *arguments[] = {&out};
  cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr);
  cudaDeviceSynchronize();
  std::printf("result %d\n", out[3]);
}

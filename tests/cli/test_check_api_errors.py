"""heddle check tells the errors that a program ignores from those that it handles."""

import unittest

from checking import Checking, lines_of, marked_lines
from workspace import SANITIZER_FLAGS

RUNTIME = r"""
#include <cstdio>
#include <thread>
namespace kernels {
template <int n>
__global__ void nothing(int)
{
}
}
__global__ void nothing() {}
constexpr size_t tooMuch = size_t(1) << 60;
static int failures;
__attribute__((noinline)) void count(cudaError_t error) { failures += error != cudaSuccess; }
__attribute__((noinline)) cudaError_t passOn(float **p) { return cudaMalloc(p, tooMuch); }
__attribute__((noinline)) static void leaveAlone() { asm volatile(""); }

void handled() {
  float *p;
  if (cudaMalloc(&p, tooMuch) != cudaSuccess)
    ++failures;
  count(cudaSetDevice(99));
  count(passOn(&p));
  const cudaError_t kept = cudaStreamDestroy(cudaStream_t(0x1234));
  leaveAlone();
  puts("");
  count(kept);
  cudaGetLastError();

  for (int turn = 0; turn < 3; ++turn) {
    nothing<<<1, 5000>>>();
    count(cudaGetLastError());
  }
  cudaMalloc(&p, tooMuch);
  cudaSetDevice(98);
  count(cudaPeekAtLastError());
  cudaSetDevice(97);
  cudaGetLastError();
}

int main(int argc, char **) {
  handled();
  if (argc > 1)
    return failures != 8;
  std::thread([] {
    cudaSetDevice(96); // ignored, since the last error is each thread's own
    puts("");
  }).join();
  cudaGetLastError();
  float *p;
  cudaMalloc(&p, tooMuch); // ignored
  printf("%f\n", 1.0);
  for (int turn = 0; turn < 6 + argc; ++turn)
    kernels::nothing<2><<<1, 5000>>>(turn); // ignored
  count(cudaDeviceSynchronize());
  cudaStreamCreate(nullptr); // ignored
  return 0;
}
"""

DRIVER = r"""
#include <cuda.h>
#include <stdio.h>
int main(void) {
  CUdeviceptr p = 0;
  CUdevice device;
  CUcontext context;
  CUmemorytype type = CU_MEMORYTYPE_HOST;
  cuMemAlloc(&p, 4); // ignored
  if (cuInit(1) == CUDA_SUCCESS || cuInit(0) || cuDeviceGet(&device, 0))
    return 3;
  cuCtxCreate(&context, 0, device);
  cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)&p);
  cuStreamCreate(NULL, 0); // ignored
  printf("%d\n", type);
  return 0;
}
"""

OPENCL = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
static void CL_CALLBACK hear(const char *text, const void *a, size_t b, void *c) { puts(text); }
int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  cl_uint count = 0;
  cl_int error;
  char log[4096];
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context heard = clCreateContext(NULL, 1, &device, hear, NULL, NULL);
  clCreateBuffer(heard, 0, 0, NULL, NULL);

  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  clCreateBuffer(context, 0, 0, NULL, &error);
  if (error == CL_SUCCESS || clCreateBuffer(context, 0, 0, NULL, NULL))
    return 3;
  const char *sources[] = {"wrong", "kernel void k(int n) {}"};
  cl_program wrong = clCreateProgramWithSource(context, 1, sources, NULL, NULL);
  clBuildProgram(wrong, 0, NULL, NULL, NULL, NULL);
  clGetProgramBuildInfo(wrong, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, sources + 1, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS)
    return 4;
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  if (clSetKernelArg(kernel, 7, 4, &count) == CL_SUCCESS)
    return 5;

  size_t size = 1;
  clSetKernelArg(kernel, 0, 1, &count); // ignored
  clFlush(queue);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL); // ignored
  clCreateBuffer(context, 0, 0, NULL, NULL); // ignored
  clBuildProgram(wrong, 0, NULL, NULL, NULL, NULL); // ignored
  return 0;
}
"""

FAULT = r"""
#include <cassert>
#include <cstring>
#include <unistd.h>
__global__ void insist(int n) { assert(n > 0); }
int main(int, char **words) {
  insist<<<64, 32>>>(0); // launch
  const char how = words[1][0];
  if (how == 'n')
    return sleep(1), 0;
  if (how == 't' && cudaDeviceSynchronize() == cudaSuccess)
    return 3;
  cudaDeviceSynchronize(); // ignored
  cudaStreamSynchronize(nullptr);
  if (how == 'f' && cudaGetLastError() != cudaErrorAssert)
    return 4;
  cudaDeviceReset();
  return 0;
}
"""


class ApiErrors(Checking):
    def test_the_runtime(self) -> None:
        self.write("a.cu", RUNTIME)
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                self.cc(level, "a.cu", "-o", "app")
                self.assertEqual(self.check("./app", "handled", status=0)["findings"], [])
                report = self.check("./app")
                self.assertEqual(lines_of(report), marked_lines(RUNTIME))
                self.assertEqual(
                    [
                        (f["kind"], f["count"], f["message"].split(",")[0])
                        for f in report["findings"]
                    ],
                    [
                        ("api-error", 1, "cudaSetDevice failed with cudaErrorInvalidDevice"),
                        ("api-error", 1, "cudaMalloc failed with cudaErrorMemoryAllocation"),
                        ("api-error", 7, "a launch failed with cudaErrorInvalidConfiguration"),
                        ("api-error", 1, "cudaStreamCreate failed with cudaErrorInvalidValue"),
                    ],
                )
        self.assertEqual(self.check("--checks=no-api-errors", "./app", status=0)["findings"], [])

    def test_the_driver(self) -> None:
        self.write("a.c", DRIVER)
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                self.cc(level, "a.c", "-lcuda", "-o", "app")
                self.assertEqual(lines_of(self.check("./app")), marked_lines(DRIVER))
                self.assertIn("cuMemAlloc failed with CUDA_ERROR_NOT_INITIALIZED", self.shown)

    def test_opencl(self) -> None:
        self.write("a.c", OPENCL)
        compiler = ["clang-22", *SANITIZER_FLAGS] if self.is_sanitized else ["gcc"]
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                self.call(*compiler, level, "-g", "a.c", "-lOpenCL", "-o", "app")
                self.assertEqual(lines_of(self.check("./app")), marked_lines(OPENCL))
                self.assertIn("clSetKernelArg failed with CL_INVALID_ARG_SIZE", self.shown)

    def test_a_kernels_fault(self) -> None:
        self.write("a.cu", FAULT)
        for how in ("tested", "fetched"):
            self.assertEqual(self.check("a.cu", how, status=0)["findings"], [])
        report = self.check("a.cu", "discarded")
        self.assertEqual(lines_of(report), marked_lines(FAULT))
        self.assertEqual(report["findings"][0]["kernel"], "insist")
        self.assertIn("cudaDeviceSynchronize reported cudaErrorAssert", self.shown)
        self.assertEqual(lines_of(self.check("a.cu", "never")), marked_lines(FAULT, "// launch"))


if __name__ == "__main__":
    unittest.main()

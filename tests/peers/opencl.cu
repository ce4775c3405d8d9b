// OpenCL sees as many devices, and one context may have them all.

#define CL_TARGET_OPENCL_VERSION 300

#include "check.h"

#include <CL/cl.h>

#define CHECK_CL(...) CHECK_EQ((__VA_ARGS__), CL_SUCCESS)

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id devices[4] = {};
  cl_uint count = 0;
  CHECK_CL(clGetPlatformIDs(1, &platform, nullptr));
  CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 4, devices, &count));
  CHECK_EQ(count, 1U);
  CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 4, devices, &count));
  CHECK_EQ(count, 3U);
  const cl_context context = clCreateContext(nullptr, count, devices, nullptr, nullptr, nullptr);

  const char *source = "kernel void append(global int *n, int digit) { *n = *n * 10 + digit; }";
  const cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  CHECK_CL(clBuildProgram(program, 1, &devices[0], "", nullptr, nullptr));
  cl_build_status status = CL_BUILD_ERROR;
  CHECK_CL(clGetProgramBuildInfo(program, devices[1], CL_PROGRAM_BUILD_STATUS, sizeof status,
                                 &status, nullptr));
  CHECK_EQ(status, CL_BUILD_NONE);
  CHECK_EQ(clBuildProgram(program, 1, &devices[1], "-DOTHER", nullptr, nullptr),
           CL_INVALID_OPERATION);
  CHECK_CL(clBuildProgram(program, 2, &devices[1], "", nullptr, nullptr));

  int value = 1;
  const cl_mem number = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, &value, nullptr);
  const cl_kernel kernel = clCreateKernel(program, "append", nullptr);
  CHECK_CL(clSetKernelArg(kernel, 0, sizeof number, &number));
  cl_command_queue queue = nullptr;
  cl_event last = nullptr;
  for (int index = 0; index < 3; ++index) {
    queue = clCreateCommandQueueWithProperties(context, devices[index], nullptr, nullptr);
    const size_t one = 1;
    const cl_event before = last;
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof index, &index));
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, before ? 1 : 0,
                                    before ? &before : nullptr, &last));
  }
  CHECK_CL(clEnqueueReadBuffer(queue, number, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr));
  CHECK_EQ(value, 1012);

  // A program from one device's binary has only that device.
  size_t sizes[3] = {};
  CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, nullptr));
  std::vector<unsigned char> binary(sizes[2]);
  const unsigned char *places[3] = {nullptr, nullptr, binary.data()};
  CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof places, places, nullptr));
  const cl_program loaded =
      clCreateProgramWithBinary(context, 1, &devices[2], &sizes[2], &places[2], nullptr, nullptr);
  CHECK_CL(clGetProgramInfo(loaded, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, nullptr));
  CHECK_EQ(count, 1U);
  CHECK_EQ(clBuildProgram(loaded, 1, &devices[0], "", nullptr, nullptr), CL_INVALID_DEVICE);
  CHECK_CL(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
}

// A host for OpenCL's cases. A kernel's lines are those of the case's own file, and the kernels are
// built with MENDED and FAULTY as the host is.

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include "case.h"

#include <CL/cl.h>
#include <string.h>

/// Makes a value an argument in local memory.
struct Local {
  size_t bytes;
};

struct Range {
  size_t global;
  size_t local = 0;
};

class OpenCl {
public:
  /// `source` is a raw string that begins on the line of the call.
  explicit OpenCl(const char *source, const char *options = "", int line = __builtin_LINE(),
                  const char *file = __builtin_FILE()) {
    cl_platform_id platform;
    REQUIRE(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS);
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = makeQueue();

    char head[4096];
    snprintf(head, sizeof head, "%s\n#line %d \"%s\"\n",
             FAULTY("#define FAULTY(faulty, mended) faulty",
                    "#define MENDED\n#define FAULTY(faulty, mended) mended"),
             line, file);
    const char *parts[] = {head, source};
    program = clCreateProgramWithSource(context, 2, parts, nullptr, nullptr);
    if (clBuildProgram(program, 1, &device, options, nullptr, nullptr) != CL_SUCCESS) {
      static char log[65536];
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
      puts(log);
      exit(3);
    }
  }

  OpenCl(const OpenCl &) = delete;

  ~OpenCl() {
    clFinish(queue);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  cl_command_queue makeQueue(cl_command_queue_properties flags = 0) const {
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    return clCreateCommandQueueWithProperties(context, device, properties, nullptr);
  }

  /// Without `values`, its bytes have none.
  cl_mem buffer(size_t bytes, const void *values = nullptr) const {
    cl_mem made = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
    if (values != nullptr)
      REQUIRE(clEnqueueWriteBuffer(queue, made, CL_TRUE, 0, bytes, values, 0, nullptr, nullptr) ==
              CL_SUCCESS);
    return made;
  }

  /// An argument is a buffer, a pointer to shared virtual memory, a Local or a plain value. The
  /// caller releases the event.
  cl_event launchAfter(cl_command_queue in, cl_event awaited, const char *name, Range range,
                       const auto &...arguments) const {
    cl_kernel kernel = clCreateKernel(program, name, nullptr);
    cl_uint index = 0;
    (REQUIRE(set(kernel, index++, arguments) == CL_SUCCESS), ...);
    cl_event event;
    REQUIRE(clEnqueueNDRangeKernel(in, kernel, 1, nullptr, &range.global,
                                   range.local != 0 ? &range.local : nullptr, awaited != nullptr,
                                   awaited != nullptr ? &awaited : nullptr, &event) == CL_SUCCESS);
    clReleaseKernel(kernel);
    return event;
  }

  void launchIn(cl_command_queue in, const char *name, Range range,
                const auto &...arguments) const {
    clReleaseEvent(launchAfter(in, nullptr, name, range, arguments...));
  }

  void launch(const char *name, Range range, const auto &...arguments) const {
    launchIn(queue, name, range, arguments...);
  }

  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program program;

private:
  static cl_int set(cl_kernel kernel, cl_uint index, const auto &value) {
    return clSetKernelArg(kernel, index, sizeof value, &value);
  }
  static cl_int set(cl_kernel kernel, cl_uint index, const cl_mem &value) {
    return clSetKernelArg(kernel, index, sizeof value, &value);
  }
  static cl_int set(cl_kernel kernel, cl_uint index, const Local &local) {
    return clSetKernelArg(kernel, index, local.bytes, nullptr);
  }
  template <typename T>
  static cl_int set(cl_kernel kernel, cl_uint index, T *const &pointer) {
    return clSetKernelArgSVMPointer(kernel, index, pointer);
  }
};

// Counts bytes with OpenCL. Each work-group keeps its own counts in local memory, and adds them to
// the totals at its end. It needs the headers of ocl-icd-opencl-dev.
//
//   cc histogram.c -lOpenCL -o histogram && heddle run ./histogram

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { Bytes = 1 << 22, Bins = 256, Groups = 64 };

static const char *source =
    "kernel void histogram(global const uchar *bytes, uint count, global uint *totals) {\n"
    "  local uint counts[256];\n"
    "  const uint bin = get_local_id(0);\n"
    "  counts[bin] = 0;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  for (uint i = get_global_id(0); i < count; i += get_global_size(0))\n"
    "    atomic_inc(&counts[bytes[i]]);\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  atomic_add(&totals[bin], counts[bin]);\n"
    "}\n";

static void check(cl_int error, const char *step) {
  if (error != CL_SUCCESS) {
    fprintf(stderr, "OpenCL error %d while %s\n", error, step);
    exit(1);
  }
}

static cl_kernel buildKernel(cl_context context, cl_device_id device) {
  cl_int error;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  check(error, "reading the source");
  error = clBuildProgram(program, 1, &device, "", NULL, NULL);
  if (error != CL_SUCCESS) {
    char log[16384] = "";
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
  }
  check(error, "building");
  cl_kernel kernel = clCreateKernel(program, "histogram", &error);
  check(error, "finding the kernel");
  clReleaseProgram(program);
  return kernel;
}

static cl_mem copyOf(cl_context context, void *data, size_t size) {
  cl_int error;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, &error);
  check(error, "making a buffer");
  return buffer;
}

int main(void) {
  static cl_uchar bytes[Bytes];
  cl_uint expected[Bins] = {0}, totals[Bins] = {0};
  for (int i = 0; i < Bytes; ++i)
    ++expected[bytes[i] = rand() % Bins];

  cl_platform_id platform;
  cl_device_id device;
  char name[256];
  check(clGetPlatformIDs(1, &platform, NULL), "looking for a driver (try `heddle run`)");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "looking for a device");
  check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "asking its name");
  cl_int error;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  check(error, "making a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
  check(error, "making a queue");

  cl_kernel kernel = buildKernel(context, device);
  cl_mem input = copyOf(context, bytes, sizeof bytes);
  cl_mem output = copyOf(context, totals, sizeof totals);
  const cl_uint count = Bytes;
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &input), "passing the bytes");
  check(clSetKernelArg(kernel, 1, sizeof count, &count), "passing their count");
  check(clSetKernelArg(kernel, 2, sizeof(cl_mem), &output), "passing the totals");
  const size_t group = Bins, range = Groups * group;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &range, &group, 0, NULL, NULL), "launching");
  check(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof totals, totals, 0, NULL, NULL),
        "reading the totals");

  clReleaseMemObject(input);
  clReleaseMemObject(output);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  int right = 0;
  for (int bin = 0; bin < Bins; ++bin)
    right += totals[bin] == expected[bin];
  printf("%d bytes on %s: %d of %d counts are right\n", Bytes, name, right, Bins);
  return right != Bins;
}

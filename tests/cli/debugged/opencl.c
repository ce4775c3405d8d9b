// Builds a kernel from a string, or from the SPIR-V that its argument names, and runs it over a
// range with an offset.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

static const char *source = "constant int bias[2] = {10, 20};\n"
                            "float4 spread(float x) {\n"
                            "  return (float4)(x, x + 1, x + 2, x + 3);\n"
                            "}\n"
                            "kernel void mirror(global int *out, local int *scratch) {\n"
                            "  local int tile[4];\n"
                            "  int place = get_local_id(0);\n"
                            "  float4 wide = spread(place);\n"
                            "  tile[place] = scratch[place] = get_global_id(0);\n"
                            "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "  out[get_global_id(0)] = tile[3 - place] + bias[1] + wide.y;\n"
                            "}\n";

static cl_program load(cl_context context, const char *path) {
  static char code[1 << 16];
  const size_t bytes = fread(code, 1, sizeof code, fopen(path, "rb"));
  return clCreateProgramWithIL(context, code, bytes, NULL);
}

int main(int argc, char **argv) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = argc > 1 ? load(context, argv[1])
                                : clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "mirror", NULL);

  int out[16];
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof out, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, 4 * sizeof(int), NULL);
  const size_t offset = 2, items = 12, group = 4;
  clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &items, &group, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL);
  printf("result %d\n", out[7]);
}

// Kernels' views of buffers: their parts, their values, and the host's own memory.

#define HEDDLE_ANNOTATIONS 1
#include "opencl.h"

#include <heddle/check.h>

int host[64];

int main() {
  const OpenCl cl(R"(
    kernel void inPart(global int *to) {
      to[get_global_id(0)] = 1; // expect: out-of-bounds kernel=inPart
    }
    kernel void inHost(global int *to) {
      to[get_global_id(0)] = 1; // expect: out-of-bounds kernel=inHost
    }
    kernel void inBlock(global int *to) {
      to[get_global_id(0)] = 1; // expect: out-of-bounds kernel=inBlock
    }
    kernel void follow(global int *data) {
      if (data[get_global_id(0)] == 7) // expect: uninitialized
        data[get_global_id(0)] = 0;
    }
    kernel void store(global int *to) {
      to[get_global_id(0)] = get_global_id(0); // at: store
    }
    kernel void change(global int *to) {
      to[get_global_id(0)] = -1; // expect: race with=store
    })");

  cl_mem whole = cl.buffer(1024);
  const cl_buffer_region region{256, 256};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  cl.launch("inPart", {FAULTY(65, 64)}, part);

  cl_mem own = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, 128, host, nullptr);
  cl.launch("inHost", {FAULTY(33, 32)}, own);

  auto *pool = static_cast<int *>(clSVMAlloc(cl.context, 0, 256, 0));
  heddleAnnotateAllocate(pool, 32, "block");
  cl.launch("inBlock", {FAULTY(9, 8)}, pool);

  void *mapped = clEnqueueMapBuffer(cl.queue, whole, CL_TRUE, CL_MAP_WRITE, 0, FAULTY(28, 32), 0,
                                    nullptr, nullptr, nullptr);
  memset(mapped, 0, FAULTY(28, 32));
  clEnqueueUnmapMemObject(cl.queue, whole, mapped, 0, nullptr, nullptr);
  cl.launch("follow", {8}, whole);
  clFinish(cl.queue);

  cl_command_queue other = cl.makeQueue();
  [[maybe_unused]] cl_event stored = cl.launchAfter(cl.queue, nullptr, "store", {65}, whole);
  cl.launchAfter(other, FAULTY(nullptr, stored), "change", {1}, part);
  clFinish(other);
  clFinish(cl.queue);

  clSVMFree(cl.context, pool);
  clReleaseMemObject(own);
  clReleaseMemObject(part);
  clReleaseMemObject(whole);
}

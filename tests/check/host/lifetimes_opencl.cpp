// options: --checks no-api-errors

#include "opencl.h"

char host[256];

void releasesTwice(const OpenCl &cl) {
  cl_mem buffer = cl.buffer(16);
  MENDED_BY(clRetainMemObject(buffer));
  clReleaseMemObject(buffer); // at: first
  clReleaseMemObject(buffer); // expect: use-after-free with=first says="second time"
}

void usesAfterTheRelease(const OpenCl &cl) {
  cl_mem buffer = cl.buffer(16);
  MARRED_BY(clReleaseMemObject(buffer)); // at: released
  clEnqueueWriteBuffer(cl.queue, buffer, 1, 0, 16, host, 0, 0, 0); // expect: use-after-free with=released
  MENDED_BY(clReleaseMemObject(buffer));
}

void readsTooMuch(const OpenCl &cl) {
  cl_mem buffer = cl.buffer(16); // at: small
  const size_t bytes = FAULTY(16, 8);
  clEnqueueReadBuffer(cl.queue, buffer, 1, 8, bytes, host, 0, 0, 0); // expect: out-of-bounds with=small
  clReleaseMemObject(buffer);
}

void freesSharedMemoryEarly(const OpenCl &cl) {
  void *data = clSVMAlloc(cl.context, 0, 16, 0);
  clEnqueueSVMMemFill(cl.queue, data, host, 1, 16, 0, 0, 0); // expect: use-after-free with=early
  MENDED_BY(clFinish(cl.queue));
  clSVMFree(cl.context, data);                  // at: early
  clSVMFree(cl.context, FAULTY(data, nullptr)); // expect: use-after-free says="second time"
}

void freesSharedMemoryInTheQueue(const OpenCl &cl) {
  void *data = clSVMAlloc(cl.context, 0, 16, 0);
  clEnqueueSVMMemFill(cl.queue, data, host, 1, 16, 0, 0, 0);
  clEnqueueSVMFree(cl.queue, 1, &data, nullptr, nullptr, 0, 0, 0);
}

void leaks(const OpenCl &cl) {
  [[maybe_unused]] cl_mem buffer = cl.buffer(16); // expect: leak
  MENDED_BY(clReleaseMemObject(buffer));
  [[maybe_unused]] void *data = clSVMAlloc(cl.context, 0, 16, 0); // expect: leak
  MENDED_BY(clSVMFree(cl.context, data));
}

/// A buffer that only a command still holds is no leak.
void releasesWhatIsInUse(const OpenCl &cl) {
  cl_mem buffer = cl.buffer(16);
  cl_event never = clCreateUserEvent(cl.context, nullptr);
  clEnqueueFillBuffer(cl.makeQueue(), buffer, host, 1, 0, 16, 1, &never, 0);
  clReleaseMemObject(buffer);
}

int main() {
  const OpenCl cl("");
  releasesTwice(cl);
  usesAfterTheRelease(cl);
  readsTooMuch(cl);
  freesSharedMemoryEarly(cl);
  freesSharedMemoryInTheQueue(cl);
  leaks(cl);
  releasesWhatIsInUse(cl);
}

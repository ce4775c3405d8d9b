// A race on the program's own memory, here its stack, is reported even if no call follows.

#include "opencl.h"

#include <unistd.h>

int main() {
  const OpenCl cl("");
  char result[65536] = {};
  cl_mem buffer = cl.buffer(sizeof result, result);
  clEnqueueReadBuffer(cl.queue, buffer, FAULTY(0, 1), 0, sizeof result, result, 0, 0, 0); // at: read
  _exit(result[32768]); // expect: race with=read
}

// Commands in two queues or out of order, and a host that forgets to wait for them.

#include "opencl.h"

#include <atomic>
#include <initializer_list>
#include <unistd.h>

constexpr size_t size = 65536;
cl_mem buffer;
cl_command_queue second, unordered;
const char value = 7;
cl_event awaited, filled;

// A macro, so that each fill has a line of its own.
#define fillAfter(event, queue, offset, bytes)                                                     \
  REQUIRE(awaited = event, clEnqueueFillBuffer(queue, buffer, &value, 1, offset, bytes, awaited != nullptr, \
                                               awaited != nullptr ? &awaited : nullptr, &filled) == CL_SUCCESS)
#define fill(queue, offset, bytes) fillAfter(nullptr, queue, offset, bytes)

void usesTwoQueues(const OpenCl &cl) {
  fill(cl.queue, 0, 8);                             // at: first
  fillAfter(FAULTY(nullptr, filled), second, 7, 8); // expect: race with=first offset=7
}

void runsOutOfOrder(const OpenCl &) {
  fill(unordered, 100, 8); // at: unordered
  usleep(10000);
  // So many that the first is retired.
  for (size_t index = 0; index < 70; ++index)
    fill(unordered, index, 1);
  MENDED_BY(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, nullptr));
  fill(unordered, 100, 1); // expect: race with=unordered
}

void finishesWhatWasRetired(const OpenCl &cl) {
  for (size_t index = 0; index < 64; ++index)
    fill(unordered, index, 1);
  clFinish(unordered);
  fill(cl.queue, 0, 64);
}

void opensAGate(const OpenCl &cl) {
  cl_event gate = clCreateUserEvent(cl.context, nullptr);
  fillAfter(gate, second, 0, 8); // expect: race with=beforeGate
  fill(cl.queue, 0, 8);          // at: beforeGate
  MENDED_BY(clFinish(cl.queue));
  clSetUserEventStatus(gate, CL_COMPLETE);
}

void readsWithoutBlocking(const OpenCl &cl) {
  char *result = static_cast<char *>(malloc(size));
  fill(cl.queue, 0, size);
  clEnqueueReadBuffer(cl.queue, buffer, FAULTY(0, 1), 0, size, result, 0, 0, 0); // at: read
  REQUIRE(result[size / 2] == 7); // expect: race with=read
  clFinish(cl.queue);
  free(result);
}

void mapsWithoutBlocking(const OpenCl &cl) {
  fill(cl.queue, 0, size); // at: filled
  auto *bytes = static_cast<char *>(
      clEnqueueMapBuffer(cl.queue, buffer, FAULTY(0, 1), CL_MAP_READ, 0, size, 0, 0, 0, 0));
  REQUIRE(bytes[0] == 7); // expect: race with=filled
  clEnqueueUnmapMemObject(cl.queue, buffer, bytes, 0, 0, 0);
}

void hearsFromADestructor(const OpenCl &cl) {
  static char own[size];
  static std::atomic<bool> isGone;
  cl_mem view = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, size, own, nullptr);
  clSetMemObjectDestructorCallback(view, [](cl_mem, void *) { isGone = true; }, nullptr);
  clEnqueueFillBuffer(cl.queue, view, &value, 1, 0, size, 0, nullptr, nullptr);
  usleep(10000);
  clReleaseMemObject(view);
  while (!isGone) {
  }
  REQUIRE(own[size / 2] == value);
}

int main() {
  const OpenCl cl("");
  buffer = cl.buffer(size);
  second = cl.makeQueue();
  unordered = cl.makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (const auto scene : {usesTwoQueues, runsOutOfOrder, finishesWhatWasRetired, opensAGate,
                           readsWithoutBlocking, mapsWithoutBlocking, hearsFromADestructor}) {
    scene(cl);
    for (cl_command_queue queue : {cl.queue, second, unordered})
      REQUIRE(clFinish(queue) == CL_SUCCESS);
  }
  clReleaseMemObject(buffer);
}

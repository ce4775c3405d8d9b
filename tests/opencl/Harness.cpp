#include "Harness.h"

#include <mutex>
#include <stdexcept>
#include <utility>

namespace harness {
namespace {

std::mutex sentenceMutex;
std::string sentence;

void CL_CALLBACK hear(const char *text, const void * /*details*/, size_t /*bytes*/,
                      void * /*data*/) {
  const std::scoped_lock held(sentenceMutex);
  sentence = text;
}

template <typename Element>
const Element *dataOf(const std::vector<Element> &list) {
  return list.empty() ? nullptr : list.data();
}

} // namespace

cl_platform_id platform() {
  cl_platform_id first = nullptr;
  check(clGetPlatformIDs(1, &first, nullptr));
  return first;
}

cl_device_id device() {
  cl_device_id first = nullptr;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 1, &first, nullptr));
  return first;
}

cl_context context() {
  cl_device_id only = device();
  static cl_context made = create(clCreateContext, nullptr, 1, &only, hear, nullptr);
  return made;
}

cl_command_queue queue() {
  static cl_command_queue made = create(clCreateCommandQueue, context(), device(), 0);
  return made;
}

std::string takeSentence() {
  const std::scoped_lock held(sentenceMutex);
  return std::exchange(sentence, "");
}

void check(cl_int code, std::source_location where) {
  if (code != CL_SUCCESS)
    throw std::runtime_error(std::string(where.file_name()) + ":" + std::to_string(where.line()) +
                             ": error " + std::to_string(code) + ": " + takeSentence());
}

Program programOf(const std::string &source) {
  const char *text = source.c_str();
  return create(clCreateProgramWithSource, context(), 1, &text, nullptr);
}

std::string logOf(cl_program program) {
  return askText(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG);
}

Program build(const Program &program, const std::string &options) {
  if (clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error("the build failed:\n" + logOf(program));
  return program;
}

cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const Range &range,
               const std::vector<cl_event> &awaited, cl_event *event) {
  return clEnqueueNDRangeKernel(queue, kernel, range.global.size(), dataOf(range.offset),
                                dataOf(range.global), dataOf(range.local), awaited.size(),
                                dataOf(awaited), event);
}

} // namespace harness

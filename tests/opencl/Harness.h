// What OpenCL's tests share. They use the C API, so that they see its error codes. The helpers here
// throw for a call that fails, which fails the test with the context's sentence.
//
//   const Program program = build("kernel void twice(global int *v) { v[get_global_id(0)] *= 2;
//   }"); const Buffer<int> values({1, 2, 3}); run(program, "twice", {.global = {3}}, values);
//   EXPECT_THAT(values.read(), ElementsAre(2, 4, 6));

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace harness {

// One of each for the process. The platform is whichever the loader has first.
cl_platform_id platform();
cl_device_id device();
cl_context context();
cl_command_queue queue();

/// What the context's callback last heard. It is forgotten then.
std::string takeSentence();

void check(cl_int code, std::source_location where = std::source_location::current());

/// A handle that is released with its last copy.
template <typename Handle, cl_int (*release)(Handle)>
class Owned {
public:
  Owned() = default;
  Owned(Handle handle) {
    if (handle != nullptr)
      owner.reset(handle, release);
  }
  operator Handle() const { return owner.get(); }
  [[nodiscard]] Handle get() const { return owner.get(); }

private:
  std::shared_ptr<std::remove_pointer_t<Handle>> owner;
};

using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Memory = Owned<cl_mem, clReleaseMemObject>;
using Sampler = Owned<cl_sampler, clReleaseSampler>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;

/// Calls a function whose last parameter receives the error: create(clCreateUserEvent, context()).
template <typename Result, typename... Parameters>
Result create(Result (*function)(Parameters...), auto... arguments) {
  cl_int error = CL_INVALID_VALUE;
  Result result = function(arguments..., &error);
  check(error);
  return result;
}

/// The error of such a call.
template <typename Result, typename... Parameters>
cl_int errorOf(Result (*function)(Parameters...), auto... arguments) {
  cl_int error = CL_SUCCESS;
  const Result result = function(arguments..., &error);
  EXPECT_EQ(result == nullptr, error != CL_SUCCESS);
  return error;
}

// The answers of queries: ask<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_ADDRESS_BITS).
template <typename Value>
std::vector<Value> askList(auto query, auto... arguments) {
  constexpr size_t step = sizeof(Value); // NOLINT(bugprone-sizeof-expression)
  size_t bytes = 0;
  check(query(arguments..., 0, nullptr, &bytes));
  EXPECT_EQ(bytes % step, 0U);
  std::vector<Value> values(bytes / step);
  check(query(arguments..., bytes, values.data(), nullptr));
  return values;
}
template <typename Value>
Value ask(auto query, auto... arguments) {
  const std::vector<Value> values = askList<Value>(query, arguments...);
  EXPECT_EQ(values.size(), 1U);
  return values.at(0);
}
std::string askText(auto query, auto... arguments) {
  return askList<char>(query, arguments...).data();
}

template <typename Element>
class Buffer : public Memory {
public:
  explicit Buffer(const std::vector<Element> &values)
      : Memory(create(clCreateBuffer, context(), CL_MEM_COPY_HOST_PTR,
                      values.size() * sizeof(Element), const_cast<Element *>(values.data()))),
        count(values.size()) {}
  explicit Buffer(std::initializer_list<Element> values) : Buffer(std::vector<Element>(values)) {}
  /// Of zeros.
  explicit Buffer(size_t count) : Buffer(std::vector<Element>(count)) {}

  [[nodiscard]] std::vector<Element> read() const {
    std::vector<Element> values(count);
    check(clEnqueueReadBuffer(queue(), *this, CL_TRUE, 0, count * sizeof(Element), values.data(), 0,
                              nullptr, nullptr));
    return values;
  }

private:
  size_t count;
};

[[nodiscard]] Program programOf(const std::string &source);
[[nodiscard]] std::string logOf(cl_program program);
/// Throws with the log if the build fails.
Program build(const Program &program, const std::string &options = "");
inline Program build(const std::string &source, const std::string &options = "") {
  return build(programOf(source), options);
}

/// An argument that is so many bytes of local memory.
struct Local {
  size_t bytes;
};

template <typename Value>
void setArgument(cl_kernel kernel, cl_uint index, const Value &value) {
  if constexpr (std::is_same_v<Value, Local>)
    check(clSetKernelArg(kernel, index, value.bytes, nullptr));
  else if constexpr (requires { value.get(); })
    setArgument(kernel, index, value.get());
  else
    check(
        clSetKernelArg(kernel, index, sizeof(Value), &value)); // NOLINT(bugprone-sizeof-expression)
}

Kernel kernelOf(cl_program program, const std::string &name, const auto &...arguments) {
  const Kernel kernel = create(clCreateKernel, program, name.c_str());
  [[maybe_unused]] cl_uint index = 0;
  (setArgument(kernel, index++, arguments), ...);
  return kernel;
}

/// `global` has the dimensions. The others may be empty.
struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local{};
  std::vector<size_t> offset{};
};

cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const Range &range,
               const std::vector<cl_event> &awaited = {}, cl_event *event = nullptr);

/// Runs the kernel, and waits for it.
void run(cl_program program, const std::string &name, const Range &range,
         const auto &...arguments) {
  check(enqueue(queue(), kernelOf(program, name, arguments...), range));
  check(clFinish(queue()));
}

} // namespace harness

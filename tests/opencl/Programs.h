// The other ways to a program than clBuildProgram of a source.

#pragma once

#include "Harness.h"

namespace harness {

inline cl_int tryBuild(cl_program program, const std::string &options = "") {
  return clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
}

/// The log of a build that must fail.
inline std::string failureOf(const Program &program, const std::string &options = "") {
  EXPECT_EQ(tryBuild(program, options), CL_BUILD_PROGRAM_FAILURE);
  return logOf(program);
}

inline Program compiled(const Program &program, const std::string &options = "") {
  if (clCompileProgram(program, 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr))
    throw std::runtime_error(logOf(program));
  return program;
}
inline Program compiled(const std::string &source, const std::string &options = "") {
  return compiled(programOf(source), options);
}

inline Program tryLink(const std::vector<Program> &inputs, const char *options, cl_int &error) {
  const std::vector<cl_program> handles(inputs.begin(), inputs.end());
  return clLinkProgram(context(), 0, nullptr, options, handles.size(), handles.data(), nullptr,
                       nullptr, &error);
}
inline Program linked(const std::vector<Program> &inputs, const char *options = "") {
  cl_int error = CL_SUCCESS;
  const Program program = tryLink(inputs, options, error);
  if (error != CL_SUCCESS)
    throw std::runtime_error(program.get() ? logOf(program) : takeSentence());
  return program;
}

/// The log of a link that must fail.
inline std::string linkFailureOf(const std::vector<Program> &inputs) {
  cl_int error = CL_SUCCESS;
  const Program program = tryLink(inputs, "", error);
  EXPECT_EQ(error, CL_LINK_PROGRAM_FAILURE);
  return program.get() ? logOf(program) : takeSentence();
}

inline std::string binaryOf(cl_program program) {
  std::string binary(ask<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char *start = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void *>(&start),
                         nullptr));
  return binary;
}

inline Program tryLoad(const std::string &binary, cl_int &error) {
  cl_device_id only = device();
  const size_t size = binary.size();
  const auto *start = reinterpret_cast<const unsigned char *>(binary.data());
  return clCreateProgramWithBinary(context(), 1, &only, &size, &start, nullptr, &error);
}
inline Program loaded(const std::string &binary) {
  cl_int error = CL_SUCCESS;
  const Program program = tryLoad(binary, error);
  check(error);
  return program;
}
/// What the context hears of a binary that must be refused.
inline std::string refusalOf(const std::string &binary) {
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(tryLoad(binary, error).get(), nullptr);
  EXPECT_EQ(error, CL_INVALID_BINARY);
  return takeSentence();
}

/// What one work-item of `kernel void k(global int *out)` writes.
inline int resultOf(cl_program program) {
  const Buffer<int> out(1);
  run(program, "k", {{1}}, out);
  return out.read().front();
}

inline std::string kernelGiving(const std::string &expression) {
  return "kernel void k(global int *out) { *out = " + expression + "; }";
}

} // namespace harness

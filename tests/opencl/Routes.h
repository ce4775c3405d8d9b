// Each case runs twice: from its source, and from the SPIR-V that `heddle compile` makes of that.

#pragma once

#include "Harness.h"
#include "support/Process.h"

namespace harness {

enum class Route { Source, SpirV };

inline std::ostream &operator<<(std::ostream &stream, Route route) {
  return stream << (route == Route::Source ? "Source" : "SpirV");
}

/// What a command writes to the file whose name is added to it.
inline std::string outputOf(std::vector<std::string> command) {
  const heddle::TemporaryDirectory folder;
  command.push_back(folder.path() / "output");
  if (const heddle::ProcessResult result = heddle::runProcess(command); result.status != 0)
    throw std::runtime_error(result.output);
  return heddle::readFile(command.back());
}

class OnEachRoute : public testing::TestWithParam<Route> {
protected:
  static Program compile(const std::string &source, const std::string &options = "",
                         const std::string &version = "-cl-std=CL2.0") {
    if (GetParam() == Route::Source)
      return build(source, version + " " + options);
    const heddle::File file = heddle::File::inMemory("source", source);
    const std::string il = outputOf({HEDDLE_COMMAND, "compile", version, "-x", "cl",
                                     file.procPath(), "--target", "spirv", "-o"});
    return build(create(clCreateProgramWithIL, context(), il.data(), il.size()), options);
  }
};

#define RUN_ON_EACH_ROUTE(Suite)                                                                   \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Route::Source, Route::SpirV),                  \
                           testing::PrintToStringParamName())

inline Queue deviceQueue(cl_queue_properties flags = CL_QUEUE_ON_DEVICE_DEFAULT,
                         cl_queue_properties bytes = 1 << 20) {
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | flags,
      CL_QUEUE_SIZE, bytes, 0};
  return create(clCreateCommandQueueWithProperties, context(), device(), properties);
}

inline Memory pipeOf(cl_uint packetBytes, cl_uint packets) {
  return create(clCreatePipe, context(), 0, packetBytes, packets, nullptr);
}

inline std::vector<int> countTo(int end, int first = 0) {
  std::vector<int> values(end - first);
  std::iota(values.begin(), values.end(), first);
  return values;
}

} // namespace harness

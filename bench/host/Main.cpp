// One contestant of the benchmark: `contestant cuda` or `contestant opencl`. run.py keeps one
// process for each, and lets them take turns. Each line of input gets one line in reply:
//
//   list            ok NAME:BOUND...
//   load NAME       ok
//   demand          ok READ WRITTEN FLOPS PRECISION
//   prepare INDEX   ok                      builds the twin, with that spelling of its indices
//   once INDEX      ok SECONDS BYTES        one run, and the size of its buffers
//   measure INDEX   ok BEST MEDIAN THIRD    in seconds, and only if the results are right
//
// or `error MESSAGE`.

#include "Runtime.h"

#include <array>
#include <chrono>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr double secondsPerTurn = 0.03;
constexpr std::size_t fewestRuns = 2;
constexpr std::array<const char *, 3> boundNames{"memory", "compute", "launch"};

std::string nameOf(const Benchmark &benchmark) {
  return std::filesystem::path(benchmark.file).stem();
}

void check(const Buffer &buffer, const Bytes &bytes) {
  if (bytes == buffer.expected)
    return;
  const Tolerance &tolerance = buffer.tolerance;
  std::vector<double> actual = buffer.numbers(bytes);
  std::vector<double> expected = buffer.numbers(buffer.expected);
  if (tolerance.unordered) {
    std::sort(actual.begin(), actual.end());
    std::sort(expected.begin(), expected.end());
  }
  auto allowed = static_cast<std::size_t>(tolerance.outliers * static_cast<double>(actual.size()));
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double limit = tolerance.units + tolerance.error * (1 + std::abs(expected[i]));
    const bool close = std::abs(actual[i] - expected[i]) <= limit;
    if (!close && allowed-- == 0)
      throw std::runtime_error("wrong result: element " + std::to_string(i) + " is " +
                               std::to_string(actual[i]) + ", not " + std::to_string(expected[i]));
  }
}

class Contestant {
public:
  explicit Contestant(bool openCl) : openCl(openCl) {}

  std::string answer(const std::string &command, const std::string &operand) {
    if (command == "list")
      return list();
    if (command == "load")
      return load(operand);
    if (command == "demand" && runtime)
      return demand();
    if (command == "prepare" && runtime) {
      runtime->prepare(operand);
      return "";
    }
    if (command == "once" && runtime)
      return once(operand);
    if (command == "measure" && runtime)
      return measure(operand);
    throw std::runtime_error("cannot " + command);
  }

private:
  bool openCl;
  Workload work;
  std::unique_ptr<Runtime> runtime;

  static std::string list() {
    std::string reply;
    for (const Benchmark *benchmark : Benchmark::all())
      reply += nameOf(*benchmark) + ":" + boundNames.at(std::size_t(benchmark->bound)) + " ";
    return reply;
  }

  std::string load(const std::string &name) {
    runtime.reset();
    work = {};
    for (const Benchmark *benchmark : Benchmark::all()) {
      if (nameOf(*benchmark) != name)
        continue;
      benchmark->describe(work);
      const auto twin = std::filesystem::path(benchmark->file).replace_extension(".cl");
      runtime = openCl ? onOpenCl(work, twin) : onCuda(work);
      reset(Buffer::Role::Input);
      return "";
    }
    throw std::runtime_error("there is no benchmark named " + name);
  }

  /// Every buffer passes between the memory and the CPU once, or once each way.
  [[nodiscard]] std::string demand() const {
    std::size_t read = 0;
    std::size_t written = 0;
    for (const Buffer &buffer : work.buffers) {
      read += buffer.role != Buffer::Role::Output ? buffer.initial.size() : 0;
      written += buffer.expected.size();
    }
    std::ostringstream reply;
    reply << read << ' ' << written << ' ' << work.flops << (work.inDouble ? " double" : " float");
    return reply.str();
  }

  void reset(Buffer::Role role) {
    for (std::size_t i = 0; i < work.buffers.size(); ++i)
      if (work.buffers[i].role == role)
        runtime->write(i, work.buffers[i].initial);
  }

  double timedRun() {
    reset(Buffer::Role::Updated);
    const auto start = std::chrono::steady_clock::now();
    runtime->run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void checkResults() {
    for (std::size_t i = 0; i < work.buffers.size(); ++i) {
      if (work.buffers[i].role == Buffer::Role::Input)
        continue;
      Bytes actual(work.buffers[i].expected.size());
      runtime->read(i, actual);
      check(work.buffers[i], actual);
    }
  }

  std::string once(const std::string &spelling) {
    runtime->prepare(spelling);
    reset(Buffer::Role::Output);
    const double seconds = timedRun() / work.repeats;
    checkResults();
    std::size_t bytes = 0;
    for (const Buffer &buffer : work.buffers)
      bytes += buffer.initial.size();
    std::ostringstream reply;
    reply << seconds << ' ' << bytes;
    return reply.str();
  }

  std::string measure(const std::string &spelling) {
    runtime->prepare(spelling);
    reset(Buffer::Role::Output);
    // These compile, tune, and wake the workers.
    timedRun();
    timedRun();
    std::vector<double> times;
    for (double spent = 0; spent < secondsPerTurn || times.size() < fewestRuns;)
      spent += times.emplace_back(timedRun());

    checkResults();
    for (double &time : times)
      time /= work.repeats;
    const double third = times.front();
    std::sort(times.begin(), times.end());
    std::ostringstream reply;
    reply << times.front() << ' ' << times[times.size() / 2] << ' ' << third;
    return reply.str();
  }
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  const std::string api = argc == 2 ? argv[1] : "";
  if (api != "cuda" && api != "opencl") {
    std::cerr << "usage: contestant cuda|opencl\n";
    return 2;
  }
  bench::Contestant contestant(api == "opencl");
  for (std::string line; std::getline(std::cin, line);) {
    std::string command;
    std::string operand;
    std::istringstream(line) >> command >> operand;
    std::string reply;
    try {
      reply = "ok " + contestant.answer(command, operand);
    } catch (const std::exception &error) {
      reply = std::string("error ") + error.what();
      std::replace(reply.begin(), reply.end(), '\n', ' ');
    }
    std::cout << reply << '\n' << std::flush;
  }
}

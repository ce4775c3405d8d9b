// heddle check: starts the program with the checker on, and reports from outside it, so that no
// end of the program's can lose the report.

#include "cli/Commands.h"
#include "cli/Run.h"
#include "cli/Supervised.h"
#include "support/Error.h"
#include "support/Process.h"
#include "support/UsageError.h"
#include "tools/check/report/Options.h"
#include "tools/check/report/Record.h"
#include "tools/check/report/Suppressions.h"

#include <fmt/core.h>

#include <unistd.h>

namespace heddle::cli {

namespace fs = std::filesystem;

namespace {

using check::Event;
using check::Report;

constexpr std::chrono::milliseconds newsInterval{50};

/// Standard error may be closed, or a pipe that nobody reads. The files are still due.
void print(const std::string &text) { std::fputs(text.c_str(), stderr); }

/// `%p` is the process id, and `%%` a percent sign.
std::string expand(std::string_view pattern, int process) {
  std::string name;
  while (!pattern.empty()) {
    const bool isProcess = pattern.starts_with("%p");
    name += isProcess ? std::to_string(process) : std::string(1, pattern[0]);
    pattern.remove_prefix(isProcess || pattern.starts_with("%%") ? 2 : 1);
  }
  return name;
}

std::string suppressionsOf(const Report &report) {
  check::Suppressions suppressions;
  for (const Report::Item &item : report.findings)
    suppressions.add(item.bug);
  return suppressions.text();
}

struct Output {
  std::string pattern;
  std::string (*render)(const Report &);

  [[nodiscard]] bool isPerProcess() const { return expand(pattern, 0) != expand(pattern, 1); }

  /// Better now than after a long run.
  void requireWritable() const {
    const fs::path file = expand(pattern, 0);
    std::error_code error;
    const fs::path needed = fs::exists(file, error) ? file : fs::absolute(file).parent_path() / "";
    if (fs::is_directory(file, error))
      errno = EISDIR;
    else if (access(needed.c_str(), W_OK) == 0)
      return;
    usageError(fmt::format("cannot write '{}': {}", pattern, lastSystemError()));
  }

  void write(const Report &report, int process) const {
    const std::string file = expand(pattern, process);
    // Opening these again would cut off what the program wrote there.
    if (file == "/dev/stdout" || file == "-")
      fmt::print("{}", render(report));
    else if (file == "/dev/stderr")
      print(render(report));
    else
      replaceFile(file, render(report));
  }
};

std::vector<Output> outputsOf(const CheckRequest &request) {
  std::vector<Output> outputs{{request.jsonFile, check::jsonOf},
                              {request.sarifFile, check::sarifOf},
                              {request.newSuppressionsFile, suppressionsOf}};
  std::erase_if(outputs, [](const Output &output) { return output.pattern.empty(); });
  for (const Output &output : outputs)
    output.requireWritable();
  return outputs;
}

/// Reads the options, and gives the program's processes a copy of the suppressions, which they find
/// from any folder, even if it came through a pipe.
check::Options prepareChecker(const check::RecordReader &record) {
  if (environmentVariable(check::checksVariable).empty())
    setenv(check::checksVariable, "all", 1);
  setenv(check::recordVariable, record.folder().c_str(), 1);
  check::Options options;
  std::string suppressions;
  try {
    options = check::Options::fromEnvironment();
    suppressions = check::Suppressions::read(options.suppressionFiles).text();
  } catch (const Error &error) {
    throw UsageError(error.what());
  }
  if (!options.suppressionFiles.empty()) {
    const fs::path copy = record.folder() / "suppressions";
    writeFile(copy, suppressions);
    setenv(check::suppressionsVariable, copy.c_str(), 1);
  }
  return options;
}

struct Outcome {
  Ending ending;
  bool hasFindings = false;
};

Outcome supervise(const Program &program, const std::vector<std::string> &command,
                  const std::vector<Output> &outputs) {
  check::RecordReader record;
  const check::Options options = prepareChecker(record);
  Supervised child(program.path, command);
  if (!child)
    failToStart(command[0]);

  Report shown;
  const auto show = [&](std::span<const Event> events) {
    for (const Event &event : events)
      if (shown.add(event))
        print(check::diagnosticOf(event.bug, options.usesColor));
  };
  std::optional<Ending> ending;
  do {
    ending = child.waitFor(newsInterval);
    show(record.readNews());
  } while (!ending);
  const std::vector<Event> events = record.finish();
  show(events);

  Report empty;
  empty.checks = check::namesOf(options.checks);
  (ending->isSignal ? empty.signal : empty.exitStatus) = ending->number;
  Report whole = empty;
  std::map<int, Report> parts;
  for (const Event &event : events) {
    whole.add(event);
    parts.try_emplace(event.process, empty).first->second.add(event);
  }
  if (parts.empty())
    parts.emplace(child.id(), empty);

  print(check::summaryOf(whole, options.usesColor));
  for (const Output &output : outputs)
    if (output.isPerProcess())
      for (const auto &[process, part] : parts)
        output.write(part, process);
    else
      output.write(whole, child.id());
  return {*ending, !whole.findings.empty()};
}

} // namespace

void checkCommand(const Settings &settings, const CheckRequest &request,
                  const std::vector<std::string> &command,
                  const std::vector<std::string> &compilerArguments) {
  const std::vector<Output> outputs = outputsOf(request);
  const Outcome outcome =
      supervise(prepareProgram(settings, command[0], compilerArguments), command, outputs);
  const bool fails = outcome.hasFindings && request.errorStatus != 0;
  (fails ? Ending{request.errorStatus} : outcome.ending).imitate();
}

} // namespace heddle::cli

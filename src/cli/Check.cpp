// heddle check: starts the program with the checker on, and reports from outside it, so that no
// end of the program's can lose the report.

#include "cli/Commands.h"
#include "cli/ReportFile.h"
#include "cli/Run.h"
#include "cli/Supervised.h"
#include "cli/Telling.h"
#include "support/Error.h"
#include "support/Process.h"
#include "support/Tools.h"
#include "support/UsageError.h"
#include "tools/check/report/Options.h"
#include "tools/check/report/Record.h"
#include "tools/check/report/Suppressions.h"

namespace heddle::cli {

namespace fs = std::filesystem;

namespace {

using check::Event;
using check::Report;

constexpr std::chrono::milliseconds newsInterval{50};

std::string suppressionsOf(const Report &report) {
  check::Suppressions suppressions;
  for (const Report::Item &item : report.findings)
    suppressions.add(item.bug);
  return suppressions.text();
}

struct Output {
  ReportFile file;
  std::string (*render)(const Report &);
};

std::vector<Output> outputsOf(const CheckRequest &request) {
  std::vector<Output> outputs{{ReportFile(request.jsonFile), check::jsonOf},
                              {ReportFile(request.sarifFile), check::sarifOf},
                              {ReportFile(request.newSuppressionsFile), suppressionsOf}};
  std::erase_if(outputs, [](const Output &output) { return !output.file; });
  return outputs;
}

/// Reads the options, and gives the program's processes a copy of the suppressions, which they find
/// from any folder, even if it came through a pipe.
check::Options prepareChecker(const check::RecordReader &record) {
  if (environmentVariable(checkVariable).empty())
    setenv(checkVariable, "all", 1);
  // Mesa then records each draw inside the program's own call, which a finding can name.
  setenv("GALLIUM_THREAD", "0", 0);
  setenv(check::recordVariable, record.folder().c_str(), 1);
  check::Options options;
  std::string suppressions;
  try {
    options = check::Options::fromEnvironment();
    for (auto &file : options.suppressionFiles)
      file = inputForOwnRank(file);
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
        tell(check::diagnosticOf(event.bug, options.usesColor),
             rankNotedIn(record.folder(), event.process));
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
  empty.rank = Subject().rank;
  Report whole = empty;
  for (const Event &event : events)
    whole.add(event);

  tell(check::summaryOf(whole, options.usesColor));
  for (const Output &output : outputs) {
    std::map<std::string, std::pair<Subject, Report>> parts;
    for (const Event &event : events) {
      const Subject subject = subjectOf(event.process, record.folder());
      Report &part =
          parts.try_emplace(output.file.nameFor(subject), subject, empty).first->second.second;
      part.add(event);
      if (output.file.isInParts() && subject.rank)
        part.rank = subject.rank;
    }
    if (parts.empty())
      output.file.write(output.render(empty), {child.id()});
    for (const auto &[name, part] : parts)
      output.file.write(output.render(part.second), part.first);
  }
  return {*ending, !whole.findings.empty()};
}

} // namespace

void checkCommand(const Settings &settings, const CheckRequest &request,
                  const std::vector<std::string> &command,
                  const std::vector<std::string> &compilerArguments) {
  const std::vector<Output> outputs = outputsOf(request);
  for (const Output &output : outputs)
    output.file.spare(command[0], "the program");
  const Outcome outcome =
      supervise(prepareProgram(settings, command[0], compilerArguments), command, outputs);
  const bool fails = outcome.hasFindings && request.errorStatus != 0;
  (fails ? Ending{request.errorStatus} : outcome.ending).imitate();
}

} // namespace heddle::cli

// heddle profile: starts the program with the profiler on, and reports from outside it, so that no
// end of the program's can lose the counts.

#include "cli/Commands.h"
#include "cli/ReportFile.h"
#include "cli/Run.h"
#include "cli/Supervised.h"
#include "cli/Telling.h"
#include "models/Catalogue.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Text.h"
#include "support/Tools.h"
#include "support/UsageError.h"
#include "tools/common/Printable.h"
#include "tools/common/Screen.h"
#include "tools/profile/record/Order.h"
#include "tools/profile/report/Baseline.h"
#include "tools/profile/report/Json.h"
#include "tools/profile/report/ProgressLine.h"
#include "tools/profile/report/Report.h"
#include "tools/profile/report/TraceFile.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::cli {

namespace fs = std::filesystem;

namespace {

using profile::Report;
using profile::Totals;

constexpr std::chrono::milliseconds newsInterval{100};
constexpr std::size_t maxGpus = 16;
constexpr int regressionStatus = 1;

/// Everything that can be wrong with a request is found before the program starts.
struct Plan {
  Plan(const Settings &settings, const ProfileRequest &request);
  void addGpu(const std::string &name);
  void readBaseline(const std::string &file);

  ReportFile json, html, trace;
  profile::Order order;
  std::vector<models::Model> gpus;
  std::size_t askedGpus = 0;
  profile::Thresholds thresholds;
  std::string baselineFile;
  std::optional<Totals> baseline;
};

Plan::Plan(const Settings &settings, const ProfileRequest &request)
    : json(request.jsonFile), html(request.htmlFile), trace(request.traceFile),
      baselineFile(inputForOwnRank(request.baselineFile)) {
  order.kernels = fmt::to_string(fmt::join(request.kernels, ","));
  order.traces = static_cast<bool>(trace);
  for (const std::string &threshold : request.thresholds)
    if (const std::optional<std::string> complaint = thresholds.add(threshold))
      usageError(fmt::format("--threshold: {}", *complaint));
  try {
    addGpu(settings.gpu);
    for (const std::string &list : request.otherGpus)
      for (const std::string &name : split(list, ","))
        if (name != "none")
          addGpu(name);
    askedGpus = gpus.size();
    if (html && request.otherGpus.empty())
      addGpu(gpus.front().name == "gt200" ? "a100" : "gt200");
    if (!request.baselineFile.empty())
      readBaseline(baselineFile);
  } catch (const Error &error) {
    throw UsageError(error.what());
  }
}

void Plan::addGpu(const std::string &name) {
  models::Model gpu = models::load(name);
  if (std::ranges::count(gpus, gpu.file, &models::Model::file) != 0)
    return;
  if (gpus.size() == maxGpus)
    usageError(fmt::format("--compare: one run counts for at most {} GPUs", maxGpus));
  order.models.push_back(gpu.file.empty() ? name : fs::absolute(gpu.file).string());
  gpus.push_back(std::move(gpu));
}

void Plan::readBaseline(const std::string &file) {
  if (std::error_code error; fs::file_size(file, error) > Totals::maxBytes && !error)
    usageError(fmt::format("the baseline '{}' has more than {} MiB", file, Totals::maxBytes >> 20));
  if (std::error_code error; !fs::exists(file, error))
    usageError(fmt::format("there is no baseline '{}'; --json writes one", file));
  baseline = Totals::parse(readFile(file), file);
  if (baseline->gpu != gpus.front().name)
    usageError(fmt::format("the baseline '{}' is for {}, and this run for {}; counters depend on "
                           "the GPU, so name the same with --gpu",
                           file, printable(baseline->gpu), gpus.front().name));
}

void startProfiler(profile::Order order, const fs::path &folder) {
  order.origin = std::chrono::steady_clock::now().time_since_epoch().count();
  order.write(folder);
  setenv(profileVariable, folder.c_str(), 1);
  unsetenv(checkVariable);
  if (order.traces)
    setenv("NVTX_INJECTION64_PATH", (installation::libraryDirectory() / profileLibrary).c_str(), 1);
}

/// The trace's file while the program runs. Standard output is the program's until it has ended.
class Tracing {
public:
  Tracing(const ReportFile &target, int process, const fs::path &folder)
      : target(target), name(target.nameFor({process})), folder(folder) {}

  void update() {
    if (target && target.stream() == nullptr && open())
      file->update();
  }

  /// Returns a sentence if something is missing.
  [[nodiscard]] std::optional<std::string> finish() {
    if (!target)
      return std::nullopt;
    const bool isOpen = open();
    std::optional<std::string> limit = isOpen ? file->finish() : std::nullopt;
    if (!isOpen || (own && (std::fflush(own.get()) != 0 || std::ferror(own.get()) != 0)))
      failure = fmt::format("cannot write '{}': {}", name, lastSystemError());
    return limit;
  }

  std::string failure;

private:
  bool open() {
    if (!file && target.stream() == nullptr)
      own.reset(std::fopen(name.c_str(), "we"));
    if (std::FILE *stream = own ? own.get() : target.stream(); !file && stream != nullptr)
      file.emplace(stream, folder);
    return file.has_value();
  }

  const ReportFile &target;
  std::string name;
  fs::path folder;
  std::unique_ptr<std::FILE, decltype(&std::fclose)> own{nullptr, std::fclose};
  std::optional<profile::TraceFile> file;
};

struct Part {
  Subject subject;
  profile::Run run{};
  std::size_t processes = 0;
};

/// By the name that `file` has for them.
std::map<std::string, Part> partsOf(const ReportFile &file, const std::map<int, profile::Run> &runs,
                                    const fs::path &folder) {
  std::map<std::string, Part> parts;
  for (const auto &[process, run] : runs) {
    const Subject subject = subjectOf(process, folder);
    Part &part = parts.try_emplace(file.nameFor(subject), subject).first->second;
    part.run += run;
    ++part.processes;
    if (subject.rank)
      part.subject = subject;
  }
  return parts;
}

Ending supervise(const Plan &plan, const ProfileRequest &request, const Program &program,
                 const std::vector<std::string> &command) {
  const TemporaryDirectory folder;
  startProfiler(plan.order, folder.path());
  const Supervised child(program.path, command);
  if (!child)
    failToStart(command[0]);

  Tracing tracing(plan.trace, child.id(), folder.path());
  std::optional<Ending> ending;
  for (profile::ProgressLine progress(folder.path()); !(ending = child.waitFor(newsInterval));) {
    tracing.update();
    progress.update();
  }

  const std::map<int, profile::Run> runs = profile::readLedgers(folder.path());
  profile::Run total;
  for (const auto &[process, run] : runs)
    total += run;
  if (const std::optional<std::string> limit = tracing.finish())
    ++total.limits[*limit];

  profile::Occasion occasion{command, plan.gpus, plan.askedGpus, runs.size()};
  (ending->isSignal ? occasion.signal : occasion.exitStatus) = ending->number;
  occasion.rank = Subject().rank;
  const Report whole(total, occasion);
  tell(profile::summaryOf(whole, request.top, showsColor(),
                          terminalColumns() != 0 ? terminalColumns() : SIZE_MAX));

  for (const auto &[file, render] :
       {std::pair(&plan.json, &profile::jsonOf), std::pair(&plan.html, &profile::pageOf)})
    if (file->isInParts() && !runs.empty())
      for (const auto &[name, part] : partsOf(*file, runs, folder.path())) {
        profile::Occasion own = occasion;
        own.processes = part.processes;
        own.rank = part.subject.rank;
        file->write(render(Report(part.run, own)), part.subject);
      }
    else if (*file)
      file->write(render(whole), {child.id()});
  if (!tracing.failure.empty())
    userError(tracing.failure);

  if (!plan.baseline)
    return *ending;
  const profile::Comparison comparison =
      profile::compare(*plan.baseline, Totals::parse(profile::jsonOf(whole), "this run"),
                       plan.thresholds, KernelFilter(plan.order.kernels));
  tell(profile::summaryOf(comparison, plan.baselineFile, showsColor()));
  return ending->number == 0 && !comparison.failures.empty() ? Ending{regressionStatus} : *ending;
}

} // namespace

void profileCommand(const Settings &settings, const ProfileRequest &request,
                    const std::vector<std::string> &command,
                    const std::vector<std::string> &compilerArguments) {
  const Plan plan(settings, request);
  for (const ReportFile *file : {&plan.json, &plan.html, &plan.trace}) {
    file->spare(command[0], "the program");
    file->spare(plan.baselineFile, "the baseline");
  }
  supervise(plan, request, prepareProgram(settings, command[0], compilerArguments), command)
      .imitate();
}

} // namespace heddle::cli

#include "tools/profile/report/Report.h"

#include "support/Encoding.h"
#include "tools/common/Printable.h"
#include "tools/profile/report/Names.h"

#include <algorithm>

namespace heddle::profile {
namespace {

std::optional<double> hits(std::uint64_t reaching, std::uint64_t passing) {
  return ratio(reaching - std::min(reaching, passing), reaching);
}

void shareOut(std::vector<ReportedKernel> &kernels, std::size_t gpu) {
  const bool areTimed = std::ranges::all_of(kernels, [&](const ReportedKernel &kernel) {
    return kernel.views[gpu].modelled.time.has_value();
  });
  double total = 0;
  for (ReportedKernel &kernel : kernels) {
    View &view = kernel.views[gpu];
    total += view.share = areTimed ? view.modelled.time->seconds : view.assessment.cost;
  }
  for (ReportedKernel &kernel : kernels)
    kernel.views[gpu].share /= total > 0 ? total : 1;
}

} // namespace

std::optional<double> View::hitsInL1() const {
  return hits(counts.traffic.requested, counts.traffic.pastL1);
}

std::optional<double> View::hitsInL2() const {
  return hits(counts.traffic.pastL1, counts.traffic.pastL2);
}

Report::Report(const Run &run, Occasion occasion) : run(run), occasion(occasion) {
  std::map<std::string, const KernelRecord *> byName;
  for (const auto &[identity, name] : namesOfKernels(run))
    // A process may have died between a kernel's source and its first counts.
    if (const KernelRecord &record = run.kernels.at(identity);
        record.counts.size() == occasion.gpus.size())
      byName[name] = &record;

  for (const auto &[name, record] : byName) {
    ReportedKernel &kernel = kernels.emplace_back(name, *record);
    for (const auto &[shape, launches] : record->counts.front().launches)
      kernel.launches += launches.count;
    for (std::size_t gpu = 0; gpu < occasion.gpus.size(); ++gpu) {
      const KernelProfile &counts = record->counts[gpu];
      kernel.views.push_back(
          {counts, assess(counts, occasion.gpus[gpu]), modelKernel(occasion.gpus[gpu], counts)});
    }
  }
  for (std::size_t gpu = 0; gpu < occasion.gpus.size(); ++gpu)
    shareOut(kernels, gpu);
}

std::string_view Report::sourceOf(const ReportedKernel &kernel, const std::string &file) const {
  const auto held = kernel.record.sources.find(file);
  const std::string_view text =
      held != kernel.record.sources.end() ? held->second : files.textOf(file);
  return withoutByteOrderMark(text);
}

std::vector<const ReportedKernel *> Report::costliestFirst() const {
  std::vector<const ReportedKernel *> order;
  order.reserve(kernels.size());
  for (const ReportedKernel &kernel : kernels)
    order.push_back(&kernel);
  std::ranges::sort(order, {}, [](const ReportedKernel *kernel) {
    return std::pair(-kernel->views.front().share, kernel);
  });
  return order;
}

std::optional<double> secondsOf(Route route, const Copies &copies, const models::Model &gpu) {
  switch (route) {
  case Route::HostToDevice:
  case Route::DeviceToHost:
    return hostCopySeconds(gpu, copies.bytes);
  case Route::DeviceToDevice:
    return deviceCopySeconds(gpu, copies.bytes);
  case Route::Fill:
    return deviceCopySeconds(gpu, copies.bytes / 2);
  case Route::HostToHost:
    break;
  }
  return std::nullopt;
}

std::optional<double> ratio(std::uint64_t dividend, std::uint64_t divisor) {
  if (divisor == 0)
    return std::nullopt;
  return static_cast<double>(dividend) / static_cast<double>(divisor);
}

std::optional<double> arithmeticIntensity(const Counters &counters) {
  return ratio(counters.realOperations(),
               counters[Counter::GlobalLoadBytesMoved] + counters[Counter::GlobalStoreBytesMoved]);
}

} // namespace heddle::profile

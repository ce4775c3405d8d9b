// All that the profiler has to say about a run, and the forms in which it says it.

#pragma once

#include "tools/common/SourceFiles.h"
#include "tools/profile/advice/Advice.h"
#include "tools/profile/modelled/Modelled.h"
#include "tools/profile/record/Run.h"

#include <span>

namespace heddle::profile {

/// What the command knows of a run.
struct Occasion {
  std::span<const std::string> command;
  std::span<const models::Model> gpus; ///< The program saw the first.
  std::size_t askedGpus = 1;           ///< The rest are only for the page.
  std::size_t processes = 0;           ///< Those that gave the device work.
  std::optional<int> exitStatus{};
  std::optional<int> signal{};
  std::optional<unsigned> rank{}; ///< If it is the report of one among several.
};

/// A kernel on one GPU.
struct View {
  const KernelProfile &counts;
  Assessment assessment;
  Modelled modelled;
  double share = 0; ///< Of all kernels' time, or of their cost if the model gives none.

  /// Modelled: the share of the bytes that reach a cache and go no further.
  [[nodiscard]] std::optional<double> hitsInL1() const;
  [[nodiscard]] std::optional<double> hitsInL2() const;
};

struct ReportedKernel {
  std::string name;
  const KernelRecord &record;
  std::uint64_t launches = 0;
  std::vector<View> views{}; ///< For each GPU.
};

/// It refers to the run.
class Report {
public:
  Report(const Run &run, Occasion occasion);

  /// Empty if the file cannot be read.
  [[nodiscard]] std::string_view sourceOf(const ReportedKernel &kernel,
                                          const std::string &file) const;
  [[nodiscard]] std::vector<const ReportedKernel *> costliestFirst() const;

  const Run &run;
  const Occasion occasion;
  std::vector<ReportedKernel> kernels; ///< By name.

private:
  mutable SourceFiles files;
};

/// Modelled. A copy within the host has none.
[[nodiscard]] std::optional<double> secondsOf(Route route, const Copies &copies,
                                              const models::Model &gpu);

/// Empty if the divisor is 0.
[[nodiscard]] std::optional<double> ratio(std::uint64_t dividend, std::uint64_t divisor);

/// Those for each byte that the requests to global memory move.
[[nodiscard]] std::optional<double> arithmeticIntensity(const Counters &counters);

/// For a terminal, with the `top` costliest kernels in detail. Its lines end by `columns` if they
/// can.
[[nodiscard]] std::string summaryOf(const Report &report, unsigned top, bool usesColor,
                                    std::size_t columns);
/// One file of HTML, which needs no other.
[[nodiscard]] std::string pageOf(const Report &report);

} // namespace heddle::profile

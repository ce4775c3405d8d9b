// The report for a person. Places have the form of a compiler's diagnostics, which editors can
// follow.

#include "support/Encoding.h"
#include "support/Text.h"
#include "tools/common/Names.h"
#include "tools/common/Printable.h"
#include "tools/common/Quantities.h"
#include "tools/common/Screen.h"
#include "tools/profile/report/Names.h"
#include "tools/profile/report/Report.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace heddle::profile {
namespace {

using enum Counter;
using models::Model;
using Words = std::vector<std::string>;

constexpr std::size_t leastKernelRows = 10;
constexpr std::size_t maxNameCells = 60;
constexpr std::size_t maxListed = 8;
constexpr double leastLineShare = 0.05;

std::string joined(const Words &words, const char *separator = ", ") {
  return fmt::to_string(fmt::join(words, separator));
}

std::string orUnknown(std::optional<double> value, std::string (*format)(double)) {
  return value ? format(*value) : "unknown";
}

std::size_t cellsOf(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return !isContinuationByte(byte); });
}

/// Templates' names run to pages.
std::string shortened(std::string_view name) {
  std::string text = printable(name);
  if (cellsOf(text) <= maxNameCells)
    return text;
  if (const std::size_t arguments = text.find('<');
      arguments != text.npos && arguments > maxNameCells / 2)
    if (const std::size_t scope = text.rfind("::", arguments); scope != text.npos)
      text.replace(0, scope, "...");
  if (cellsOf(text) <= maxNameCells)
    return text;
  std::size_t end = maxNameCells - 3;
  while (isContinuationByte(text[end]))
    --end;
  return text.substr(0, end) + "...";
}

std::string timeOf(const View &view) {
  return view.modelled.time ? timeText(view.modelled.time->seconds) : "unknown";
}

std::string boundOf(const View &view) {
  return view.modelled.time ? std::string(nameOf(view.modelled.time->bound)) : "";
}

bool isShader(const ReportedKernel &kernel) { return !kernel.views.front().counts.stage.empty(); }

std::string costOf(const ReportedKernel &kernel, double share) {
  return fmt::format("{} of the {}'s modelled cost", percentText(share),
                     isShader(kernel) ? "shader" : "kernel");
}

std::string occupancyOf(const View &view) {
  if (!view.counts.stage.empty())
    return "";
  if (view.modelled.shapes.empty() || !view.modelled.shapes.front().occupancy)
    return "unknown";
  const models::Occupancy &occupancy = *view.modelled.shapes.front().occupancy;
  return occupancy.blocks == 0 ? "no room" : percentText(occupancy.fraction());
}

std::string listOf(const Tally &tally) {
  Words names;
  for (const auto &[name, count] : tally)
    if (names.size() < maxListed)
      names.push_back(shortened(name));
  if (tally.size() > maxListed)
    names.push_back(fmt::format("and {} more", tally.size() - maxListed));
  return joined(names);
}

class Summary : public Screen {
public:
  Summary(const Report &report, unsigned top, bool usesColor, std::size_t columns)
      : Screen(usesColor), report(report), gpu(report.occasion.gpus.front()),
        kernels(report.costliestFirst()), top(top), columns(columns) {
    heading();
    draws();
    costs();
    for (std::size_t index = 0; index < std::min<std::size_t>(top, kernels.size()); ++index)
      details(*kernels[index]);
    omissions();
  }

private:
  Screen &begin() { return put("heddle profile: ", style::bold); }

  /// The first column, and column `left`, are set to the left.
  void table(const std::vector<Words> &rows, std::size_t left) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const Words &row : rows)
      for (std::size_t column = 0; column < row.size(); ++column)
        widths[column] = std::max(widths[column], cellsOf(row[column]));
    for (const Words &row : rows) {
      std::string line;
      for (std::size_t column = 0; column < row.size(); ++column) {
        const std::string padding(widths[column] - cellsOf(row[column]), ' ');
        line +=
            "  " + (column == 0 || column == left ? row[column] + padding : padding + row[column]);
      }
      line.erase(line.find_last_not_of(' ') + 1);
      put(line, &row == &rows.front() ? style::faint : "").endLine();
    }
  }

  /// A label, and words that wrap beside it.
  void entry(std::string_view label, const std::string &words, std::string_view rendition = "") {
    constexpr std::size_t margin = 18;
    put(fmt::format("  {:<{}}", label, margin - 2), rendition);
    std::size_t used = margin;
    for (const std::string &word : split(words, " ")) {
      if (used != margin && used + 1 + cellsOf(word) > columns) {
        endLine();
        put(std::string(used = margin, ' '));
      }
      put(used == margin ? word : ' ' + word);
      used += cellsOf(word) + 1;
    }
    endLine();
  }

  void heading() {
    if (report.occasion.processes == 0)
      return begin()
          .put("nothing was counted, because no process gave Heddle's device any work")
          .endLine();
    std::uint64_t launches = 0;
    std::size_t shaders = 0;
    for (const ReportedKernel *kernel : kernels) {
      launches += isShader(*kernel) ? 0 : kernel->launches;
      shaders += isShader(*kernel) ? 1 : 0;
    }
    std::uint64_t drawn = 0;
    for (const auto &[names, counters] : report.run.draws)
      drawn += counters[DrawCounter::Draws];
    Words work;
    if (drawn != 0)
      work.push_back(fmt::format("{} with {}", many(drawn, "draw"), many(shaders, "shader")));
    if (drawn == 0 || launches != 0)
      work.push_back(fmt::format("{} of {}", many(launches, "launch", "es"),
                                 many(kernels.size() - shaders, "kernel")));
    begin().put(joined(work, " and "));
    if (report.occasion.processes > 1)
      put(fmt::format(" in {} processes", report.occasion.processes));
    put(fmt::format(", counted for {} ({})", gpu.name, gpu.title)).endLine();
  }

  /// Those with the most fragments come first.
  void draws() {
    using enum DrawCounter;
    std::vector<std::pair<std::string, DrawCounters>> all;
    all.reserve(report.run.draws.size());
    for (const auto &[shaders, counters] : report.run.draws)
      all.emplace_back(shortened(joined(shaders)), counters);
    std::ranges::sort(all, {},
                      [](const auto &one) { return std::pair(~one.second[Fragments], one.first); });
    if (const std::size_t shown = std::max<std::size_t>(top, leastKernelRows); all.size() > shown) {
      all[shown].first = many(all.size() - shown, "more set") + " of shaders";
      for (; all.size() > shown + 1; all.pop_back())
        all[shown].second += all.back().second;
    }

    std::vector<Words> rows{
        {"", "draws", "vertices", "primitives", "fragments", "overdraw", "texture fetches"}};
    for (const auto &[name, of] : all)
      rows.push_back({name, grouped(of[Draws]), grouped(of[Vertices]), grouped(of[Primitives]),
                      grouped(of[Fragments]), of.overdraw() ? rounded(*of.overdraw()) : "",
                      grouped(of[DrawCounter::TextureFetches])});
    if (all.empty())
      return;
    endLine();
    table(rows, 0);
  }

  void costs() {
    std::vector<Words> rows{{"", "count", "modelled share", "modelled time", "modelled bound"}};
    const std::size_t shown = std::min(kernels.size(), std::max<std::size_t>(top, leastKernelRows));
    for (const ReportedKernel *kernel : std::span(kernels).first(shown)) {
      const View &view = kernel->views.front();
      rows.push_back({shortened(kernel->name), grouped(kernel->launches), percentText(view.share),
                      timeOf(view), boundOf(view)});
    }
    if (shown < kernels.size())
      rows.push_back(rowOfRest(std::span(kernels).subspan(shown)));
    for (const auto &[route, copies] : report.run.copies)
      rows.push_back(
          {fmt::format("{}, {}", nameOfCommand(route), bytesText(copies.bytes)),
           grouped(copies.count), "",
           route == Route::HostToHost ? "" : orUnknown(secondsOf(route, copies, gpu), timeText)});
    if (rows.size() == 1)
      return;
    endLine();
    table(rows, 4);
    copiesBesideKernels();
  }

  static std::optional<double> secondsOfAll(std::span<const ReportedKernel *const> some) {
    double seconds = 0;
    for (const ReportedKernel *kernel : some) {
      const std::optional<KernelTime> &time = kernel->views.front().modelled.time;
      if (!time)
        return std::nullopt;
      seconds += time->seconds;
    }
    return seconds;
  }

  static Words rowOfRest(std::span<const ReportedKernel *const> rest) {
    std::uint64_t launches = 0;
    double share = 0;
    for (const ReportedKernel *kernel : rest) {
      launches += kernel->launches;
      share += kernel->views.front().share;
    }
    return {many(rest.size(), "more kernel"), grouped(launches), percentText(share),
            orUnknown(secondsOfAll(rest), timeText)};
  }

  void copiesBesideKernels() {
    double copying = 0;
    std::uint64_t pageable = 0;
    for (const auto &[route, copies] : report.run.copies)
      if (route == Route::HostToDevice || route == Route::DeviceToHost) {
        copying += secondsOf(route, copies, gpu).value_or(0);
        pageable += copies.pageableBytes;
      }
    const double working = secondsOfAll(kernels).value_or(0);
    if (working <= 0 || copying < 1.5 * working || !report.run.leftOut.empty() ||
        !report.run.routines.empty())
      return;
    endLine();
    put(fmt::format(
            "  Copies take {} times the kernels' time (modelled): keep data on the device, or {}.",
            rounded(copying / working), pageable != 0 ? "pin the host's" : "overlap them"))
        .endLine();
  }

  void details(const ReportedKernel &kernel) {
    const View &view = kernel.views.front();
    endLine();
    put(shortened(kernel.name), style::bold).put(": ");
    put(!isShader(kernel) ? many(kernel.launches, "launch", "es")
                          : fmt::format("{}, {} in {}", many(kernel.launches, "draw"),
                                        many(view.counts.invocations, "invocation"),
                                        many(view.counts.warps, "warp")));
    if (const std::vector<ModelledShape> &shapes = view.modelled.shapes; !shapes.empty()) {
      const auto &threads = shapes.front().resources.threads;
      const std::size_t axes = threads[2] != 1 ? 3 : threads[1] != 1 ? 2 : 1;
      put(fmt::format(", {}{} of {} thread{}", kernel.launches > 1 ? "in all " : "",
                      many(shapes.front().launches.blocks, "block"),
                      fmt::join(std::span(threads).first(axes), " x "),
                      axes == 1 && threads[0] == 1 ? "" : "s"));
      if (shapes.size() > 1)
        put(" and " + many(shapes.size() - 1, "other shape"));
    }
    endLine();
    memory(view.counts.counters);
    execution(view.counts.counters);
    modelled(view);
    if (report.occasion.askedGpus > 1)
      sideBySide(kernel);
    lines(kernel);
  }

  /// `each` is what a request takes some of. Kinds that the kernel lacks are left out.
  void requests(std::string_view label, std::uint64_t count, std::uint64_t parts,
                std::string_view each, const std::string &more = "") {
    if (count == 0)
      return;
    const std::string average = rounded(*ratio(parts, count));
    entry(label, fmt::format("{}, {} {}{} each{}{}", many(count, "request"), average, each,
                             average == "1" ? "" : "s", more.empty() ? "" : ", ", more));
  }

  void memory(const Counters &of) {
    const char *piece = hasTransactions(gpu) ? "transaction" : "sector";
    const auto use = [&](Counter used, Counter moved) {
      return fmt::format("{} of {} used", percentText(ratio(of[used], of[moved]).value_or(1)),
                         bytesText(of[moved]));
    };
    const auto contention = [&](Counter conflicts, Counter operations) {
      return percentText(ratio(of[conflicts], of[operations]).value_or(0)) + " of lanes contend";
    };
    requests("global loads", of[GlobalLoadRequests], of[GlobalLoadSectors], piece,
             use(GlobalLoadBytesUsed, GlobalLoadBytesMoved));
    requests("global stores", of[GlobalStoreRequests], of[GlobalStoreSectors], piece,
             use(GlobalStoreBytesUsed, GlobalStoreBytesMoved));
    requests("global atomics", of[GlobalAtomicRequests], of[GlobalAtomicSectors], piece,
             contention(GlobalAtomicConflicts, GlobalAtomicOperations));
    requests("shared loads", of[SharedLoadRequests], of[SharedLoadWavefronts], "wavefront",
             many(of[SharedLoadBankConflicts], "conflict"));
    requests("shared stores", of[SharedStoreRequests], of[SharedStoreWavefronts], "wavefront",
             many(of[SharedStoreBankConflicts], "conflict"));
    requests("shared atomics", of[SharedAtomicRequests], of[SharedAtomicWavefronts], "wavefront",
             contention(SharedAtomicConflicts, SharedAtomicOperations));
    requests("local memory", of[LocalLoadRequests] + of[LocalStoreRequests],
             of[LocalLoadSectors] + of[LocalStoreSectors], piece);
    requests("constant loads", of[ConstantLoadRequests], of[ConstantLoadWavefronts], "wavefront");
    requests("textures", of[TextureRequests], of[TextureSectors], piece);
    requests("surfaces", of[SurfaceLoadRequests] + of[SurfaceStoreRequests], of[SurfaceSectors],
             piece);
  }

  void execution(const Counters &of) {
    Words warps{many(of[Instructions], "instruction")};
    if (const std::optional lanes = ratio(of[ActiveLanes], of[Instructions]))
      warps.push_back(fmt::format("{} of {} lanes active", rounded(*lanes), gpu.access.warpLanes));
    if (const std::optional uniform = ratio(of[Branches] - of[DivergentBranches], of[Branches]))
      warps.push_back("branch efficiency " + percentText(*uniform));
    if (of[Barriers] != 0)
      warps.push_back(many(of[Barriers], "barrier"));
    if (of[Messages] != 0)
      warps.push_back(many(of[Messages], "message"));
    entry("warps", joined(warps));

    Words operations;
    for (const Counter counter : {Fp16Operations, Fp32Operations, Fp64Operations, MatrixOperations,
                                  SpecialOperations, IntegerOperations})
      if (const std::string field = fieldOf(counter, false); of[counter] != 0)
        operations.push_back(grouped(of[counter]) + ' ' + field.substr(0, field.find('_')));
    if (const double intensity = arithmeticIntensity(of).value_or(0); intensity != 0)
      operations.push_back(fmt::format("{} FLOP a byte moved", rounded(intensity)));
    if (!operations.empty())
      entry("operations", joined(operations));
  }

  void modelled(const View &view) {
    const Modelled &figures = view.modelled;
    Words words;
    if (view.counts.stage.empty())
      words.push_back("occupancy " + occupancyOf(view));
    if (!figures.shapes.empty())
      if (const auto &occupancy = figures.shapes.front().occupancy;
          occupancy && occupancy->fraction() < 1)
        words.back() += fmt::format(", limited by {}", models::nameOf(occupancy->limiter));
    if (const auto &latency = figures.latency)
      words.push_back(latency->isHidden()
                          ? "enough warps to hide latency"
                          : fmt::format("too few warps to hide latency ({} of {})",
                                        rounded(latency->resident), rounded(latency->needed)));
    if (view.hitsInL1() && view.hitsInL2())
      words.push_back(fmt::format("cache hits {} in L1 and {} in L2", percentText(*view.hitsInL1()),
                                  percentText(*view.hitsInL2())));
    if (const auto &roofline = figures.roofline; roofline && roofline->operations != 0)
      words.push_back(fmt::format("the roofline allows {} of {} GFLOP/s",
                                  rounded(roofline->attainableGflops()),
                                  rounded(roofline->peakGflops)));
    if (!words.empty())
      entry("modelled", joined(words, "; "));
  }

  void sideBySide(const ReportedKernel &kernel) {
    std::vector<Words> rows{{"GPU", "global bytes moved", "used", "bank conflicts",
                             "modelled occupancy", "modelled time", "modelled bound"}};
    for (std::size_t index = 0; index < report.occasion.askedGpus; ++index) {
      const View &view = kernel.views[index];
      const Counters &of = view.counts.counters;
      const std::uint64_t moved = of[GlobalLoadBytesMoved] + of[GlobalStoreBytesMoved];
      const std::optional used = ratio(of[GlobalLoadBytesUsed] + of[GlobalStoreBytesUsed], moved);
      rows.push_back({printable(report.occasion.gpus[index].name), bytesText(moved),
                      used ? percentText(*used) : "",
                      grouped(of[SharedLoadBankConflicts] + of[SharedStoreBankConflicts]),
                      occupancyOf(view), timeOf(view), boundOf(view)});
    }
    endLine();
    table(rows, 6);
  }

  /// The lines that advice is about come first, and then the costliest of the others.
  void lines(const ReportedKernel &kernel) {
    const Assessment &assessment = kernel.views.front().assessment;
    std::vector<Place> places;
    const auto choose = [&](const Place &place) {
      if (places.size() < top && std::ranges::count(places, place) == 0)
        places.push_back(place);
    };
    for (const Advice &advice : assessment.advice)
      choose(advice.place);
    std::multimap<double, Place, std::greater<>> byShare;
    for (const auto &[place, share] : assessment.shares)
      byShare.emplace(share, place);
    for (const auto &[share, place] : byShare)
      if (share >= leastLineShare || places.empty())
        choose(place);

    bool isApart = true;
    for (const Place &place : places) {
      const bool hasAdvice = std::ranges::count(assessment.advice, place, &Advice::place) != 0;
      if (std::exchange(isApart, hasAdvice) || hasAdvice)
        endLine();
      quote(kernel, place);
      for (const Advice &advice : assessment.advice)
        if (advice.place == place) {
          entry("cause", fmt::format("{} [{}]", advice.cause, advice.kind), style::red);
          entry("could save", costOf(kernel, advice.saving), style::cyan);
          entry("cure", advice.cure, style::green);
        }
    }
    if (assessment.advice.empty())
      put("  No waste stands out.", style::green).endLine();
  }

  void quote(const ReportedKernel &kernel, const Place &place) {
    const auto &shares = kernel.views.front().assessment.shares;
    const std::string file = place.file.empty() ? shortened(kernel.name) : shownPath(place.file);
    put(place.line == 0 ? file + ": " : fmt::format("{}:{}: ", file, place.line), style::bold);
    put(costOf(kernel, shares.contains(place) ? shares.at(place) : 0));
    put(place.line == 0 ? ", on no known line" : "").endLine();
    if (const std::string_view line =
            LineReader(report.sourceOf(kernel, place.file)).at(place.line);
        !line.empty())
      put(fmt::format("{:5} | ", place.line)).put(Quotation(line, 0).text).endLine();
  }

  void omissions() {
    const Run &run = report.run;
    if (!kernels.empty() && (!run.routines.empty() || !run.leftOut.empty() || !run.limits.empty()))
      endLine();
    if (!run.routines.empty())
      begin()
          .put("not counted: ", style::cyan)
          .put("library routines, which run as the host's code: " + listOf(run.routines))
          .endLine();
    if (!run.leftOut.empty())
      begin()
          .put("not counted: ", style::cyan)
          .put("kernels that --kernel leaves out: " + listOf(run.leftOut))
          .endLine();
    for (const auto &[limit, count] : run.limits)
      begin().put("limit: ", style::cyan).put(limit).endLine();
    if (const std::optional<int> signal = report.occasion.signal)
      begin().put(endedBySignal(*signal)).endLine();
  }

  const Report &report;
  const Model &gpu;
  const std::vector<const ReportedKernel *> kernels;
  const unsigned top;
  const std::size_t columns;
};

} // namespace

std::string summaryOf(const Report &report, unsigned top, bool usesColor, std::size_t columns) {
  return Summary(report, top, usesColor, columns).text;
}

} // namespace heddle::profile

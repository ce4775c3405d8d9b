// The report for a person, in the form of a compiler's diagnostics, which editors can follow.

#include "support/Wording.h"
#include "tools/check/report/Report.h"
#include "tools/common/Names.h"
#include "tools/common/Printable.h"
#include "tools/common/Screen.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::check {
namespace {

using namespace style;

constexpr std::size_t maxHostCallers = 3;

std::string placeOf(const Frame *frame) {
  if (!frame || frame->file.empty())
    return "heddle";
  const std::string file = shownPath(frame->file);
  if (frame->line == 0)
    return frame->function.empty() ? file : fmt::format("{}({})", file, frame->function);
  return frame->column == 0 ? fmt::format("{}:{}", file, frame->line)
                            : fmt::format("{}:{}:{}", file, frame->line, frame->column);
}

std::string descriptionOf(const Site &site) {
  std::string text = site.role;
  if (site.role == "launch")
    text = "launched here";
  else if (site.role == "draw")
    text = "drawn here";
  else if (site.role == "allocated" || site.role == "freed" || site.role == "declared")
    text += " here";
  if (!site.within.empty())
    text += fmt::format(" in {}", site.within);
  if (site.thread)
    text += fmt::format(" by thread ({}) of block ({})", fmt::join(site.thread->thread, ","),
                        fmt::join(site.thread->block, ","));
  if (!site.invocation.empty())
    text += " by " + site.invocation;
  if (site.detail.empty())
    return text == "call" ? "called here" : text;
  return text + (site.detail.starts_with("by ") ? " " : ": ") + site.detail;
}

class Page : public Screen {
public:
  using Screen::Screen;

  void note(const Frame *frame, std::string_view words) {
    put(placeOf(frame) + ": ", bold).put("note: ", cyan).put(words).endLine();
  }

  /// Returns false if there is no line to quote.
  bool quote(const Frame *frame, std::string_view label = {}) {
    if (!frame || frame->text.empty())
      return false;
    const Quotation quotation(frame->text, frame->column);
    const std::string margin = fmt::format("{:5}", frame->line);
    put(margin).put(" | ").put(quotation.text).endLine();
    put(std::string(margin.size(), ' ')).put(" | ").put(std::string(quotation.caret, ' '));
    put(label.empty() ? "^" : fmt::format("^ {}", label), green).endLine();
    return true;
  }

  void callers(const Site &site) {
    const std::size_t end =
        site.isOnHost ? std::min(site.frames.size(), 1 + maxHostCallers) : site.frames.size();
    for (std::size_t index = 1; index < end; ++index) {
      // Two sites often share their callers.
      if (!shownCallers.insert(placeOf(&site.frames[index])).second)
        break;
      const std::string_view callee = functionOf(site.frames[index - 1]);
      note(&site.frames[index],
           callee.empty() ? "called here" : fmt::format("in '{}', called here", callee));
      if (!site.isOnHost)
        quote(&site.frames[index]);
    }
  }

  void site(const Site &site, bool followsItsPlace) {
    const Frame *frame = site.frames.empty() ? nullptr : &site.frames.front();
    if (!followsItsPlace || !quote(frame, descriptionOf(site))) {
      note(frame, descriptionOf(site));
      quote(frame);
    }
    callers(site);
  }

private:
  std::set<std::string> shownCallers;
};

std::string subjectOf(const Bug &bug) {
  std::vector<std::string> parts;
  if (!bug.kernel.empty())
    parts.push_back(fmt::format("kernel '{}'", bug.kernel));
  if (!bug.object.empty())
    parts.push_back(fmt::format("object '{}'", bug.object));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string coverageOf(const Report &report) {
  if (report.processes.empty())
    return "nothing was checked, because no process used Heddle's device";
  std::string text =
      fmt::format("checked {} of {}", counted(report.checkedLaunches, "launch", "es"),
                  counted(report.checkedKernels.size(), "kernel"));
  if (report.processes.size() > 1)
    text += fmt::format(" in {} processes", report.processes.size());
  text += report.checks.empty() ? " for nothing"
                                : fmt::format(" for {}", fmt::join(report.checks, ", "));
  if (report.uncheckedLaunches != 0)
    text += fmt::format("; {} left out", counted(report.uncheckedLaunches, "launch", "es"));
  if (!report.limits.empty())
    text += fmt::format("; {} above", counted(report.limits.size(), "limit"));
  return text;
}

} // namespace

std::string diagnosticOf(const Bug &bug, bool usesColor) {
  Page page(usesColor);
  page.put(placeOf(bug.place()) + ": ", bold).put("error: ", red).put(bug.message, bold);
  page.put(fmt::format(" [{}]", nameOf(bug.kind))).endLine();
  for (const Site &site : bug.locations)
    page.site(site, &site == &bug.locations.front());
  for (const Site &site : bug.context)
    page.site(site, false);
  if (std::string subject = subjectOf(bug); !subject.empty()) {
    if (bug.offset)
      subject += fmt::format(", byte offset {}", *bug.offset);
    page.put("  where: ", cyan).put(subject).endLine();
  }
  if (!bug.advice.empty())
    page.put("  help: ", cyan).put(bug.advice).endLine();
  page.endLine();
  return page.text;
}

std::string summaryOf(const Report &report, bool usesColor) {
  Page page(usesColor);
  const auto begin = [&]() -> Screen & { return page.put("heddle check: ", bold); };
  for (const auto &[bug, count] : report.findings) {
    begin().put(counted(count, "time") + ": ").put(nameOf(bug.kind), red);
    if (bug.place())
      page.put(" at " + placeOf(bug.place()));
    if (const std::string subject = subjectOf(bug); !subject.empty())
      page.put(", " + subject);
    page.endLine();
  }
  for (const std::string &limit : report.limits)
    begin().put("limit: ", cyan).put(limit).endLine();
  if (report.signal)
    begin().put(endedBySignal(*report.signal)).endLine();

  if (report.findings.empty())
    begin().put("no findings", green);
  else
    begin().put(counted(report.findings.size(), "finding"), red);
  if (!report.suppressed.empty())
    page.put(fmt::format(", {} suppressed", report.suppressed.size()));
  page.put("; " + coverageOf(report)).endLine();
  return page.text;
}

} // namespace heddle::check

// The reports for programs: Heddle's own JSON, and SARIF 2.1.0.

#include "support/Digest.h"
#include "support/Installation.h"
#include "tools/check/report/Report.h"
#include "tools/common/Names.h"
#include "tools/common/Printable.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace heddle::check {
namespace {

using Json = nlohmann::ordered_json;

constexpr int jsonVersion = 1;

/// Bytes that are not UTF-8 become U+FFFD, and all beyond ASCII is escaped.
std::string textOf(const Json &document) {
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

template <typename Range, typename Convert>
Json arrayOf(const Range &range, const Convert &convert) {
  Json array = Json::array();
  for (const auto &element : range)
    array.push_back(convert(element));
  return array;
}

Json frameJson(const Frame &frame) {
  Json json{{"file", shownPath(frame.file)},
            {"line", frame.line},
            {"column", frame.column},
            {"function", frame.function}};
  if (!frame.text.empty())
    json["source"] = frame.text;
  return json;
}

Json siteJson(const Site &site) {
  Json json{{"role", site.role}};
  json.update(frameJson(site.frames.empty() ? Frame() : site.frames.front()));
  if (!site.detail.empty())
    json["detail"] = site.detail;
  if (!site.within.empty())
    json["within"] = site.within;
  if (site.thread)
    json.update({{"block", site.thread->block}, {"thread", site.thread->thread}});
  if (!site.invocation.empty())
    json["invocation"] = site.invocation;
  if (site.frames.size() > 1)
    json["callers"] = arrayOf(std::span(site.frames).subspan(1), frameJson);
  return json;
}

Json findingJson(const Report::Item &item) {
  const Bug &bug = item.bug;
  Json json{{"kind", nameOf(bug.kind)},
            {"kernel", bug.kernel},
            {"object", bug.object},
            {"count", item.count},
            {"message", bug.message},
            {"locations", arrayOf(bug.locations, siteJson)},
            {"context", arrayOf(bug.context, siteJson)},
            {"advice", bug.advice}};
  if (bug.offset)
    json["offset"] = *bug.offset;
  return json;
}

Json summaryJson(const Report &report) {
  Json json{{"checks", report.checks},
            {"processes", report.processes.size()},
            {"kernels", report.checkedKernels.size()},
            {"launches", report.checkedLaunches},
            {"unchecked_launches", report.uncheckedLaunches},
            {"suppressed", report.suppressed.size()},
            {"limits", report.limits}};
  if (report.rank)
    json["rank"] = *report.rank;
  if (report.exitStatus)
    json["exit_status"] = *report.exitStatus;
  if (report.signal)
    json["signal"] = *report.signal;
  return json;
}

namespace sarif {

constexpr const char *workingFolderId = "SRCROOT";

/// In a message, "[a](b)" would be a link, and "{0}" a placeholder.
Json message(std::string_view text) {
  const bool hasLink = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char character : printable(text)) {
    if (hasLink && (character == '[' || character == ']'))
      escaped += '\\';
    else if (character == '{' || character == '}')
      escaped += character;
    escaped += character;
  }
  return {{"text", escaped}};
}

std::string uriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path)
    if ((byte < 0x80 && std::isalnum(byte) != 0) ||
        std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos)
      uri += static_cast<char>(byte);
    else
      uri += fmt::format("%{:02X}", byte);
  return uri;
}

Json place(const Frame &frame) {
  Json json = Json::object();
  if (!frame.file.empty()) {
    const std::string path = shownPath(frame.file);
    Json &physical = json["physicalLocation"];
    physical["artifactLocation"]["uri"] = uriOf(path);
    if (!path.starts_with('/'))
      physical["artifactLocation"]["uriBaseId"] = workingFolderId;
    if (frame.line != 0) {
      physical["region"]["startLine"] = frame.line;
      if (frame.column != 0)
        physical["region"]["startColumn"] = codePointColumn(frame.text, frame.column);
    }
  }
  if (!frame.function.empty())
    json["logicalLocations"].push_back({{"name", frame.function}, {"kind", "function"}});
  return json;
}

Json location(const Site &site) {
  Json json = place(site.frames.empty() ? Frame() : site.frames.front());
  json["message"] = message(site.detail.empty() ? site.role : site.role + ": " + site.detail);
  return json;
}

Json result(const Report::Item &item) {
  const Bug &bug = item.bug;
  Json json{
      {"ruleId", nameOf(bug.kind)},
      {"ruleIndex", static_cast<int>(bug.kind)},
      {"level", "error"},
      {"message", message(bug.message)},
      {"occurrenceCount", item.count},
      {"locations", Json::array()},
      {"properties", {{"kernel", bug.kernel}, {"object", bug.object}, {"advice", bug.advice}}}};
  // Several of `locations` would mean that each of them must change.
  for (const std::vector<Site> *sites : {&bug.locations, &bug.context})
    for (const Site &site : *sites) {
      if (json["locations"].empty()) {
        json["locations"].push_back(location(site));
      } else {
        Json related = location(site);
        related["id"] = json["relatedLocations"].size();
        json["relatedLocations"].push_back(related);
      }
      if (sites == &bug.locations && site.frames.size() > 1) {
        const Json stack{{"message", message(site.role)},
                         {"frames", arrayOf(site.frames, [](const Frame &frame) {
                            return Json{{"location", place(frame)}};
                          })}};
        // They must be distinct.
        if (json["stacks"].empty() || json["stacks"].back() != stack)
          json["stacks"].push_back(stack);
      }
    }

  // It leaves out the numbers of lines, so that a viewer follows a finding across edits.
  DigestBuilder fingerprint;
  fingerprint.add(bug.kind).add(bug.kernel).add(bug.object);
  for (const Site &site : bug.locations)
    if (!site.frames.empty())
      fingerprint.add(site.frames.front().text);
  json["partialFingerprints"]["heddleFinding/v1"] = fingerprint.finish().hex();
  return json;
}

Json rule(const KindText &kind) {
  return {{"id", kind.name},
          {"shortDescription", message(kind.summary)},
          {"defaultConfiguration", {{"level", "error"}}}};
}

Json invocation(const Report &report) {
  return {{"executionSuccessful", true},
          {"toolExecutionNotifications", arrayOf(report.limits, [](const std::string &limit) {
             return Json{{"level", "warning"}, {"message", message(limit)}};
           })}};
}

} // namespace sarif
} // namespace

std::string jsonOf(const Report &report) {
  return textOf({{"version", jsonVersion},
                 {"findings", arrayOf(report.findings, findingJson)},
                 {"summary", summaryJson(report)}});
}

std::string sarifOf(const Report &report) {
  Json run;
  run["tool"]["driver"] = {{"name", "Heddle"},
                           {"version", installation::version()},
                           {"rules", arrayOf(kindTexts(), sarif::rule)}};
  run["invocations"].push_back(sarif::invocation(report));
  std::error_code noWorkingFolder;
  if (const auto folder = std::filesystem::current_path(noWorkingFolder); !noWorkingFolder)
    run["originalUriBaseIds"][sarif::workingFolderId]["uri"] = sarif::uriOf((folder / "").native());
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = arrayOf(report.findings, sarif::result);
  run["properties"] = summaryJson(report);
  return textOf({{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                             "sarif-schema-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}});
}

} // namespace heddle::check

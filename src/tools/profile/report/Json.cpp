#include "tools/profile/report/Json.h"

#include "tools/common/Names.h"
#include "tools/profile/report/Names.h"
#include "tools/profile/report/Report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace heddle::profile {
namespace {

using enum Counter;
using models::Model;

/// To six digits, so that no difference between two files is mere rounding. Null if unknown.
Json real(std::optional<double> value) {
  return value ? Json(std::strtod(fmt::format("{:.6g}", *value).c_str(), nullptr)) : Json();
}

Json countersOf(const Counters &counters, const Model &gpu, bool hasZeros) {
  Json json = Json::object();
  for (const Counter counter : allCounters)
    if (hasZeros || counters[counter] != 0)
      json[fieldOf(counter, hasTransactions(gpu))] = counters[counter];
  return json;
}

Json derivedFrom(const Counters &counters, const Model &gpu) {
  Json json = Json::object();
  const auto add = [&](const std::string &name, std::optional<double> value) {
    if (value)
      json[name] = real(value);
  };
  for (const auto &[part, requests] : {std::pair(GlobalLoadSectors, GlobalLoadRequests),
                                       {GlobalStoreSectors, GlobalStoreRequests},
                                       {SharedLoadWavefronts, SharedLoadRequests},
                                       {SharedStoreWavefronts, SharedStoreRequests}})
    add(fieldOf(part, hasTransactions(gpu)) + "_per_request",
        ratio(counters[part], counters[requests]));
  add("global_load_efficiency",
      ratio(counters[GlobalLoadBytesUsed], counters[GlobalLoadBytesMoved]));
  add("global_store_efficiency",
      ratio(counters[GlobalStoreBytesUsed], counters[GlobalStoreBytesMoved]));
  add("branch_efficiency",
      ratio(counters[Branches] - counters[DivergentBranches], counters[Branches]));
  add("active_lanes_per_warp", ratio(counters[ActiveLanes], counters[Instructions]));
  add("arithmetic_intensity", arithmeticIntensity(counters));
  return json;
}

Json exampleOf(const Request &request) {
  constexpr std::array spaces{"global", "shared", "local", "constant", "texture", "surface"};
  constexpr std::array directions{"load", "store", "atomic"};
  Json addresses = Json::array();
  for (unsigned lane = 0; lane < request.addresses.size(); ++lane)
    addresses.push_back((request.mask >> lane & 1) != 0 ? Json(request.addresses.at(lane))
                                                        : Json());
  return {{"space", spaces.at(static_cast<std::size_t>(request.space))},
          {"direction", directions.at(static_cast<std::size_t>(request.direction))},
          {"cost", request.cost},
          {"bytes", request.bytes},
          {"addresses", addresses}};
}

Json shapeOf(const ModelledShape &shape) {
  Json json{{"block", shape.resources.threads},
            {"shared_bytes", shape.resources.sharedBytes},
            {"launches", shape.launches.count},
            {"blocks", shape.launches.blocks},
            {"registers", shape.registers},
            {"local_bytes", shape.resources.localBytes},
            {"occupancy", nullptr},
            {"waves", real(shape.waves)}};
  if (shape.occupancy)
    json["occupancy"] = {{"fraction", real(shape.occupancy->fraction())},
                         {"blocks", shape.occupancy->blocks},
                         {"warps", shape.occupancy->warps},
                         {"limited_by", models::nameOf(shape.occupancy->limiter)}};
  return json;
}

Json timeOf(const KernelTime &time) {
  Json parts = Json::object();
  for (const auto &[bound, seconds] : time.parts)
    parts[nameOf(bound)] = real(seconds);
  return {{"seconds", real(time.seconds)}, {"bound_by", nameOf(time.bound)}, {"parts", parts}};
}

Json rooflineOf(const Roofline &roofline) {
  return {{"operations", roofline.operations},
          {"bytes", roofline.bytes},
          {"intensity", real(roofline.intensity())},
          {"peak_gflops", real(roofline.peakGflops)},
          {"gb_per_s", real(roofline.gigabytesPerSecond)},
          {"attainable_gflops", real(roofline.attainableGflops())},
          {"is_memory_bound", roofline.isMemoryBound()}};
}

Json latencyOf(const LatencyHiding &latency) {
  return {{"warps_needed", real(latency.needed)},
          {"warps_resident", real(latency.resident)},
          {"is_hidden", latency.isHidden()}};
}

Json modelledOf(const View &view) {
  const Modelled &modelled = view.modelled;
  const Traffic &traffic = view.counts.traffic;
  Json shapes = Json::array();
  for (const ModelledShape &shape : modelled.shapes)
    shapes.push_back(shapeOf(shape));
  Json advice = Json::array();
  for (const Advice &one : view.assessment.advice)
    advice.push_back({{"kind", one.kind},
                      {"file", shownPath(one.place.file)},
                      {"line", one.place.line},
                      {"cause", one.cause},
                      {"cure", one.cure},
                      {"saving", real(one.saving)}});
  return {{"share", real(view.share)},
          {"time", modelled.time ? timeOf(*modelled.time) : Json()},
          {"shapes", shapes},
          {"latency", modelled.latency ? latencyOf(*modelled.latency) : Json()},
          {"caches",
           {{"l1_hit_rate", real(view.hitsInL1())},
            {"l2_hit_rate", real(view.hitsInL2())},
            {"bytes_requested", traffic.requested},
            {"bytes_past_l1", traffic.pastL1},
            {"bytes_past_l2", traffic.pastL2}}},
          {"roofline", modelled.roofline ? rooflineOf(*modelled.roofline) : Json()},
          {"advice", advice}};
}

Json linesOf(const Report &report, const ReportedKernel &kernel, std::size_t gpu, bool isForPage) {
  const View &view = kernel.views[gpu];
  const Model &model = report.occasion.gpus[gpu];
  Json lines = Json::array();
  LineReader source;
  const std::string *file = nullptr;
  for (const auto &[place, line] : view.counts.lines) {
    Json json{{"file", shownPath(place.file)}, {"line", place.line}};
    if (file == nullptr || *file != place.file)
      source = LineReader(report.sourceOf(kernel, place.file));
    file = &place.file;
    if (const std::string_view text = source.at(place.line); !text.empty() && !isForPage)
      json["source"] = text;
    json["counters"] = countersOf(line.counters, model, /*hasZeros=*/false);
    json["derived"] = derivedFrom(line.counters, model);
    const auto share = view.assessment.shares.find(place);
    json["modelled"] = {{"share", real(share != view.assessment.shares.end() ? share->second : 0)}};
    if (isForPage)
      for (const Request &example : line.examples)
        json["examples"].push_back(exampleOf(example));
    lines.push_back(std::move(json));
  }
  return lines;
}

Json copiesOf(const Run &run, const Model &gpu) {
  Json json = Json::object();
  for (const Route route : allRoutes) {
    const auto found = run.copies.find(route);
    const Copies copies = found != run.copies.end() ? found->second : Copies();
    json[fieldOf(route)] = {{"count", copies.count},
                            {"bytes", copies.bytes},
                            {"pageable_bytes", copies.pageableBytes},
                            {"modelled", {{"seconds", real(secondsOf(route, copies, gpu))}}}};
  }
  return json;
}

Json drawsOf(const Run &run) {
  Json list = Json::array();
  for (const auto &[shaders, counters] : run.draws) {
    Json json{{"shaders", shaders}, {"counters", Json::object()}, {"derived", Json::object()}};
    for (const DrawCounter counter : allDrawCounters)
      json["counters"][fieldOf(counter)] = counters[counter];
    if (const std::optional<double> overdraw = counters.overdraw())
      json["derived"]["overdraw"] = real(overdraw);
    list.push_back(std::move(json));
  }
  return list;
}

Json listOf(const Tally &tally, const char *countName) {
  Json list = Json::array();
  for (const auto &[name, count] : tally)
    list.push_back({{"name", name}, {countName, count}});
  return list;
}

} // namespace

Json profileOn(const Report &report, std::size_t gpu, bool isForPage) {
  const Model &model = report.occasion.gpus[gpu];
  Json kernels = Json::array();
  for (const ReportedKernel &kernel : report.kernels) {
    const View &view = kernel.views[gpu];
    kernels.push_back({{"name", kernel.name},
                       {"symbol", view.counts.symbol},
                       {"launches", kernel.launches},
                       {"regrouped", view.counts.isRegrouped},
                       {"counters", countersOf(view.counts.counters, model, /*hasZeros=*/true)},
                       {"derived", derivedFrom(view.counts.counters, model)},
                       {"modelled", modelledOf(view)},
                       {"lines", linesOf(report, kernel, gpu, isForPage)}});
    if (!view.counts.stage.empty())
      kernels.back().update({{"stage", view.counts.stage},
                             {"invocations", view.counts.invocations},
                             {"warps", view.counts.warps}});
  }
  return {{"gpu", model.name}, {"kernels", kernels}, {"copies", copiesOf(report.run, model)}};
}

Json circumstancesOf(const Report &report) {
  Json limits = Json::array();
  for (const auto &[text, count] : report.run.limits)
    limits.push_back(text);
  Json json{{"draws", drawsOf(report.run)},
            {"not_counted",
             {{"kernels", listOf(report.run.leftOut, "launches")},
              {"routines", listOf(report.run.routines, "commands")}}},
            {"limits", limits},
            {"processes", report.occasion.processes}};
  if (report.occasion.rank)
    json["rank"] = *report.occasion.rank;
  if (report.occasion.exitStatus)
    json["exit_status"] = *report.occasion.exitStatus;
  if (report.occasion.signal)
    json["signal"] = *report.occasion.signal;
  return json;
}

std::string textOf(const Json &document, int indent) {
  return document.dump(indent, ' ', true, Json::error_handler_t::replace);
}

std::string jsonOf(const Report &report) {
  Json document{{"version", jsonVersion}};
  document.update(profileOn(report, 0, /*isForPage=*/false));
  document.update(circumstancesOf(report));
  for (std::size_t gpu = 1; gpu < report.occasion.askedGpus; ++gpu)
    document["compared"].push_back(profileOn(report, gpu, /*isForPage=*/false));
  return textOf(document, 2) + '\n';
}

} // namespace heddle::profile

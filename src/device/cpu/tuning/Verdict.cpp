#include "device/cpu/tuning/Verdict.h"

#include "support/Text.h"

#include <fmt/format.h>

namespace heddle::device::cpu {

// A line of numbers each: rounds, the number of fixed values, four for each of those, and three for
// each contender.
std::string encode(std::span<const Verdict> verdicts) {
  std::string text;
  for (const Verdict &verdict : verdicts) {
    text += fmt::format("{} {}", verdict.rounds, verdict.fixed.size());
    for (const auto &[which, bits] : verdict.fixed)
      text += fmt::format(" {} {} {} {}", fmt::underlying(which.source), which.bytes, which.place,
                          bits);
    for (const auto &[isSpecialised, strategy] : verdict.contenders)
      text += fmt::format(" {:d} {} {}", isSpecialised, strategy.lanes, strategy.order);
    text += '\n';
  }
  return text;
}

std::vector<Verdict> decodeVerdicts(std::string_view text) {
  std::vector<Verdict> verdicts;
  for (const std::string &line : split(text, "\n")) {
    const std::vector<std::string> words = split(line, " ");
    std::size_t next = 0;
    bool isWhole = true;
    const auto read = [&]<typename Number>(Number &field) {
      const auto number = next < words.size() ? parseInteger<Number>(words[next++]) : std::nullopt;
      isWhole &= number.has_value();
      field = number.value_or(0);
    };

    Verdict verdict;
    std::uint8_t count = 0;
    std::uint8_t kind = 0;
    read(verdict.rounds);
    read(count);
    verdict.fixed.resize(count);
    for (auto &[which, bits] : verdict.fixed) {
      read(kind);
      which.source = LaunchValue::Source{kind};
      read(which.bytes);
      read(which.place);
      read(bits);
    }
    do {
      read(kind);
      Strategy &strategy = verdict.contenders.emplace_back(kind != 0).strategy;
      read(strategy.lanes);
      read(strategy.order);
    } while (next < words.size());
    if (!isWhole)
      break;
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

} // namespace heddle::device::cpu

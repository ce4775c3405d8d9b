// Conversions, vector loads and stores, and shuffles.

#include "Form.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

namespace builtins {
namespace {

const struct {
  std::string suffix;
  std::optional<Rounding> mode;
} roundings[] = {{"", std::nullopt},
                 {"_rte", Rounding::Nearest},
                 {"_rtz", Rounding::TowardZero},
                 {"_rtp", Rounding::Up},
                 {"_rtn", Rounding::Down}};

Expected converted(Exact x, const Type &from, const Type &to, bool saturates,
                   std::optional<Rounding> mode) {
  if (to.isReal())
    return {to.round(x, mode.value_or(Rounding::Nearest))};
  const Exact whole = from.isReal() ? roundToWhole(x, mode.value_or(Rounding::TowardZero)) : x;
  if (saturates)
    return {std::isnan(x) ? 0 : std::clamp(whole, to.least(), to.most())};
  if (!from.isReal())
    return {to.fromBits(i64.toBits(x))};
  return whole >= to.least() && whole <= to.most() ? Expected{whole} : undefined;
}

void addConversions(Forms &forms, const Shape &from, const Type &to, bool saturates) {
  const Shape result{to, from.width};
  for (const auto &[suffix, mode] : roundings) {
    const std::string variant = (saturates ? "_sat" : "") + suffix;
    forms.push_back(
        {.function = fmt::format("convert_{}", to.name),
         .variant = variant,
         .result = result,
         .operands = {from},
         .code = fmt::format("r = convert_{}{}(x);", result.name(), variant),
         .expect = eachElement([=](Exact x, Exact /*y*/, Exact /*z*/) {
           return converted(x, from.type, to, saturates, mode);
         }),
         .ranges = {{-300, 300}},
         .isEssential = from.width == 1 && (!mode || from.type.isReal() || to.isReal())});
  }
}

/// A load or a store of the second of two values in memory, or of the first if y is even.
struct Access {
  std::string function;
  Shape value;
  Type stored;
  bool isAligned = false;
  std::string space{};

  [[nodiscard]] unsigned stride() const {
    return isAligned ? std::bit_ceil(value.width) : value.width;
  }
  /// An access that need not be aligned is not.
  [[nodiscard]] unsigned start() const { return isAligned ? stride() : 1; }
  [[nodiscard]] std::string name() const { return function + value.suffix(); }

  /// Declares `cells`, and `at` as the index of the value's first element.
  [[nodiscard]] std::string prologue() const {
    return fmt::format("typedef {0} __attribute__((may_alias)) Cell; {1} Cell *cells = {2}; "
                       "uint at = {3} + (y & 1) * {4};\n",
                       stored.name, space,
                       space == "constant" ? fmt::format("(constant Cell *){}Table", stored.name)
                                           : fmt::format("MEMORY({}, Cell)", space),
                       start(), stride());
  }

  [[nodiscard]] Form form(const Shape &result, const Shape &operand,
                          const std::string &code) const {
    return {.function = function,
            .variant = space,
            .result = result,
            .operands = {operand, {u32}},
            .code = prologue() + code,
            .expect = eachElement([](Exact x, Exact /*y*/, Exact /*z*/) { return x; }),
            .options = optionsFor(space),
            .isEssential = false};
  }
};

Form load(const Access &access) {
  const Shape stored{access.stored, access.value.width};
  const std::string call = fmt::format("r = {}(y & 1, cells + {});", access.name(), access.start());
  if (access.space != "constant") {
    std::string fill;
    for (unsigned i = 0; i < stored.width; ++i)
      fill += fmt::format("cells[at + {}] = {};", i, stored.element("x", i));
    return access.form(access.value, stored, fill + call);
  }

  std::array<int, 48> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  Form form = access.form(access.value, stored, call);
  form.declarations =
      fmt::format("constant {0} {0}Table[] __attribute__((aligned(32))) = {{{1}}};\n",
                  access.stored.name, fmt::join(numbers, ","));
  form.expect = [access](const Arguments &arguments, unsigned element) {
    return Expected{access.start() + fmodl(arguments[1][0], 2) * access.stride() + element};
  };
  return form;
}

/// A store that touches a neighbour spoils the result.
Form store(const Access &access, const std::string &suffix, std::optional<Rounding> mode) {
  const Shape stored{access.stored, access.value.width};
  std::string code = fmt::format("cells[at - 1] = cells[at + {}] = 7; {}{}(x, y & 1, cells + {});",
                                 stored.width, access.name(), suffix, access.start());
  for (unsigned i = 0; i < stored.width; ++i)
    code += fmt::format("{} = cells[at + {}];", stored.element("r", i), i);
  code += fmt::format("r = cells[at - 1] == 7 & cells[at + {}] == 7 ? r : ({})0;", stored.width,
                      stored.name());
  Form form = access.form(stored, access.value, code);
  if (access.stored != access.value.type)
    form.expect = eachElement([mode](Exact x, Exact /*y*/, Exact /*z*/) {
      return f16.round(x, mode.value_or(Rounding::Nearest));
    });
  return form;
}

void addHalfAccesses(Forms &forms, unsigned width, const std::string &space, bool isAligned) {
  const std::string family = isAligned ? "a_half" : "_half";
  forms.push_back(load({"vload" + family, {f32, width}, f16, isAligned, space}));
  if (space == "constant")
    return;
  for (const Type &type : {f32, f64}) {
    for (const auto &[suffix, mode] : roundings) {
      // How a store rounds has nothing to do with where it goes.
      if (mode && space != "global")
        continue;
      forms.push_back(
          store({"vstore" + family, {type, width}, f16, isAligned, space}, suffix, mode));
      forms.back().isEssential = width == 1 && space == "global";
    }
  }
}

void addAccesses(Forms &forms, unsigned width, const std::string &space) {
  addHalfAccesses(forms, width, space, false);
  if (width == 1)
    return;
  addHalfAccesses(forms, width, space, true);
  for (const Type &type : types) {
    forms.push_back(load({"vload", {type, width}, type, false, space}));
    if (space != "constant")
      forms.push_back(store({"vstore", {type, width}, type, false, space}, "", std::nullopt));
  }
}

void addShuffles(Forms &forms, const Shape &from, unsigned width) {
  const Shape mask{integerOf(from.type.bits, false), width};
  for (const unsigned sources : {1U, 2U}) {
    std::vector operands(sources, from);
    operands.push_back(mask);
    forms.push_back({.function = sources == 1 ? "shuffle" : "shuffle2",
                     .variant = "of " + from.suffix(),
                     .result = {from.type, width},
                     .operands = operands,
                     .expect = [=](const Arguments &arguments, unsigned element) {
                       const std::uint64_t index = u64.toBits(arguments[sources][element]);
                       return Expected{arguments[index / from.width % sources][index % from.width]};
                     }});
  }
}

} // namespace

Forms conversionForms() {
  Forms forms;
  for (const Type &from : types) {
    for (const Type &to : types) {
      for (const unsigned width : widths) {
        addConversions(forms, {from, width}, to, false);
        if (!to.isReal())
          addConversions(forms, {from, width}, to, true);
      }
    }
  }
  return forms;
}

Forms vectorDataForms() {
  Forms forms;
  for (const unsigned width : widths) {
    for (const char *space : addressSpaces)
      addAccesses(forms, width, space);
    addAccesses(forms, width, "constant");
  }
  for (const Type &type : types)
    for (const unsigned from : {2U, 4U, 8U, 16U})
      for (const unsigned to : {2U, 4U, 8U, 16U})
        addShuffles(forms, {type, from}, to);
  return forms;
}

} // namespace builtins

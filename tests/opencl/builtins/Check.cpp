// Runs forms, many to a kernel, and judges their results.

#include "Form.h"
#include "Harness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace builtins {
namespace {

constexpr std::size_t groupSize = 64;
constexpr std::size_t roomBytes = 384;

// The generic pointers differ in their space from one work-item to the next.
constexpr const char *kernelText = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define MEMORY(space, Type) ((space Type *)space##Room)
#define genericRoom (i % 2 ? (void *)localRoom : (void *)globalRoom)
{0}
kernel void test(global const uchar *in, global uchar *out, global ulong16 *globalRooms) {{
  const size_t i = get_global_id(0);
  local ulong16 localRooms[3 * {1}];
  local ulong16 *localRoom = localRooms + 3 * get_local_id(0);
  global ulong16 *globalRoom = globalRooms + 3 * i;
  ulong16 privateRoom[3];
{2}}}
)";

/// Where a buffer has a value for each work-item. Each of its elements has an array of its own,
/// which keeps a kernel's accesses simple and quick to compile.
struct Column {
  Shape shape;
  std::size_t start;
  std::size_t items;

  [[nodiscard]] std::size_t size() const { return shape.type.bits / 8; }
  [[nodiscard]] std::size_t place(std::size_t item, unsigned element) const {
    return start + (element * items + item) * size();
  }
  [[nodiscard]] std::string access(const char *buffer, unsigned element) const {
    return fmt::format("((global {} *)({} + {}))[i]", shape.type.name, buffer, place(0, element));
  }
  [[nodiscard]] Exact read(std::span<const cl_uchar> bytes, std::size_t item,
                           unsigned element) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[place(item, element)], size());
    return shape.type.fromBits(bits);
  }
};

struct Worst {
  double ulps = 0;
  double bound = 0;
  double shareOfAbsolute = 0;
};

/// By function and type.
using Errors = std::map<std::pair<std::string, std::string>, Worst>;

/// Whether the result is within its bound.
bool judge(const Type &type, Exact actual, const Expected &expected, Worst &worst) {
  if (!type.isReal())
    return actual == expected.value;
  if (std::isnan(actual) || std::isnan(expected.value))
    return std::isnan(actual) && std::isnan(expected.value);
  if (expected.ulps == 0 && expected.absolute == 0) {
    const Exact rounded = type.round(expected.value);
    return actual == rounded && std::signbit(actual) == std::signbit(rounded);
  }
  // Infinity counts as the number after the largest.
  const Exact beyond = std::ldexp(2.0L, type.highestExponent());
  const Exact exact = std::clamp(expected.value, -beyond, beyond);
  const Exact error = fabsl(std::clamp(actual, -beyond, beyond) - exact);
  const Exact unit = type.ulp(exact);
  if (expected.absolute > expected.ulps * unit) {
    worst.shareOfAbsolute = std::max<double>(worst.shareOfAbsolute, error / expected.absolute);
    return error <= expected.absolute;
  }
  const auto ulps = static_cast<double>(error / unit);
  if (ulps > worst.ulps) {
    worst.ulps = ulps;
    worst.bound = expected.ulps;
  }
  return ulps <= expected.ulps;
}

bool takesEveryInput(const Form &form) {
  const Shape &first = form.operands.front();
  return form.isEssential && form.operands.size() == 1 && first.width == 1 && first.type.bits <= 16;
}

class Batch {
public:
  Batch(std::size_t items, std::string options) : items(items), options(std::move(options)) {}

  void add(const Form &form) {
    Member member{&form, {form.result, outputBytes, items}, {}};
    outputBytes = member.result.place(0, form.result.width);
    for (const Shape &shape : form.operands) {
      member.operands.push_back({shape, inputs.size(), items});
      fill(member);
      elements += shape.width;
    }
    elements += form.result.width;
    members.push_back(member);
  }

  /// A longer kernel takes more than its share of time to compile.
  [[nodiscard]] bool isFull() const { return elements >= 96; }

  void run(Errors &errors) const {
    std::set<std::string> declarations;
    std::string body;
    for (const Member &member : members) {
      declarations.insert(member.form->declarations);
      body += codeOf(member);
    }
    const std::string source =
        fmt::format(kernelText, fmt::join(declarations, ""), groupSize, body);
    const harness::Buffer<cl_uchar> in(inputs);
    const harness::Buffer<cl_uchar> out(outputBytes);
    const harness::Buffer<cl_uchar> rooms((body.find("MEMORY") == std::string::npos ? 1 : items) *
                                          roomBytes);
    try {
      harness::run(harness::build(source, options), "test", {{items}, {groupSize}}, in, out, rooms);
    } catch (const std::exception &error) {
      FAIL() << error.what() << source;
    }
    const std::vector<cl_uchar> outputs = out.read();
    for (const Member &member : members)
      compare(member, outputs, errors);
  }

private:
  struct Member {
    const Form *form;
    Column result;
    std::vector<Column> operands;
  };

  /// Gives the member's last operand its values. The first two begin with pairs of special ones.
  void fill(const Member &member) {
    const Form &form = *member.form;
    const Column &column = member.operands.back();
    const Type &type = column.shape.type;
    const std::size_t position = member.operands.size() - 1;
    Inputs source(type, form.ranges[std::min(position, form.ranges.size() - 1)], position);
    const std::size_t firstCount = Inputs(form.operands.front().type, {}, 0).specialCount();
    const std::size_t specials =
        position < 2 ? std::min(firstCount * source.specialCount(), items / 2) : 0;
    const bool isExhaustive = takesEveryInput(form);

    inputs.resize(column.place(0, column.shape.width));
    for (std::size_t item = 0; item < items; ++item) {
      for (unsigned element = 0; element < column.shape.width; ++element) {
        // A prime step reaches all kinds of pair, even where there is no room for each.
        const std::size_t pair = (item * column.shape.width + element) * 1009;
        std::uint64_t bits = item;
        if (!isExhaustive)
          bits = type.toBits(item < specials ? source.special(position ? pair / firstCount : pair)
                                             : source.draw());
        std::memcpy(&inputs[column.place(item, element)], &bits, column.size());
      }
    }
  }

  static std::string statementOf(const Form &form) {
    const std::string_view names = std::string_view("xyzw").substr(0, form.operands.size());
    return form.code.empty() ? fmt::format("r = {}({});", form.function, fmt::join(names, ", "))
                             : form.code;
  }

  static std::string codeOf(const Member &member) {
    std::string code = "  {\n";
    const char *name = "xyzw";
    for (const Column &operand : member.operands) {
      std::vector<std::string> parts(operand.shape.width);
      for (unsigned element = 0; element < parts.size(); ++element)
        parts[element] = operand.access("in", element);
      code += fmt::format("    {0} {1} = ({0})({2});\n", operand.shape.name(), *name++,
                          fmt::join(parts, ", "));
    }
    const Shape &result = member.result.shape;
    code += fmt::format("    {} r; {}\n", result.name(), statementOf(*member.form));
    for (unsigned element = 0; element < result.width; ++element)
      code += fmt::format("    {} = {};\n", member.result.access("out", element),
                          result.element("r", element));
    return code + "  }\n";
  }

  static std::string describe(const Member &member, const Arguments &arguments) {
    std::string text = statementOf(*member.form) + " " + member.form->options;
    for (std::size_t i = 0; i < member.operands.size(); ++i) {
      const Shape &shape = member.operands[i].shape;
      text += fmt::format("\n  {} {} = {:.20g}", shape.name(), "xyzw"[i],
                          fmt::join(std::span(arguments[i]).first(shape.width), ", "));
    }
    return text;
  }

  void compare(const Member &member, std::span<const cl_uchar> outputs, Errors &errors) const {
    const Form &form = *member.form;
    const Shape &result = form.result;
    const bool isRelaxed = form.variant.ends_with("relaxed");
    Worst &worst = errors[{form.function + (isRelaxed ? ", relaxed" : ""), result.type.name}];
    std::size_t judged = 0;
    Arguments arguments;
    for (std::size_t item = 0; item < items; ++item) {
      for (std::size_t i = 0; i < member.operands.size(); ++i) {
        const Column &operand = member.operands[i];
        Vector &values = arguments.operands[i];
        for (unsigned element = 0; element < std::max(operand.shape.width, result.width); ++element)
          values[element] =
              element < operand.shape.width ? operand.read(inputs, item, element) : values[0];
      }
      for (unsigned element = 0; element < result.width; ++element) {
        const Expected expected = form.expect(arguments, element);
        if (std::isinf(expected.ulps))
          continue;
        ++judged;
        const Exact actual = member.result.read(outputs, item, element);
        ASSERT_TRUE(judge(result.type, actual, expected, worst))
            << describe(member, arguments)
            << fmt::format("\n  element {} is {:.20g}, not {:.20g} within {} ulp or {:g}", element,
                           actual, expected.value, expected.ulps, expected.absolute);
      }
    }
    EXPECT_GE(judged, 16U) << "too few inputs have a result: " << describe(member, arguments);
  }

  std::size_t items;
  std::string options;
  std::vector<Member> members;
  std::vector<cl_uchar> inputs;
  std::size_t outputBytes = 0;
  unsigned elements = 0;
};

} // namespace

void check(const Forms &forms, std::size_t count) {
  Errors errors;
  std::map<std::pair<std::size_t, std::string>, Batch> batches;
  for (const Form &form : forms) {
    std::size_t items = form.isEssential ? count : 1024;
    if (takesEveryInput(form))
      items = std::size_t{1} << form.operands[0].type.bits;
    const auto batch = batches.try_emplace({items, form.options}, items, form.options).first;
    batch->second.add(form);
    if (batch->second.isFull())
      batches.extract(batch).mapped().run(errors);
  }
  for (const auto &[key, batch] : batches)
    batch.run(errors);

  for (const auto &[key, worst] : errors) {
    if (worst.ulps > 0)
      fmt::print("{:16} {:6} {:7.2f} of {} ulp\n", key.first, key.second, worst.ulps, worst.bound);
    if (worst.shareOfAbsolute > 0)
      fmt::print("{:16} {:6} {:7.2f} of its absolute bound\n", key.first, key.second,
                 worst.shareOfAbsolute);
  }
}

} // namespace builtins

// The integer and relational functions, whose results are exact.

#include "Form.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace builtins {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

struct Operands {
  Wide x, y, z, w;
  Type type;

  [[nodiscard]] std::uint64_t bits() const { return type.toBits(static_cast<Exact>(x)); }
  [[nodiscard]] Wide saturated(Wide value) const {
    return std::clamp(value, static_cast<Wide>(type.least()), static_cast<Wide>(type.most()));
  }
  [[nodiscard]] Wide highProduct() const {
    return static_cast<Wide>(static_cast<UnsignedWide>(x) * y) >> type.bits;
  }
  /// The product of two ulongs can be beyond a Wide.
  [[nodiscard]] Wide saturatedProductSum() const {
    const bool isHuge = !type.isSigned && (static_cast<UnsignedWide>(x) * y) >> 64 != 0;
    return isHuge ? static_cast<Wide>(type.most()) : saturated(x * y + z);
  }
  [[nodiscard]] bool fit24Bits() const {
    const Wide least = type.isSigned ? -(1 << 23) : 0;
    return std::min(x, y) >= least && std::max(x, y) < least + (1 << 24);
  }
  /// The integer whose bit n is `bit(n)`.
  [[nodiscard]] Wide assemble(auto bit) const {
    Wide result = 0;
    for (int n = 0; n < type.bits; ++n)
      result |= static_cast<Wide>(bit(n) & 1) << n;
    return result;
  }
};

/// The result wraps to its type.
using Result = std::optional<Wide>;

Result rotated(const Operands &o) {
  return o.assemble([&](int n) { return o.x >> ((n - o.y) & (o.type.bits - 1)); });
}

Result reversed(const Operands &o) {
  return o.assemble([&](int n) { return o.x >> (o.type.bits - 1 - n); });
}

Result inserted(const Operands &o) {
  if (o.z + o.w > o.type.bits)
    return {};
  return o.assemble([&](int n) { return n >= o.z && n < o.z + o.w ? o.y >> (n - o.z) : o.x >> n; });
}

template <bool extendsSign>
Result extracted(const Operands &o) {
  if (o.y + o.z > o.type.bits)
    return {};
  const Wide filler = extendsSign && o.z > 0 ? o.x >> (o.y + o.z - 1) : 0;
  return o.assemble([&](int n) { return n < o.z ? o.x >> (o.y + n) : filler; });
}

#define IS(...) [](const Operands &o) -> Result { return __VA_ARGS__; }

const struct {
  std::string name;
  /// The result, then the operands: T is the form's type, S and U are it with and without a sign,
  /// and D has twice the bits. t is the element, and n a uint.
  std::string_view signature;
  Result (*reference)(const Operands &);
  bool needsVersion2 = false;
} integerFunctions[] = {
    {"abs", "UT", IS(o.x < 0 ? -o.x : o.x)},
    {"abs_diff", "UTT", IS(o.x < o.y ? o.y - o.x : o.x - o.y)},
    {"min", "TTT", IS(std::min(o.x, o.y))},
    {"min", "TTt", IS(std::min(o.x, o.y))},
    {"max", "TTT", IS(std::max(o.x, o.y))},
    {"max", "TTt", IS(std::max(o.x, o.y))},
    {"clamp", "TTTT", IS(o.y > o.z ? Result() : std::clamp(o.x, o.y, o.z))},
    {"clamp", "TTtt", IS(o.y > o.z ? Result() : std::clamp(o.x, o.y, o.z))},
    {"add_sat", "TTT", IS(o.saturated(o.x + o.y))},
    {"sub_sat", "TTT", IS(o.saturated(o.x - o.y))},
    {"hadd", "TTT", IS((o.x + o.y) >> 1)},
    {"rhadd", "TTT", IS((o.x + o.y + 1) >> 1)},
    {"mul24", "TTT", IS(o.fit24Bits() ? o.x * o.y : Result())},
    {"mad24", "TTTT", IS(o.fit24Bits() ? o.x * o.y + o.z : Result())},
    {"mul_hi", "TTT", IS(o.highProduct())},
    {"mad_hi", "TTTT", IS(o.highProduct() + o.z)},
    {"mad_sat", "TTTT", IS(o.saturatedProductSum())},
    {"clz", "TT", IS(o.type.bits - std::bit_width(o.bits()))},
    {"ctz", "TT", IS(std::min(std::countr_zero(o.bits()), o.type.bits)), true},
    {"popcount", "TT", IS(std::popcount(o.bits()))},
    {"rotate", "TTT", rotated},
    {"upsample", "DTU", IS((o.x << o.type.bits) + o.y)},
    {"bit_reverse", "TT", reversed, true},
    {"bitfield_insert", "TTTnn", inserted, true},
    {"bitfield_extract_signed", "STnn", extracted<true>, true},
    {"bitfield_extract_unsigned", "UTnn", extracted<false>, true},
};

Shape shapeOf(char letter, const Type &type, unsigned width) {
  switch (letter) {
  case 'S':
  case 'U':
    return {integerOf(type.bits, letter == 'S'), width};
  case 'D':
    return {integerOf(2 * type.bits, type.isSigned), width};
  case 'n':
    return {u32};
  default:
    return {type, letter == 'T' ? width : 1};
  }
}

void addElementwiseForms(Forms &forms, const Type &type, unsigned width) {
  for (const auto &[name, signature, reference, needsVersion2] : integerFunctions) {
    if ((name.ends_with("24") && type.bits != 32) || (signature[0] == 'D' && type.bits == 64) ||
        (signature.ends_with('t') && width == 1))
      continue;
    const Shape result = shapeOf(signature.front(), type, width);
    Form form{.function = name,
              .variant = std::string(signature),
              .result = result,
              .operands = {},
              .expect =
                  [=](const Arguments &arguments, unsigned element) {
                    const auto at = [&](int i) { return static_cast<Wide>(arguments[i][element]); };
                    const Result value = reference({at(0), at(1), at(2), at(3), type});
                    return value ? Expected{result.type.fromBits(*value)} : undefined;
                  },
              .ranges = {}};
    for (const char letter : signature.substr(1)) {
      form.operands.push_back(shapeOf(letter, type, width));
      form.ranges.push_back(letter == 'n' ? Range{0, 1.0 * type.bits} : Range{-0x1p23, 0x1p23});
    }
    if (needsVersion2)
      form.options = "-cl-std=CL2.0";
    forms.push_back(form);
  }
}

void addDotProducts(Forms &forms, const Type &first, const Type &second, bool isPacked) {
  const Type result = integerOf(32, first.isSigned || second.isSigned);
  const auto expect = [=](const Arguments &arguments, unsigned /*element*/) {
    Exact sum = arguments[2][0];
    for (unsigned i = 0; i < 4; ++i) {
      const auto factor = [&](int operand, const Type &type) {
        return isPacked ? type.fromBits(u32.toBits(arguments[operand][0]) >> (8 * i))
                        : arguments[operand][i];
      };
      sum += factor(0, first) * factor(1, second);
    }
    return Expected{std::clamp(sum, result.least(), result.most())};
  };
  const std::string signs = {first.isSigned ? 's' : 'u', second.isSigned ? 's' : 'u'};
  const std::string suffix = isPacked ? fmt::format("_4x8packed_{}_{}", signs, result.name) : "";
  Form form{.function = "dot" + suffix,
            .result = {result},
            .operands = {isPacked ? Shape{u32} : Shape{first, 4},
                         isPacked ? Shape{u32} : Shape{second, 4}},
            .expect = expect,
            .options = "-cl-std=CL3.0"};
  forms.push_back(form);
  form.function = "dot_acc_sat" + suffix;
  form.operands.push_back({result});
  forms.push_back(form);
}

#define HOLDS(...)                                                                                 \
  [](Exact x, [[maybe_unused]] Exact y, [[maybe_unused]] const Type &type) { return __VA_ARGS__; }

const struct {
  const char *name;
  std::size_t operands;
  bool (*holds)(Exact x, Exact y, const Type &type);
} relations[] = {
    {"isequal", 2, HOLDS(x == y)},
    {"isnotequal", 2, HOLDS(x != y)},
    {"isgreater", 2, HOLDS(x > y)},
    {"isgreaterequal", 2, HOLDS(x >= y)},
    {"isless", 2, HOLDS(x < y)},
    {"islessequal", 2, HOLDS(x <= y)},
    {"islessgreater", 2, HOLDS(std::islessgreater(x, y))},
    {"isordered", 2, HOLDS(!std::isunordered(x, y))},
    {"isunordered", 2, HOLDS(std::isunordered(x, y))},
    {"isnan", 1, HOLDS(std::isnan(x))},
    {"isfinite", 1, HOLDS(std::isfinite(x))},
    {"isinf", 1, HOLDS(std::isinf(x))},
    {"isnormal", 1, HOLDS(std::isfinite(x) && fabsl(x) >= type.smallestNormal())},
    {"signbit", 1, HOLDS(std::signbit(x))},
};

void addRelations(Forms &forms, const Type &type, unsigned width) {
  const Exact truth = width == 1 ? 1 : -1;
  for (const auto &[name, operands, holds] : relations)
    forms.push_back({.function = name,
                     .result = {width == 1 ? i32 : integerOf(type.bits, true), width},
                     .operands = std::vector(operands, Shape{type, width}),
                     .expect = eachElement([=](Exact x, Exact y, Exact /*z*/) {
                       return holds(x, y, type) ? truth : 0;
                     })});
}

void addReductions(Forms &forms, const Shape &shape) {
  for (const bool wantsAll : {false, true})
    forms.push_back({.function = wantsAll ? "all" : "any",
                     .result = {i32},
                     .operands = {shape},
                     .expect =
                         [=](const Arguments &arguments, unsigned /*element*/) {
                           const auto set = std::count_if(arguments[0].begin(),
                                                          arguments[0].begin() + shape.width,
                                                          [](Exact x) { return x < 0; });
                           return Expected{set >= (wantsAll ? shape.width : 1) ? 1.0L : 0.0L};
                         },
                     .ranges = {wantsAll ? Range{-100, -1} : Range{0, 100}},
                     .isEssential = shape.width == 1});
}

void addSelections(Forms &forms, const Shape &shape) {
  const Type type = shape.type;
  forms.push_back({.function = "bitselect",
                   .result = shape,
                   .operands = {shape, shape, shape},
                   .expect = eachElement([=](Exact x, Exact y, Exact z) {
                     const std::uint64_t mask = type.toBits(z);
                     return type.fromBits((type.toBits(x) & ~mask) | (type.toBits(y) & mask));
                   })});
  for (const bool isSigned : {false, true}) {
    const Type mask = integerOf(type.bits, isSigned);
    forms.push_back({.function = "select",
                     .result = shape,
                     .operands = {shape, shape, {mask, shape.width}},
                     .expect = eachElement([=](Exact x, Exact y, Exact z) {
                       const int ignored = shape.width == 1 ? 0 : type.bits - 1;
                       return mask.toBits(z) >> ignored != 0 ? y : x;
                     })});
  }
}

} // namespace

Forms integerForms() {
  Forms forms;
  for (const Type &type : integers)
    for (const unsigned width : widths)
      addElementwiseForms(forms, type, width);
  for (const Type &first : {i8, u8})
    for (const Type &second : {i8, u8})
      for (const bool isPacked : {false, true})
        addDotProducts(forms, first, second, isPacked);
  return forms;
}

Forms relationalForms() {
  Forms forms;
  for (const Type &type : types) {
    for (const unsigned width : widths) {
      if (type.isReal())
        addRelations(forms, type, width);
      else if (type.isSigned)
        addReductions(forms, {type, width});
      addSelections(forms, {type, width});
    }
  }
  return forms;
}

} // namespace builtins

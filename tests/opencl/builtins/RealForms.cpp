// The maths, common and geometric functions, with the specification's bounds and edge cases.

#include "Form.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <span>

namespace builtins {
namespace {

constexpr Exact pi = std::numbers::pi_v<Exact>;

using Reference = Expected (*)(Exact x, Exact y, Exact z, const Type &type);

#define IS(...)                                                                                    \
  []([[maybe_unused]] Exact x, [[maybe_unused]] Exact y, [[maybe_unused]] Exact z,                 \
     [[maybe_unused]] const Type &type) { return Expected{__VA_ARGS__}; }

struct Function {
  const char *name;
  /// The result, then the operands: r is the real type, i is int, and u the unsigned integer of the
  /// real's size. A capital has the form's width. After a *, the type that the last parameter
  /// points to, and after a > the same if that is the result to check.
  std::string_view signature;
  Reference reference;
  /// In ulps, for float and double, and for half. A reference may give a bound of its own.
  double bound = 0;
  double halfBound = bound == 0 ? 0 : 2;
  std::vector<Range> ranges{Range{}};
};

bool isOdd(Exact x) { return fabsl(fmodl(x, 2)) == 1; }

Exact sinPi(Exact x) {
  if (std::isfinite(x) && x == rintl(x))
    return copysignl(0, x);
  return sinl(pi * (x - rintl(x))) * (isOdd(rintl(x)) ? -1 : 1);
}

Exact cosPi(Exact x) { return sinPi(0.5L - fabsl(remainderl(x, 2))); }

Exact powR(Exact x, Exact y) {
  const bool isIndeterminate = (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return x < 0 || std::isunordered(x, y) || isIndeterminate ? notANumber : powl(fabsl(x), y);
}

Exact rootN(Exact x, Exact n) {
  if (n == 0 || (x < 0 && !isOdd(n)))
    return notANumber;
  return copysignl(powl(fabsl(x), 1 / n), isOdd(n) ? x : 1);
}

/// The specification lets either of two zeros be the lesser.
Expected chosen(Exact value, Exact x, Exact y) { return {value, 0, x == y ? 0x1p-2000L : 0}; }

Exact byMagnitude(Exact x, Exact y, bool wantsLarger) {
  if (fabsl(x) == fabsl(y) || std::isunordered(x, y))
    return wantsLarger ? fmaxl(x, y) : fminl(x, y);
  return (fabsl(x) > fabsl(y)) == wantsLarger ? x : y;
}

/// A long double would round a double's result twice.
Exact fused(Exact x, Exact y, Exact z, const Type &type) {
  if (type == f16)
    return fmal(x, y, z);
  return type == f32 ? fmaf(x, y, z) : fma(x, y, z);
}

Exact quotient(Exact x, Exact y, const Type &type) {
  return type == f64 ? static_cast<double>(x) / static_cast<double>(y) : x / y;
}

Exact fraction(Exact x, const Type &type) {
  if (x == 0 || !std::isfinite(x))
    return std::isnan(x) ? x : copysignl(0, x);
  return std::min(fused(floorl(x), -1, x, type), 1 - type.epsilon() / 2);
}

Exact next(Exact x, Exact y, const Type &type) {
  if (x == y || std::isunordered(x, y))
    return x == y ? y : notANumber;
  return type.round(nextafterl(x, y), x < y ? Rounding::Up : Rounding::Down);
}

Exact exponentOf(Exact x) { return std::isfinite(x) && x != 0 ? ilogbl(x) + 1 : 0; }

Exact integerLogarithm(Exact x) {
  if (!std::isfinite(x))
    return INT32_MAX;
  return x == 0 ? INT32_MIN : ilogbl(x);
}

Exact sevenQuotientBits(Exact x, Exact y) {
  const Exact rest = fmodl(fabsl(x), 128 * fabsl(y));
  const Exact count = rintl((rest - remainderl(rest, y)) / fabsl(y));
  return std::isnan(count) ? 0 : copysignl(fmodl(count, 128), x * y);
}

/// The specification has no bound, so this is the library's own. Among the negative roots it is
/// absolute.
Expected logGamma(Exact x, Exact /*y*/, Exact /*z*/, const Type &type) {
  return {lgammal(x), 0, x > -24 && x < -2 ? 8 * type.epsilon() : 0};
}

Expected gammaSign(Exact x, Exact /*y*/, Exact /*z*/, const Type & /*type*/) {
  if (std::isnan(x) || x == -infinity)
    return undefined;
  if (x <= 0 && x == rintl(x))
    return {0};
  return {x < 0 && isOdd(floorl(x)) ? -1.0L : 1.0L};
}

Expected within(Exact limit, Exact x, Expected expected) {
  return fabsl(x) <= limit ? expected : undefined;
}

/// The error of a fast exponential grows with its argument.
Expected growing(Exact value, Exact x, double slope) {
  return {value, 3 + std::floor(slope * static_cast<double>(fminl(fabsl(x), 200)))};
}

/// Near 1, the error of a fast logarithm is absolute.
Expected roughLogarithm(Exact value, Exact x) {
  return {value, 3, x >= 0.5 && x <= 2 ? 0x1p-21 : 0};
}

const std::vector<Range> unit{{-1, 1}}, positive{{0, 100}}, angles{{-100, 100}},
    exponents{{-150, 150}}, powers{{0, 4}, {-100, 100}};

const Function mathsFunctions[] = {
    {"fabs", "RR", IS(fabsl(x))},
    {"copysign", "RRR", IS(copysignl(x, y))},
    {"fmin", "RRR", IS(chosen(fminl(x, y), x, y))},
    {"fmin", "RRr", IS(chosen(fminl(x, y), x, y))},
    {"fmax", "RRR", IS(chosen(fmaxl(x, y), x, y))},
    {"fmax", "RRr", IS(chosen(fmaxl(x, y), x, y))},
    {"minmag", "RRR", IS(chosen(byMagnitude(x, y, false), x, y))},
    {"maxmag", "RRR", IS(chosen(byMagnitude(x, y, true), x, y))},
    {"fdim", "RRR", IS(x <= y ? 0 : fused(y, -1, x, type))},
    {"fma", "RRRR", IS(fused(x, y, z, type))},
    {"mad", "RRRR", IS(fused(x, y, z, type), type == f16 ? 0.501 : 0)},
    {"nextafter", "RRR", IS(next(x, y, type))},
    {"nan", "RU", IS(notANumber)},

    {"floor", "RR", IS(floorl(x))},
    {"ceil", "RR", IS(ceill(x))},
    {"trunc", "RR", IS(truncl(x))},
    {"rint", "RR", IS(rintl(x))},
    {"round", "RR", IS(roundl(x))},
    {"modf", "RR*R", IS(copysignl(std::isinf(x) ? 0 : x - truncl(x), x))},
    {"modf", "RR>R", IS(truncl(x))},
    {"fract", "RR*R", IS(fraction(x, type))},
    {"fract", "RR>R", IS(floorl(x))},

    {"frexp", "RR*I", IS(ldexpl(x, -exponentOf(x)))},
    {"frexp", "RR>I", IS(exponentOf(x))},
    {"ldexp", "RRI", IS(ldexpl(x, y)), 0, 0, {{-8, 8}, {-160, 160}}},
    {"ldexp", "RRi", IS(ldexpl(x, y)), 0, 0, {{-8, 8}, {-1100, 1100}}},
    {"logb", "RR", IS(logbl(x))},
    {"ilogb", "IR", IS(integerLogarithm(x))},

    {"fmod", "RRR", IS(fmodl(x, y))},
    {"remainder", "RRR", IS(remainderl(x, y))},
    {"remquo", "RRR*I", IS(remainderl(x, y))},
    {"remquo", "RRR>I", IS(sevenQuotientBits(x, y))},

    {"sqrt", "RR", IS(type == f64 ? sqrt(static_cast<double>(x)) : sqrtl(x)), 0, 0, positive},
    {"rsqrt", "RR", IS(1 / sqrtl(x)), 2, 1, positive},
    {"cbrt", "RR", IS(cbrtl(x)), 2},
    {"hypot", "RRR", IS(hypotl(x, y)), 4},

    {"exp", "RR", IS(expl(x)), 3, 2, exponents},
    {"exp2", "RR", IS(exp2l(x)), 3, 2, exponents},
    {"exp10", "RR", IS(exp10l(x)), 3, 2, {{-50, 50}}},
    {"expm1", "RR", IS(expm1l(x)), 3},
    {"log", "RR", IS(logl(x)), 3, 2, positive},
    {"log2", "RR", IS(log2l(x)), 3, 2, positive},
    {"log10", "RR", IS(log10l(x)), 3, 2, positive},
    {"log1p", "RR", IS(log1pl(x)), 2, 2, unit},
    {"pow", "RRR", IS(powl(x, y)), 16, 4, powers},
    {"powr", "RRR", IS(powR(x, y)), 16, 4, powers},
    {"pown", "RRI", IS(powl(x, y)), 16, 4, {{-4, 4}, {-100, 100}}},
    {"rootn", "RRI", IS(rootN(x, y)), 16, 4},

    {"sin", "RR", IS(sinl(x)), 4, 2, angles},
    {"cos", "RR", IS(cosl(x)), 4, 2, angles},
    {"tan", "RR", IS(tanl(x)), 5, 2.5, angles},
    {"sincos", "RR*R", IS(sinl(x)), 4, 2, angles},
    {"sincos", "RR>R", IS(cosl(x)), 4, 2, angles},
    {"sinpi", "RR", IS(sinPi(x)), 4},
    {"cospi", "RR", IS(cosPi(x)), 4},
    {"tanpi", "RR", IS(sinPi(x) / cosPi(x)), 6},
    {"asin", "RR", IS(asinl(x)), 4, 2, unit},
    {"acos", "RR", IS(acosl(x)), 4, 2, unit},
    {"atan", "RR", IS(atanl(x)), 5},
    {"atan2", "RRR", IS(atan2l(x, y)), 6},
    {"asinpi", "RR", IS(asinl(x) / pi), 5, 2, unit},
    {"acospi", "RR", IS(acosl(x) / pi), 5, 2, unit},
    {"atanpi", "RR", IS(atanl(x) / pi), 5},
    {"atan2pi", "RRR", IS(atan2l(x, y) / pi), 6},

    {"sinh", "RR", IS(sinhl(x)), 4, 2, angles},
    {"cosh", "RR", IS(coshl(x)), 4, 2, angles},
    {"tanh", "RR", IS(tanhl(x)), 5},
    {"asinh", "RR", IS(asinhl(x)), 4},
    {"acosh", "RR", IS(acoshl(x)), 4, 2, {{1, 8}}},
    {"atanh", "RR", IS(atanhl(x)), 5, 2, unit},

    {"erf", "RR", IS(erfl(x)), 16, 4},
    {"erfc", "RR", IS(erfcl(x)), 16, 4, {{-7, 28}}},
    {"lgamma", "RR", logGamma, 4, 2, {{-40, 40}}},
    {"lgamma_r", "RR*I", logGamma, 4, 2, {{-40, 40}}},
    {"lgamma_r", "RR>I", gammaSign},
    {"tgamma", "RR", IS(tgammal(x)), 16, 4, {{-190, 175}}},

    // The operators, which the specification's tables have too.
    {"+", "RRR", IS(fused(x, 1, y, type))},
    {"-", "RRR", IS(fused(y, -1, x, type))},
    {"*", "RRR", IS(fused(x, y, -0.0L, type))},
    {"/", "RRR", IS(quotient(x, y, type))},
};

/// The specification leaves the native functions' bounds open, so these are the documented ones.
const Function floatFunctions[] = {
    {"native_divide", "RRR", IS(x / y)},
    {"native_recip", "RR", IS(1 / x)},
    {"native_sqrt", "RR", IS(sqrtl(x)), 0, 0, positive},
    {"native_rsqrt", "RR", IS(1 / sqrtl(x)), 2, 0, positive},
    {"native_exp", "RR", IS(growing(expl(x), x, 2)), 0, 0, exponents},
    {"native_exp2", "RR", IS(exp2l(x)), 3, 0, exponents},
    {"native_exp10", "RR", IS(growing(exp10l(x), x, 3)), 0, 0, {{-50, 50}}},
    {"native_log", "RR", IS(roughLogarithm(logl(x), x)), 0, 0, positive},
    {"native_log2", "RR", IS(roughLogarithm(log2l(x), x)), 0, 0, positive},
    {"native_log10", "RR", IS(roughLogarithm(log10l(x), x)), 0, 0, positive},
    {"native_powr", "RRR", IS(powR(x, y)), 8192, 0, powers},
    {"native_sin", "RR", IS(within(pi, x, {sinl(x), 0, 0x1p-21})), 0, 0, {{-pi, pi}}},
    {"native_cos", "RR", IS(within(pi, x, {cosl(x), 0, 0x1p-21})), 0, 0, {{-pi, pi}}},
    {"native_tan", "RR", IS(within(1, x, {tanl(x), 8})), 0, 0, unit},

    {"half_divide", "RRR", IS(x / y), 8192},
    {"half_recip", "RR", IS(1 / x), 8192},
    {"half_sqrt", "RR", IS(sqrtl(x)), 8192, 0, positive},
    {"half_rsqrt", "RR", IS(1 / sqrtl(x)), 8192, 0, positive},
    {"half_exp", "RR", IS(expl(x)), 8192, 0, exponents},
    {"half_exp2", "RR", IS(exp2l(x)), 8192, 0, exponents},
    {"half_exp10", "RR", IS(exp10l(x)), 8192, 0, {{-50, 50}}},
    {"half_log", "RR", IS(logl(x)), 8192, 0, positive},
    {"half_log2", "RR", IS(log2l(x)), 8192, 0, positive},
    {"half_log10", "RR", IS(log10l(x)), 8192, 0, positive},
    {"half_powr", "RRR", IS(powR(x, y)), 8192, 0, powers},
    {"half_sin", "RR", IS(sinl(x)), 8192, 0, {{-65536, 65536}}},
    {"half_cos", "RR", IS(cosl(x)), 8192, 0, {{-65536, 65536}}},
    {"half_tan", "RR", IS(tanl(x)), 8192, 0, {{-65536, 65536}}},
};

/// Those that -cl-unsafe-math-optimizations changes, with its bounds.
const Function relaxedFunctions[] = {
    {"exp", "RR", IS(growing(expl(x), x, 2)), 0, 0, exponents},
    {"exp2", "RR", IS(growing(exp2l(x), x, 2)), 0, 0, exponents},
    {"exp10", "RR", IS(exp10l(x)), 8192, 0, {{-50, 50}}},
    {"log", "RR", IS(roughLogarithm(logl(x), x)), 0, 0, positive},
    {"log2", "RR", IS(roughLogarithm(log2l(x), x)), 0, 0, positive},
    {"powr", "RRR", IS(powR(x, y)), 8192, 0, powers},
    {"sin", "RR", IS(within(pi, x, {sinl(x), 0, 0x1p-11})), 0, 0, {{-pi, pi}}},
    {"cos", "RR", IS(within(pi, x, {cosl(x), 0, 0x1p-11})), 0, 0, {{-pi, pi}}},
};

Expected limited(Exact x, Exact low, Exact high) {
  const Exact value = fminl(fmaxl(x, low), high);
  return low > high ? undefined : chosen(value, value, 0);
}

/// The specification's bound is an absolute 1e-3, for float alone. This one is tighter.
Expected blend(Exact x, Exact y, Exact share, const Type &type) {
  const Exact size = fabsl(x) + fabsl(y);
  const bool isDefined = share >= 0 && share <= 1 && size < type.most();
  if (!isDefined)
    return undefined;
  return {x + (y - x) * share, 1, size * type.epsilon()};
}

Expected smoothStep(Exact low, Exact high, Exact x, const Type &type) {
  const bool isDefined = low < high && high - low < type.most() && !std::isnan(x);
  if (!isDefined)
    return undefined;
  const Exact t = std::clamp((x - low) / (high - low), 0.0L, 1.0L);
  return {t * t * (3 - 2 * t), 0, t == 0 || t == 1 ? 0 : 4 * type.epsilon()};
}

Exact signOf(Exact x) {
  if (std::isnan(x))
    return 0;
  return x == 0 ? x : copysignl(1, x);
}

const std::vector<Range> limits{{-8, 8}, {-8, 1}, {-1, 8}}, shares{{-8, 8}, {-8, 8}, {0, 1}},
    edges{{-8, 1}, {-1, 8}, {-4, 4}};

const Function commonFunctions[] = {
    {"min", "RRR", IS(std::isunordered(x, y) ? undefined : Expected{y < x ? y : x})},
    {"min", "RRr", IS(std::isunordered(x, y) ? undefined : Expected{y < x ? y : x})},
    {"max", "RRR", IS(std::isunordered(x, y) ? undefined : Expected{x < y ? y : x})},
    {"max", "RRr", IS(std::isunordered(x, y) ? undefined : Expected{x < y ? y : x})},
    {"clamp", "RRRR", IS(limited(x, y, z)), 0, 0, limits},
    {"clamp", "RRrr", IS(limited(x, y, z)), 0, 0, limits},
    {"degrees", "RR", IS(x * 180 / pi), 2},
    {"radians", "RR", IS(x * pi / 180), 2},
    {"mix", "RRRR", blend, 0, 0, shares},
    {"mix", "RRRr", blend, 0, 0, shares},
    {"step", "RRR", IS(y < x ? 0.0L : 1.0L)},
    {"step", "RrR", IS(y < x ? 0.0L : 1.0L)},
    {"smoothstep", "RRRR", smoothStep, 0, 0, edges},
    {"smoothstep", "RrrR", smoothStep, 0, 0, edges},
    {"sign", "RR", IS(signOf(x))},
};

Shape shapeOf(char letter, const Type &real, unsigned width) {
  const int kind = std::tolower(letter);
  const Type integer = kind == 'i' ? i32 : integerOf(real.bits, false);
  return {kind == 'r' ? real : integer, kind == letter ? 1 : width};
}

/// At zeros and infinities, the specification prescribes the result and allows no error.
auto expectationOf(const Function &function, const Type &type, std::size_t operands) {
  return [&function, type, operands](const Arguments &arguments, unsigned element) {
    const std::array given{arguments[0][element], arguments[1][element], arguments[2][element]};
    Expected expected = function.reference(given[0], given[1], given[2], type);
    if (expected.ulps != 0)
      return expected;
    const auto isSpecial = [](Exact x) { return x == 0 || std::isinf(x); };
    const bool isPrescribed = isSpecial(expected.value) ||
                              std::any_of(given.begin(), given.begin() + operands, isSpecial) ||
                              (given[0] == 1 && expected.value == 1);
    if (!isPrescribed)
      expected.ulps = type == f16 ? function.halfBound : function.bound;
    return expected;
  };
}

void addForms(Forms &forms, const Function &function, const Type &type, unsigned width) {
  const std::string_view signature = function.signature;
  const std::size_t mark = signature.find_first_of("*>");
  Form form{.function = function.name,
            .variant = std::string(signature),
            .result = shapeOf(signature.front(), type, width),
            .operands = {},
            .expect = {},
            .ranges = function.ranges};
  for (const char letter : signature.substr(0, mark).substr(1))
    form.operands.push_back(shapeOf(letter, type, width));
  form.expect = expectationOf(function, type, form.operands.size());
  if (!std::isalpha(form.function.front()))
    form.code = fmt::format("r = x {} y;", function.name);
  if (mark == std::string_view::npos) {
    forms.push_back(form);
    return;
  }

  const Shape second = shapeOf(signature.back(), type, width);
  const std::string call =
      fmt::format("{}({}, second)", function.name, form.operands.size() == 1 ? "x" : "x, y");
  if (signature[mark] == '*') {
    form.code = fmt::format("{} second[1]; r = {};", second.name(), call);
    forms.push_back(form);
    return;
  }
  form.result = second;
  form.code = fmt::format("{} second[1]; {}; r = *second;", second.name(), call);
  forms.push_back(form);
  for (const std::string space : addressSpaces) {
    if (space == "private")
      continue;
    form.variant = fmt::format("{} {}", signature, space);
    form.code = fmt::format("{0} {1} *second = MEMORY({0}, {1}); {2}; r = *second;", space,
                            second.name(), call);
    form.options = optionsFor(space);
    form.isEssential = false;
    forms.push_back(form);
  }
}

template <class Types>
Forms formsOf(std::span<const Function> functions, const Types &realTypes) {
  Forms forms;
  for (const Function &function : functions)
    for (const Type &type : realTypes)
      for (const unsigned width : widths)
        if (width > 1 || std::ranges::none_of(function.signature, ::islower))
          addForms(forms, function, type, width);
  return forms;
}

/// The operands of a geometric function.
struct Points {
  std::span<const Exact> x, y;
  Type type;

  [[nodiscard]] double dimensions() const { return static_cast<double>(x.size()); }
  [[nodiscard]] double bound(double forHalf, double forFloat, double forDouble) const {
    if (type == f16)
      return forHalf;
    return type == f32 ? forFloat : forDouble;
  }

  /// `count` roundings of the largest product. The specification forgets that products underflow.
  [[nodiscard]] Expected ofProducts(Exact value, double count) const {
    Exact largest = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      largest = std::max({largest, fabsl(x[i]), fabsl(y[i])});
    if (largest * largest * dimensions() > type.most())
      return undefined;
    return {value, 0, count * type.epsilon() * std::max(largest * largest, type.smallestNormal())};
  }

  /// Of x - y, where y is 0 for a function of one operand.
  [[nodiscard]] Exact length() const {
    Exact sum = 0;
    bool isInfinite = false;
    for (std::size_t i = 0; i < x.size(); ++i) {
      sum += (x[i] - y[i]) * (x[i] - y[i]);
      isInfinite |= std::isinf(type.round(x[i] - y[i]));
    }
    return isInfinite && std::isnan(sum) ? infinity : sqrtl(sum);
  }

  [[nodiscard]] Exact direction(unsigned index) const {
    if (std::ranges::none_of(x, [](Exact c) { return !std::isfinite(c); }))
      return length() == 0 ? x[index] : x[index] / length();
    const auto reduced = [](Exact c) { return std::isinf(c) ? copysignl(1, c) : 0 * c; };
    Exact sum = 0;
    for (const Exact coordinate : x)
      sum += fabsl(reduced(coordinate));
    return reduced(x[index]) / sqrtl(sum);
  }

  /// The fast functions square without scaling.
  [[nodiscard]] Expected unscaled(Exact value, double ulps) const {
    const Exact square = length() * length();
    const bool fits = square > 2 * type.smallestNormal() && square < type.most() / 2;
    return fits || square == 0 ? Expected{value, square == 0 ? 0 : ulps} : undefined;
  }
};

Expected dot(const Points &p, unsigned /*element*/) {
  Exact sum = 0;
  for (std::size_t i = 0; i < p.x.size(); ++i)
    sum += p.x[i] * p.y[i];
  return p.ofProducts(sum, 2 * p.dimensions() - 1);
}

Expected cross(const Points &p, unsigned element) {
  const unsigned a = (element + 1) % 3;
  const unsigned b = (element + 2) % 3;
  return element == 3 ? Expected{0} : p.ofProducts(p.x[a] * p.y[b] - p.x[b] * p.y[a], 3);
}

Expected length(const Points &p, unsigned /*element*/) {
  const double n = p.dimensions();
  return {p.length(), p.bound(0.25 + n / 2, 2.75 + n / 2, 5.5 + n)};
}

Expected distance(const Points &p, unsigned /*element*/) {
  const double n = p.dimensions();
  // Whether an infinite difference outweighs a NaN is left open.
  for (std::size_t i = 0; i < p.x.size(); ++i)
    if (std::isnan(p.x[i] - p.y[i]) && std::isinf(p.length()))
      return undefined;
  return {p.length(), p.bound(2 * n, 2.5 + 2 * n, 5.5 + 2 * n)};
}

Expected normalize(const Points &p, unsigned element) {
  const double n = p.dimensions();
  const Exact value = p.direction(element);
  return {value, value == 0 ? 0 : p.bound(1 + n, 2 + n, 4.5 + n)};
}

Expected fastLength(const Points &p, unsigned /*element*/) { return p.unscaled(p.length(), 8192); }

Expected fastNormalize(const Points &p, unsigned element) {
  return p.unscaled(p.direction(element), 8192);
}

} // namespace

Forms mathsForms() {
  Forms forms = formsOf(mathsFunctions, reals);
  std::ranges::move(formsOf(floatFunctions, std::array{f32}), std::back_inserter(forms));
  for (Form &form : formsOf(relaxedFunctions, std::array{f32})) {
    form.variant += " relaxed";
    form.options += " -cl-unsafe-math-optimizations";
    // The option lets zeros lose their signs.
    form.expect = [strict = form.expect](const Arguments &arguments, unsigned element) {
      const Expected expected = strict(arguments, element);
      return expected.value == 0 && expected.ulps == 0 ? chosen(0, 0, 0) : expected;
    };
    forms.push_back(form);
  }
  return forms;
}

Forms commonForms() { return formsOf(commonFunctions, reals); }

Forms geometricForms() {
  const struct {
    std::string name;
    std::string_view signature;
    Expected (*reference)(const Points &, unsigned element);
  } functions[] = {
      {"dot", "rRR", dot},
      {"cross", "RRR", cross},
      {"length", "rR", length},
      {"distance", "rRR", distance},
      {"normalize", "RR", normalize},
      {"fast_length", "rR", fastLength},
      {"fast_distance", "rRR", fastLength},
      {"fast_normalize", "RR", fastNormalize},
  };
  Forms forms;
  for (const auto &[name, signature, reference] : functions)
    for (const Type &type : reals)
      for (unsigned width = name == "cross" ? 3 : 1; width <= 4; ++width)
        if (type == f32 || !name.starts_with("fast_"))
          forms.push_back({.function = name,
                           .result = shapeOf(signature.front(), type, width),
                           .operands = std::vector(signature.size() - 1, Shape{type, width}),
                           .expect =
                               [=](const Arguments &arguments, unsigned element) {
                                 return reference({std::span(arguments[0]).first(width),
                                                   std::span(arguments[1]).first(width), type},
                                                  element);
                               },
                           .isEssential = true});
  return forms;
}

} // namespace builtins

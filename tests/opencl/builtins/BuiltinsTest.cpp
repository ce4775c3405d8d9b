// Holds OpenCL's pure built-in functions to the specification, through the driver.

#include "Form.h"
#include "Harness.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <regex>

namespace builtins {
namespace {

struct Family {
  /// Also that of the source with its table.
  const char *name;
  Forms (*forms)();
};

void PrintTo(const Family &family, std::ostream *stream) { *stream << family.name; }

/// One form of each kind. Essential ones differ by their variant and by whether the first operand
/// is signed, unsigned, or of which real type. All of a function's others are one kind.
Forms sampleOf(Forms forms) {
  std::map<std::tuple<std::string, std::string, int>, Forms> kinds;
  for (Form &form : forms) {
    const Type &type = form.operands.front().type;
    const int kind = type.precision + (type.isSigned ? 2 : 1);
    kinds[{form.function, form.isEssential ? form.variant : "", form.isEssential ? kind : 0}]
        .push_back(std::move(form));
  }
  std::mt19937 random(2024); // NOLINT(bugprone-random-generator-seed)
  Forms sample;
  for (auto &[kind, candidates] : kinds)
    sample.push_back(std::move(candidates[random() % candidates.size()]));
  return sample;
}

class Builtins : public testing::TestWithParam<Family> {};
class BuiltinsSweep : public Builtins {};

TEST_P(Builtins, HaveATestForEachRow) {
  const Forms forms = sampleOf(GetParam().forms());
  std::ifstream source(std::string(HEDDLE_BUILTINS_DIR "/") + GetParam().name + ".cpp");
  const std::string text(std::istreambuf_iterator<char>(source), {});
  const std::regex row(R"re(\{"(\w+)\*?",\s+")re");
  std::size_t rows = 0;
  for (std::sregex_iterator match(text.begin(), text.end(), row), end; match != end;
       ++match, ++rows)
    EXPECT_NE(std::ranges::find(forms, match->str(1), &Form::function), forms.end())
        << match->str(1) << " has no test";
  EXPECT_GT(rows, 0U);
}

TEST_P(Builtins, MeetTheSpecification) { check(sampleOf(GetParam().forms()), 4096); }

TEST_P(BuiltinsSweep, ManyInputs) {
  Forms forms = GetParam().forms();
  std::erase_if(forms, [](const Form &form) { return !form.isEssential; });
  check(forms, 1 << 18);
}

TEST_P(BuiltinsSweep, EveryForm) {
  Forms forms = GetParam().forms();
  std::erase_if(forms, [](const Form &form) { return form.isEssential; });
  check(forms, 8192);
}

TEST(RelaxedMaths, TakesTheNativeFunctionsOnlyWhenAllowed) {
  const auto differences = [](const std::string &options) {
    const harness::Buffer<int> counts(3);
    harness::run(harness::build(R"(
      kernel void compare(global int *counts) {
        const float x = get_global_id(0) * 0.01f + 0.1f;
        atomic_add(counts, exp(x) != native_exp(x));
        atomic_add(counts + 1, log(x) != native_log(x));
        atomic_add(counts + 2, any(sin((float2)x) != native_sin(x)));
      })",
                                options),
                 "compare", {.global = {256}}, counts);
    return counts.read();
  };
  EXPECT_THAT(differences("-cl-mad-enable"), testing::Each(testing::Gt(0)));
  EXPECT_THAT(differences("-cl-fast-relaxed-math"), testing::Each(0));
}

const Family families[] = {
    {"Maths", mathsForms},           {"Common", commonForms},
    {"Geometric", geometricForms},   {"Integer", integerForms},
    {"Relational", relationalForms}, {"Conversion", conversionForms},
    {"VectorData", vectorDataForms},
};

INSTANTIATE_TEST_SUITE_P(, Builtins, testing::ValuesIn(families),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, BuiltinsSweep, testing::ValuesIn(families),
                         testing::PrintToStringParamName());

} // namespace
} // namespace builtins

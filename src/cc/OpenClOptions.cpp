// The options of clBuildProgram, clCompileProgram and clLinkProgram.

#include "cc/OpenClCompiler.h"
#include "cc/Words.h"
#include "support/Characters.h"
#include "support/Error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace heddle::opencl {
namespace {

enum class Use : std::uint8_t { Compile, Link, Either };

/// An option without a value. One that only permits something may come to nothing.
struct Switch {
  std::string_view name;
  Use use;
  std::string_view forClang;
  std::uint32_t traits = 0;
};

// clang-format off
constexpr Switch switches[] = {
    {"-cl-single-precision-constant",          Use::Compile, "-cl-single-precision-constant"},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Use::Compile, "-cl-fp32-correctly-rounded-divide-sqrt"},
    {"-cl-opt-disable",                        Use::Compile, "-ffp-contract=off -default-function-attr opencl-opt-disable"},
    {"-cl-strict-aliasing",                    Use::Compile, ""},
    {"-cl-uniform-work-group-size",            Use::Compile, "-cl-uniform-work-group-size", Traits::NeedsUniformGroups},
    {"-cl-mad-enable",                         Use::Compile, "-cl-mad-enable"},
    {"-cl-kernel-arg-info",                    Use::Compile, "", Traits::DescribesArguments},
    {"-w",                                     Use::Compile, "-w"},
    {"-g",                                     Use::Compile, "-debug-info-kind=limited", Traits::IsForDebugging},
    {"-cl-denorms-are-zero",                   Use::Either,  ""},
    {"-cl-no-subgroup-ifp",                    Use::Either,  ""},
    {"-cl-no-signed-zeros",                    Use::Either,  "-cl-no-signed-zeros"},
    {"-cl-no-signed-zeroes",                   Use::Either,  "-cl-no-signed-zeros"},
    {"-cl-unsafe-math-optimizations",          Use::Either,  "-cl-unsafe-math-optimizations"},
    {"-cl-finite-math-only",                   Use::Either,  "-cl-finite-math-only"},
    {"-cl-fast-relaxed-math",                  Use::Either,  "-cl-fast-relaxed-math"},
    {"-create-library",                        Use::Link,    ""},
    {"-enable-link-options",                   Use::Link,    ""},
};
// clang-format on

constexpr std::string_view standards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",
                                          "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"};

bool isWarningOption(std::string_view word) {
  return word.size() > 2 && word.starts_with("-W") &&
         std::ranges::all_of(word, [](unsigned char next) {
           return std::isalnum(next) ||
                  std::string_view("-=+#").find(static_cast<char>(next)) != std::string_view::npos;
         });
}

/// Such as -cl-intel-256-GRF-per-thread, which says how to compile and not what.
bool isHintForIntel(std::string_view word) {
  return word.starts_with("-cl-intel-") || word.starts_with("-ze-opt-");
}

class Parser {
public:
  Parser(std::span<const std::string> words, Step step) : rest(words), step(step) {}

  BuildOptions parse() {
    while (!rest.empty())
      takeOption(next());
    if (enablesLinkOptions && !options.createsLibrary)
      userError("the option '-enable-link-options' needs '-create-library'");
    return std::move(options);
  }

private:
  const std::string &next() {
    const std::string &word = rest.front();
    rest = rest.subspan(1);
    if (word.find('\0') != std::string::npos)
      userError("an option holds a NUL character");
    return word;
  }

  /// Of an option of two characters: the rest of its word, or the next one.
  std::string valueOf(const std::string &word) {
    if (word.size() > 2)
      return word.substr(2);
    if (rest.empty() || rest.front().empty())
      userError(fmt::format("the option '{}' needs a value", word));
    return next();
  }

  void requirePlace(const std::string &word, Use use) const {
    if (use == Use::Compile && step == Step::Link)
      userError(fmt::format("the option '{}' is for compiling, not for linking", word));
    if (use == Use::Link && step != Step::Link)
      userError(fmt::format("the option '{}' is only for linking", word));
  }

  void takeOption(const std::string &word) {
    if (const auto *row = std::ranges::find(switches, word, &Switch::name);
        row != std::end(switches)) {
      requirePlace(word, row->use);
      pass(cc::splitWords(row->forClang));
      options.createsLibrary |= word == "-create-library";
      options.traits.add({row->traits});
      enablesLinkOptions |= word == "-enable-link-options";
      return;
    }

    if (word.starts_with("-D") || word.starts_with("-U"))
      takeMacro(word);
    else if (word.starts_with("-I"))
      options.folders.push_back(valueOf(word));
    else if (word.starts_with("-cl-std="))
      takeStandard(word);
    else if (isWarningOption(word))
      pass({word});
    else if (word.starts_with("-x"))
      takeLanguage(valueOf(word));
    else if (word != "-spir-std=1.2" && word != "-spir-std=2.0" && !isHintForIntel(word))
      userError(fmt::format("the option '{}' is unknown", word));
    requirePlace(word, Use::Compile);
  }

  void takeMacro(const std::string &word) {
    std::string macro = valueOf(word);
    if (!isWordStart(macro.front()))
      userError(fmt::format("the option '{}' needs the name of a macro, not '{}'",
                            word.substr(0, 2), macro));
    std::ranges::replace_if(macro, [](char next) { return next == '\n' || next == '\r'; }, ' ');
    if (word.starts_with("-U"))
      macro.insert(0, "#undef ");
    else if (const std::size_t equals = macro.find('='); equals != std::string::npos)
      macro.replace(equals, 1, " ").insert(0, "#define ");
    else
      macro = "#define " + macro + " 1";
    // The comment keeps a last backslash from joining two lines.
    options.macros += macro + (macro.find('\\') == std::string::npos ? "\n" : " /**/\n");
  }

  void takeStandard(const std::string &word) {
    const std::string name = upperCase(word.substr(word.find('=') + 1));
    if (std::ranges::find(standards, name) == std::end(standards))
      userError(fmt::format("the option '{}' names none of {}", word, fmt::join(standards, ", ")));
    pass({"-cl-std=" + name});
  }

  /// A binary shows by itself what it is.
  static void takeLanguage(const std::string &name) {
    if (name != "spir")
      userError(fmt::format("the option '-x' takes only 'spir', not '{}'", name));
  }

  void pass(const cc::Words &words) {
    options.compilerArguments.insert(options.compilerArguments.end(), words.begin(), words.end());
  }

  std::span<const std::string> rest;
  Step step;
  BuildOptions options;
  bool enablesLinkOptions = false;
};

/// The length of the `='c'` or `='\c'` that `text` starts with, if that ends a word. Otherwise 0.
std::size_t characterValueLength(std::string_view text) {
  const auto isSpace = [&](std::size_t at) {
    return std::isspace(static_cast<unsigned char>(text[at])) != 0;
  };
  const std::size_t length = text.starts_with(R"(='\)") ? 5 : 4;
  const bool matches = text.starts_with("='") && text.size() >= length &&
                       text[length - 1] == '\'' &&
                       text.find_first_of(R"('"\)", length - 2) == length - 1 &&
                       !isSpace(length - 2) && (text.size() == length || isSpace(length));
  return matches ? length : 0;
}

/// A shell would take the quotes off a character constant. Other drivers keep them.
std::string escapeCharacterValues(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t length = characterValueLength(text);
    for (const char next : text.substr(0, std::max<std::size_t>(length, 1))) {
      if (length != 0 && (next == '\'' || next == '\\'))
        escaped += '\\';
      escaped += next;
      text.remove_prefix(1);
    }
  }
  return escaped;
}

} // namespace

BuildOptions BuildOptions::parse(std::string_view text, Step step) {
  return parse(cc::splitWords(escapeCharacterValues(text)), step);
}

BuildOptions BuildOptions::parse(std::span<const std::string> words, Step step) {
  return Parser(words, step).parse();
}

} // namespace heddle::opencl

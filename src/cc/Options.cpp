#include "cc/Options.h"

#include "cc/OptionTable.h"
#include "cc/Words.h"
#include "support/Encoding.h"
#include "support/File.h"
#include "support/Text.h"
#include "support/UsageError.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unistd.h>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

using Form = OptionDefinition::Form;

/// A file that names itself would otherwise never end.
constexpr unsigned maxOptionsFiles = 256;

constexpr auto extensions = std::to_array<std::pair<std::string_view, Input::Kind>>({
    {".cu", Input::Kind::Cuda},
    {".CU", Input::Kind::Cuda},
    {".br", Input::Kind::Brook},
    {".BR", Input::Kind::Brook},
    {".bri", Input::Kind::Brook},
    {".cpp", Input::Kind::Cxx},
    {".CPP", Input::Kind::Cxx},
    {".cc", Input::Kind::Cxx},
    {".cxx", Input::Kind::Cxx},
    {".C", Input::Kind::Cxx},
    {".c", Input::Kind::C},
    {".ptx", Input::Kind::Ptx},
    {".o", Input::Kind::Object},
    {".obj", Input::Kind::Object},
    {".a", Input::Kind::Object},
    {".so", Input::Kind::Object},
});

struct Match {
  const OptionDefinition *definition = nullptr;
  std::optional<std::string> value; ///< If the word holds it.
};

Match matchOption(std::string_view word) {
  bool isLong = word.starts_with("--");
  std::string_view body = word.substr(isLong ? 2 : 1);
  std::string_view name = body.substr(0, body.find('='));
  for (const OptionDefinition &definition : optionDefinitions())
    if (name == (isLong ? definition.longName : definition.shortName))
      return name == body ? Match{&definition, std::nullopt}
                          : Match{&definition, std::string(body.substr(name.size() + 1))};
  // Only now, so that -lineinfo is not the library "ineinfo".
  for (const OptionDefinition &definition : optionDefinitions())
    if ((definition.form == Form::Joined || definition.form == Form::List) && !isLong &&
        body.starts_with(definition.shortName))
      return {&definition, std::string(body.substr(definition.shortName.size()))};
  return {};
}

bool listsChoices(const OptionDefinition &definition) {
  return definition.valueName.find('|') != std::string_view::npos;
}

class Parser {
public:
  Options parse(const Words &arguments) {
    parseWords(arguments);
    if (!unknown.empty() && !options.forwardUnknown)
      usageError(fmt::format("unknown option '{}'; a flag for the host compiler goes after "
                             "-Xcompiler, and `heddle cc --help` lists the others",
                             unknown[0]));
    options.hostFlags.insert(options.hostFlags.end(), unknown.begin(), unknown.end());
    return std::move(options);
  }

private:
  void parseWords(const Words &words) {
    options.arguments.insert(options.arguments.end(), words.begin(), words.end());
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string &word = words[at];
      if (word.starts_with('@')) {
        parseFile(word.substr(1));
        continue;
      }
      if (!word.starts_with('-')) {
        options.inputs.push_back({Input::Kind::Object, word});
        continue;
      }
      auto [definition, value] = matchOption(word);
      if (!definition) {
        unknown.push_back(word);
        continue;
      }
      if (!definition->apply)
        throw UsageError(
            fmt::format("heddle: unsupported: the option '{}'; {}", word, definition->help));
      if (definition->form == Form::Switch && value)
        usageError(fmt::format("'{}': this option takes no value", word));
      if (definition->form != Form::Switch && !value) {
        if (++at == words.size())
          usageError(fmt::format("'{}' needs a value", word));
        value = words[at];
      }
      apply(*definition, value.value_or(""));
      for (const std::string &file : std::exchange(options.optionsFiles, {}))
        parseFile(file);
    }
  }

  void apply(const OptionDefinition &definition, const std::string &text) {
    Words choices = listsChoices(definition) ? split(definition.valueName, "|") : Words();
    for (const std::string &value : definition.form == Form::List        ? splitList(text)
                                    : definition.form == Form::ToolFlags ? splitToolFlags(text)
                                                                         : Words{text}) {
      if (!choices.empty() && std::ranges::count(choices, value) == 0)
        usageError(fmt::format("-{}: '{}' is not one of {}", definition.shortName, value,
                               fmt::join(choices, ", ")));
      definition.apply(options, value);
    }
  }

  void parseFile(const std::string &file) {
    if (++filesRead > maxOptionsFiles)
      usageError(fmt::format("'{}': more than {} options files; does one name itself?", file,
                             maxOptionsFiles));
    std::optional<std::string> text = tryReadFile(file);
    if (!text)
      usageError(fmt::format("cannot read '{}': {}", file, lastSystemError()));
    parseWords(splitWords(withoutByteOrderMark(*text)));
  }

  ParsedOptions options;
  Words unknown;
  unsigned filesRead = 0;
};

Input::Kind kindOf(const std::string &file, std::optional<Input::Kind> language) {
  std::optional<Input::Kind> named = kindByName(file);
  if (named && (named == Input::Kind::Object || !language))
    return *named;
  if (!language)
    usageError(fmt::format("the language of '{}' is unknown; name it with -x", file));
  return *language;
}

} // namespace

Options readOptions(const Words &arguments) { return Parser().parse(arguments); }

void checkInputs(Options &options) {
  const bool makesDeviceCode = options.goal >= Goal::Fatbin && options.goal <= Goal::Ptx;
  bool anyFile = false;
  for (Input &input : options.inputs) {
    if (input.kind != Input::Kind::Object)
      continue;
    anyFile = true;
    if (!options.dryRun && access(input.text.c_str(), R_OK) != 0)
      usageError(fmt::format("cannot read '{}': {}", input.text, lastSystemError()));
    input.kind = kindOf(input.text, options.language);
    for (const std::string &output : {options.output, options.dependencies.file})
      if (std::error_code absent; fs::equivalent(input.text, output, absent))
        usageError(fmt::format("the output would overwrite the input '{}'", input.text));
    if (input.kind == Input::Kind::Ptx &&
        (!makesDeviceCode || options.goal == Goal::Ptx || options.linkDeviceCode == true))
      usageError(fmt::format("'{}' is PTX, from which only -cubin and -fatbin build", input.text));
    if (input.kind == Input::Kind::Brook && options.goal == Goal::HostSource)
      usageError(fmt::format("'{}' is Brook, and -cuda is for CUDA; use -c", input.text));
    if ((makesDeviceCode || options.goal == Goal::HostSource) &&
        (input.kind == Input::Kind::C || input.kind == Input::Kind::Cxx))
      usageError(fmt::format("'{}' has no device code; if it is CUDA, add -x cu", input.text));
  }
  if (options.goal == Goal::HostSource && options.relocatable)
    usageError("-cuda cannot write relocatable device code; use -dc");
  auto sources = std::ranges::count_if(options.inputs, &Input::isSource);
  if (options.goal >= Goal::Compile && options.linkDeviceCode != true ? sources == 0 : !anyFile)
    usageError("nothing to compile; see `heddle cc --help`");
  if (options.goal >= Goal::Compile && options.goal <= Goal::Ptx && sources > 1 &&
      options.linkDeviceCode != true && !options.output.empty())
    usageError("each source makes a file of its own, and -o can name only one");
}

Options parseOptions(const Words &arguments) {
  Options options = readOptions(arguments);
  checkInputs(options);
  return options;
}

std::optional<Input::Kind> kindByName(const std::string &file) {
  for (const auto &[extension, kind] : extensions)
    if (file.ends_with(extension))
      return kind;
  if (fs::path(file).filename().native().find(".so.") != std::string::npos)
    return Input::Kind::Object;
  return std::nullopt;
}

std::string helpText() {
  std::string text = R"(Compiles and links CUDA C++, Brook, C and C++, with nvcc's command line.

Usage: heddle cc [OPTIONS] FILE...

Examples:
  heddle cc -O2 app.cu -o app
  heddle cc -c -arch=sm_80 -Xcompiler -Wall,-fPIC kernels.cu
  heddle cc main.cpp kernels.o -lpng -o app
  heddle cc -O2 solver.br main.cpp -o solver

Options:
)";
  std::string accepted = "\nAccepted, with no effect:\n";
  std::string refused = "\nUnsupported:\n";
  for (const OptionDefinition &option : optionDefinitions()) {
    std::string_view value = option.valueName;
    value.remove_suffix(value.ends_with('|') ? 1 : 0);
    std::string names = fmt::format("  -{}, --{}{}{}\n", option.shortName, option.longName,
                                    value.empty() ? "" : " ", value);
    if (!option.apply)
      refused += names;
    else if (option.help.empty())
      accepted += names;
    else
      text += fmt::format("{}      {}\n", names, option.help);
  }
  return text + accepted + refused;
}

} // namespace heddle::cc

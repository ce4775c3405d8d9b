// Places in the source, and the messages about them.

#pragma once

#include "support/Error.h"

#include <fmt/core.h>

#include <set>
#include <utility>
#include <vector>

namespace heddle::hlsl {

/// Line 0 stands for the file as a whole.
struct Location {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const Location &) const = default;
};

/// Gives up a statement, a declaration or a shader whose error has been reported.
struct Abandoned {};

/// False if the work was abandoned.
bool attempt(const auto &work) {
  try {
    work();
    return true;
  } catch (const Abandoned &) {
    return false;
  }
}

class Diagnostics {
public:
  std::uint32_t addFile(const std::string &name);
  [[nodiscard]] const std::string &fileName(std::uint32_t file) const { return files[file]; }

  template <typename... Arguments>
  void warn(Location at, fmt::format_string<Arguments...> format, const Arguments &...arguments) {
    report(at, "warning", fmt::vformat(format, fmt::make_format_args(arguments...)));
  }
  template <typename... Arguments>
  void error(Location at, fmt::format_string<Arguments...> format, const Arguments &...arguments) {
    report(at, "error", fmt::vformat(format, fmt::make_format_args(arguments...)));
  }
  /// An error that throws Abandoned.
  template <typename... Arguments>
  [[noreturn]] void fail(Location at, fmt::format_string<Arguments...> format,
                         const Arguments &...arguments) {
    report(at, "error", fmt::vformat(format, fmt::make_format_args(arguments...)));
    throw Abandoned();
  }
  /// Throws Abandoned.
  [[noreturn]] void unsupported(Location at, std::string_view feature, std::string_view remedy);
  /// An error after which nothing can go on. Throws Error.
  [[noreturn]] void stop(Location at, std::string_view message);

  /// Throws Error if there has been one.
  void check() const;
  [[nodiscard]] const std::string &text() const { return log; }

private:
  void report(Location at, std::string_view kind, std::string_view message);

  std::vector<std::string> files;
  std::string log;
  std::set<std::string> seen; ///< A function is compiled for each shader that calls it.
  unsigned errors = 0;
  unsigned refusals = 0;
  unsigned warnings = 0;
};

/// Counts a level of a recursion, so that no input can exhaust the stack.
class Nesting {
public:
  Nesting(unsigned &depth, unsigned limit, Diagnostics &diagnostics, Location at) : depth(depth) {
    if (depth >= limit)
      diagnostics.stop(at, fmt::format("this is nested more than {} deep", limit));
    ++depth;
  }
  Nesting(const Nesting &) = delete;
  Nesting &operator=(const Nesting &) = delete;
  ~Nesting() { --depth; }

private:
  unsigned &depth;
};

/// Gives a variable a value until the end of the scope.
template <typename T>
class Changed {
public:
  Changed(T &variable, T value)
      : variable(variable), old(std::exchange(variable, std::move(value))) {}
  Changed(const Changed &) = delete;
  Changed &operator=(const Changed &) = delete;
  ~Changed() { variable = std::move(old); }

private:
  T &variable;
  T old;
};

} // namespace heddle::hlsl

// What every entry point shares: refusals become error codes, and their sentences go to the
// callback of the context that the call is about.

#pragma once

#include "api/opencl/Headers.h"

#include <fmt/core.h>

#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace heddle::opencl::api {

class Context;

struct Refusal {
  cl_int code;
  std::string cause;
};

[[noreturn]] void refuseWith(cl_int code, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void refuse(cl_int code, fmt::format_string<const Arguments &...> cause,
                         const Arguments &...arguments) {
  refuseWith(code, cause, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
void require(bool condition, cl_int code, fmt::format_string<const Arguments &...> cause,
             const Arguments &...arguments) {
  if (!condition)
    refuseWith(code, cause, fmt::make_format_args(arguments...));
}

/// The call that a thread is in.
class Entry {
public:
  explicit Entry(std::source_location function);
  Entry(const Entry &) = delete;
  Entry &operator=(const Entry &) = delete;
  ~Entry();

  /// The first context that a call concerns hears of its failure.
  static void concern(const std::shared_ptr<Context> &context);
  /// Reports the exception that is being handled, and returns its code. `isStored` says that the
  /// caller has named a variable for it.
  [[nodiscard]] cl_int fail(bool isStored = false) const noexcept;

private:
  const std::source_location function;
  Entry *const outer;
  std::shared_ptr<Context> context;
};

/// Runs the body of an entry point that returns an error code.
cl_int entry(const auto &body, std::source_location function = std::source_location::current()) {
  const Entry call(function);
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return call.fail();
  }
}

/// The same for one that returns a handle or an address, which is null if it fails.
auto entry(cl_int *error, const auto &body,
           std::source_location function = std::source_location::current()) {
  decltype(body()) result = nullptr;
  cl_int code = CL_SUCCESS;
  const Entry call(function);
  try {
    result = body();
  } catch (...) {
    code = call.fail(error != nullptr);
  }
  if (error != nullptr)
    *error = code;
  return result;
}

/// Where a query's answer goes.
class Answer {
public:
  Answer(std::size_t room, void *destination, std::size_t *size)
      : room(room), destination(destination), size(size) {}

  /// The type is never deduced: the specification names one for each query.
  template <typename Value>
  void value(const std::type_identity_t<Value> &answer) const {
    bytes(&answer, sizeof(Value)); // NOLINT(bugprone-sizeof-expression)
  }
  template <typename Value>
  void list(const std::vector<std::type_identity_t<Value>> &answer) const {
    bytes(answer.data(), answer.size() * sizeof(Value)); // NOLINT(bugprone-sizeof-expression)
  }
  void text(const std::string &answer) const { bytes(answer.c_str(), answer.size() + 1); }
  void bytes(const void *answer, std::size_t count) const;

  [[noreturn]] static void unknown(cl_uint query);

private:
  std::size_t room;
  void *destination;
  std::size_t *size;
};

/// A list of names and values that ends with a zero.
class PropertyList {
public:
  PropertyList() = default;
  /// Refuses with `code` a name that is not `known`, or is there twice.
  template <typename Word>
  PropertyList(const Word *list, std::initializer_list<cl_properties> known, cl_int code) {
    for (; list != nullptr && *list != 0; list += 2)
      add(list[0], list[1], known, code);
    if (list != nullptr)
      words.push_back(0);
  }

  [[nodiscard]] const cl_properties *find(cl_properties name) const;
  [[nodiscard]] cl_properties valueOr(cl_properties name, cl_properties otherwise) const;

  std::vector<cl_properties> words; ///< As it was given, so empty for a null list.

private:
  void add(cl_properties name, cl_properties value, std::initializer_list<cl_properties> known,
           cl_int code);
};

/// Refuses with `code` a count without a list, and a list without a count.
template <typename Element>
std::span<Element> listOf(cl_uint count, Element *list, cl_int code, const char *name) {
  require((count == 0) == (list == nullptr), code, "the list of {} is {}, and its length is {}",
          name, list == nullptr ? "null" : "given", count);
  return {list, count};
}

/// The same, and an empty one too.
template <typename Element>
std::span<Element> filledListOf(cl_uint count, Element *list, const char *name) {
  require(count != 0, CL_INVALID_VALUE, "the list of {} is empty", name);
  return listOf(count, list, CL_INVALID_VALUE, name);
}

} // namespace heddle::opencl::api

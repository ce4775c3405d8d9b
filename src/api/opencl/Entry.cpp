#include "api/opencl/Entry.h"

#include "api/opencl/Context.h"
#include "api/opencl/ErrorEvents.h"
#include "support/Error.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace heddle::opencl::api {
namespace {

// GCC 12's LeakSanitizer crashes on a library's thread-local block that lies 16 bytes into a page.
alignas(64) thread_local Entry *innermost = nullptr;

cl_int codeOf(device::Status status) {
  using enum device::Status;
  switch (status) {
  case InvalidValue:
    return CL_INVALID_VALUE;
  case InvalidShape:
    return CL_INVALID_GLOBAL_WORK_SIZE;
  case CompileFailed:
    return CL_INVALID_PROGRAM_EXECUTABLE;
  case NotPermitted:
    return CL_INVALID_OPERATION;
  default:
    return CL_OUT_OF_RESOURCES;
  }
}

Refusal currentRefusal() {
  try {
    throw;
  } catch (const Refusal &refusal) {
    return refusal;
  } catch (const device::Failure &failure) {
    return {codeOf(failure.status()), failure.what()};
  } catch (const Error &error) {
    // A wrong setting or a broken installation, which may be met before there is any callback.
    std::fprintf(stderr, "%s\n", error.what());
    return {CL_OUT_OF_RESOURCES, error.what()};
  } catch (const std::exception &error) {
    return {CL_OUT_OF_HOST_MEMORY, error.what()};
  }
}

/// The compiler gives the whole declaration.
std::string_view nameOf(const std::source_location &function) {
  std::string_view name = function.function_name();
  name = name.substr(0, name.find('('));
  return name.substr(name.find_last_of(" *:") + 1);
}

} // namespace

void refuseWith(cl_int code, fmt::string_view format, fmt::format_args arguments) {
  throw Refusal{code, fmt::vformat(format, arguments)};
}

Entry::Entry(std::source_location function)
    : function(function), outer(std::exchange(innermost, this)) {}

Entry::~Entry() { innermost = outer; }

void Entry::concern(const std::shared_ptr<Context> &context) {
  if (innermost != nullptr && !innermost->context)
    innermost->context = context;
}

cl_int Entry::fail(bool isStored) const noexcept {
  try {
    const Refusal refusal = currentRefusal();
    if (context)
      context->notify(fmt::format("{}: {}", nameOf(function), refusal.cause));
    announceFailure(nameOf(function), refusal, context.get(), isStored);
    return refusal.code;
  } catch (...) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

void Answer::bytes(const void *answer, std::size_t count) const {
  if (destination != nullptr) {
    require(room >= count, CL_INVALID_VALUE, "the answer has {} bytes, and there is room for {}",
            count, room);
    std::copy_n(static_cast<const char *>(answer), count, static_cast<char *>(destination));
  }
  if (size != nullptr)
    *size = count;
}

void Answer::unknown(cl_uint query) { refuse(CL_INVALID_VALUE, "{:#x} is no query of its", query); }

void PropertyList::add(cl_properties name, cl_properties value,
                       std::initializer_list<cl_properties> known, cl_int code) {
  require(std::ranges::count(known, name) != 0, code, "the property {:#x} is unknown", name);
  require(find(name) == nullptr, code, "the property {:#x} is given twice", name);
  words.insert(words.end(), {name, value});
}

const cl_properties *PropertyList::find(cl_properties name) const {
  for (std::size_t index = 0; index + 1 < words.size(); index += 2)
    if (words[index] == name)
      return &words[index + 1];
  return nullptr;
}

cl_properties PropertyList::valueOr(cl_properties name, cl_properties otherwise) const {
  const cl_properties *value = find(name);
  return value != nullptr ? *value : otherwise;
}

} // namespace heddle::opencl::api

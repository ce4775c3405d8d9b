// OpenCL's errors, as the device's ErrorListener hears of them.

#pragma once

#include "api/opencl/Entry.h"

namespace heddle::opencl::api {

/// `function` is about to fail. `context` may be null, and `isStored` is as for Entry::fail.
void announceFailure(std::string_view function, const Refusal &refusal, const Context *context,
                     bool isStored);

/// The program has been given a command's status.
void announceStatus(cl_int status);

/// The program has asked how one of the context's builds went.
void announceBuildQuery(const Context &context);

} // namespace heddle::opencl::api

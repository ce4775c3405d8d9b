// The input is tried as what follows a program binary's magic, and as its body.

#include "Envelope.h"
#include "module/OpenClProgram.h"
#include "support/Error.h"

#include <cstdlib>

using namespace heddle;

namespace {

/// What is read must be written back as it was; anything else must be refused.
bool survives(std::string_view bytes) {
  try {
    return bytes.starts_with(opencl::writeProgram(opencl::readProgram(bytes)));
  } catch (const Error &error) {
    return error.kind() != Error::Kind::Internal;
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  const std::string model = opencl::writeProgram({});
  if (!survives(model.substr(0, 8).append(data, size)) ||
      !survives(inEnvelopeOf(model, {data, size})))
    std::abort();
  return 0;
}

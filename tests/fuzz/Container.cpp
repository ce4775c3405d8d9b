// The input is tried as a container, and as the body of one.

#include "module/Container.h"

#include "Envelope.h"
#include "support/Error.h"

#include <cstdlib>

using namespace heddle;

namespace {

/// What is read must be written back as it was; anything else must be refused.
bool survives(std::string_view bytes) {
  try {
    return bytes.starts_with(writeContainer(readContainer(bytes)));
  } catch (const Error &error) {
    return error.kind() != Error::Kind::Internal;
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  if (!survives({data, size}) || !survives(inEnvelopeOf(writeContainer({}), {data, size})))
    std::abort();
  return 0;
}

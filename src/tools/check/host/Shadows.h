// What commands of the host do to the definedness of an object's bytes. Writing a shadow takes
// memory, so these leave alone the pages that already say the right thing.

#pragma once

#include "tools/check/host/Tracked.h"

namespace heddle::check {

void setDefined(Tracked &object, std::size_t offset, std::size_t bytes, bool isDefined);
/// For the whole object, at no cost in memory. No kernel may be using it.
void resetShadow(Tracked &object, bool isDefined);
void copyShadow(Tracked &destination, std::size_t to, const Tracked &source, std::size_t from,
                std::size_t bytes);
void makeAlwaysDefined(Tracked &object);

} // namespace heddle::check

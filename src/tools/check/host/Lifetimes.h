// The wording of leaks and of frees that cannot be done.

#pragma once

#include "tools/check/host/ObjectTable.h"

namespace heddle::check {

struct Leak {
  Location allocated;
  std::size_t bytes = 0;
};

/// `when` is as in "at exit".
void reportLeaks(std::span<const Leak> leaks, std::string_view when);

void reportSecondFree(const Tracked &object, const Location &first);
/// For an address at which no object begins.
void reportWrongFree(const ObjectTable &objects, const void *address);

} // namespace heddle::check

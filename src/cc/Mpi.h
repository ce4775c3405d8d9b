// An MPI's headers and libraries lie where only its compiler wrapper knows.

#pragma once

#include "cc/Options.h"

#include <string_view>

namespace heddle::cc {

/// Whether a compiler is such a wrapper, by its name.
[[nodiscard]] bool isMpiWrapper(const std::string &compiler);
/// Whether a failed build's messages miss MPI's header or symbols.
[[nodiscard]] bool missesMpi(std::string_view messages);
/// Adds what the wrapper would, after the user's own. It is -ccbin's, or else PATH's mpicxx.
/// Returns false if there is none.
bool addMpi(Options &options);

} // namespace heddle::cc

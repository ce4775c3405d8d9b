// The patterns of filters and suppressions: `*` is any text, `?` any byte, and a backslash takes
// the meaning from what follows it. Brackets are ordinary, since C++ names have them.

#pragma once

#include <string>
#include <string_view>

namespace heddle::check {

[[nodiscard]] bool matchesGlob(std::string_view glob, std::string_view text);
/// The glob may leave out the leading folders.
[[nodiscard]] bool matchesPath(std::string_view glob, std::string_view path);
/// The glob may leave out the leading namespaces, and a template's arguments.
[[nodiscard]] bool matchesFunction(std::string_view glob, std::string_view name);

/// A glob of printable ASCII, with its quotes escaped, that matches `text`.
[[nodiscard]] std::string globFor(std::string_view text);

} // namespace heddle::check

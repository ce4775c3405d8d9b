// The places through which loaded code calls other libraries' functions.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include <link.h>

namespace heddle::check::mpi {

/// An executable or a shared library.
struct Loaded {
  std::string path;
  Elf64_Addr bias = 0;
  std::vector<Elf64_Phdr> segments;

  [[nodiscard]] static std::vector<Loaded> all();
  /// It changes whenever a library is loaded.
  [[nodiscard]] static std::uint64_t generation();

  /// `replacementOf` is given each imported name, and returns null to leave it alone.
  void redirect(const std::function<void *(std::string_view)> &replacementOf) const;
};

} // namespace heddle::check::mpi

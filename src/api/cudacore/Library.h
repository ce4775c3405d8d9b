// Device code that the program loaded itself. A CUmodule is one that ends with its context.

#pragma once

#include "api/cudacore/Context.h"
#include "api/cudacore/JitOptions.h"

namespace heddle::cuda {

class Library {
public:
  /// A CUmodule serves one device. A library is loaded on others as they need it.
  enum class Scope : std::uint8_t { Device, Process };

  Library(device::Device &device, std::string_view code, const JitOptions &options, Scope scope);
  ~Library();
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;

  /// The code on one device.
  struct Copy {
    std::shared_ptr<device::LoadedModule> module;
    /// In the order of the module's kernels.
    std::vector<std::shared_ptr<Function>> functions{};
    std::unordered_map<std::string_view, std::size_t> places{};
  };

  /// Fails with cudaErrorInvalidResourceHandle for a device that is out of its scope.
  [[nodiscard]] const Copy &on(device::Device &device);
  // These two fail with cudaErrorSymbolNotFound.
  [[nodiscard]] std::shared_ptr<Function> function(const char *name, device::Device &device);
  /// A library's is that of the current context's device.
  [[nodiscard]] device::Allocation variable(const char *name);

  const std::uintptr_t id = newId();
  device::Device &home; ///< Where it was first loaded.

private:
  /// The caller holds the lock.
  const Copy &load(device::Device &device, Module description,
                   std::span<const device::HostVariable> managed);

  const Scope scope;
  std::mutex mutex;
  std::map<device::Device *, Copy> copies;
};

using LibraryTable = HandleTable<cudaLibrary_t, Library>;

/// `codeAt`, with the API's errors.
[[nodiscard]] std::string_view codeInMemory(const void *start, const JitOptions &options);
/// Fails with cudaErrorFileNotFound.
[[nodiscard]] std::string codeInFile(const char *path);

} // namespace heddle::cuda

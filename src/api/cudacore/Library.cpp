#include "api/cudacore/Library.h"

#include "api/cudacore/Draining.h"
#include "api/cudacore/Twins.h"
#include "support/File.h"

#include <algorithm>

namespace heddle::cuda {

Library::Library(device::Device &device, std::string_view code, const JitOptions &options,
                 Scope scope)
    : home(device), scope(scope) {
  Module description;
  options.run(formatOf(code), [&] { description = readCode(code); });
  load(device, std::move(description), {});
}

Library::~Library() {
  // Kernels in flight keep their module, but not the storage that it has borrowed.
  for (const auto &[device, copy] : copies)
    if (device != &home && hasManagedVariables(copy.module->description()))
      entry([&] { drain(*device); });
  for (const auto &[device, copy] : copies)
    for (const auto &function : copy.functions)
      entry([&] { FunctionTable::instance().remove(function->handle()); });
}

const Library::Copy &Library::load(device::Device &device, Module description,
                                   std::span<const device::HostVariable> managed) {
  Copy copy{device.load(std::move(description), managed)};
  for (const KernelDescription &kernel : copy.module->description().kernels) {
    copy.places.emplace(kernel.name, copy.functions.size());
    copy.functions.push_back(
        Function::create(device, copy.module, *copy.module->findKernel(kernel.name)));
    copy.functions.back()->library = id;
  }
  return copies.emplace(&device, std::move(copy)).first->second;
}

const Library::Copy &Library::on(device::Device &device) {
  const std::scoped_lock lock(mutex);
  if (const auto found = copies.find(&device); found != copies.end())
    return found->second;
  require(scope == Scope::Process, cudaErrorInvalidResourceHandle);
  const device::LoadedModule &first = *copies.at(&home).module;
  std::vector<device::HostVariable> managed;
  for (const Variable &variable : first.description().variables)
    if (const auto place = first.findVariable(variable.name);
        place && variable.space == Variable::Space::Managed)
      managed.push_back({.name = variable.name, .address = place->base, .isBorrowed = true});
  return load(device, first.description(), managed);
}

std::shared_ptr<Function> Library::function(const char *name, device::Device &device) {
  require(name != nullptr);
  const Copy &copy = on(device);
  const auto found = copy.places.find(name);
  require(found != copy.places.end(), cudaErrorSymbolNotFound);
  return copy.functions[found->second];
}

device::Allocation Library::variable(const char *name) {
  require(name != nullptr);
  const Context *bound = scope == Scope::Process ? Context::bound() : nullptr;
  const auto &module = on(bound != nullptr ? bound->device : home).module;
  auto variable = module->findVariable(name);
  if (!variable)
    variable = module->findVariable(staticSymbolOf(name));
  if (!variable)
    throw Refusal{cudaErrorSymbolNotFound};
  return *variable;
}

std::string_view codeInMemory(const void *start, const JitOptions &options) {
  require(start != nullptr);
  std::string_view code;
  options.run(CodeFormat::Container, [&] { code = codeAt(start); });
  return code;
}

std::string codeInFile(const char *path) {
  require(path != nullptr);
  auto code = tryReadFile(path);
  if (!code)
    throw Refusal{cudaErrorFileNotFound};
  return std::move(*code);
}

namespace {

/// Neither option matters: the code is copied, and the table is for a feature of later GPUs.
void checkOptions(const cudaLibraryOption *options, unsigned count) {
  require(count == 0 || options != nullptr);
  for (const cudaLibraryOption &option : std::span(options, count))
    requireUpTo(option, cudaLibraryBinaryIsPreserved);
}

/// A library needs no current context.
void load(cudaLibrary_t *library, std::string_view code, const JitOptions &options) {
  require(library != nullptr);
  const Context *bound = Context::bound();
  const Context &context = Context::of(bound != nullptr ? bound->ordinal : 0);
  *library = LibraryTable::instance().add(
      std::make_shared<Library>(context.device, code, options, Library::Scope::Process));
}

cudaError_t getVariable(void **pointer, size_t *bytes, cudaLibrary_t library, const char *name,
                        bool onlyManaged) {
  return entry([&] {
    require(pointer != nullptr || bytes != nullptr);
    const device::Allocation variable = LibraryTable::instance().find(library)->variable(name);
    require(!onlyManaged || variable.kind == device::MemoryKind::Managed, cudaErrorSymbolNotFound);
    if (pointer != nullptr)
      *pointer = variable.base;
    if (bytes != nullptr)
      *bytes = variable.size;
  });
}

} // namespace

cudaError_t twin::cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                      cudaJitOption *jitOptions, void **jitOptionValues,
                                      unsigned numJitOptions, cudaLibraryOption *libraryOptions,
                                      void ** /*libraryOptionValues*/, unsigned numLibraryOptions) {
  return entry([&] {
    checkOptions(libraryOptions, numLibraryOptions);
    const JitOptions options(numJitOptions, jitOptions, jitOptionValues);
    load(library, codeInMemory(code, options), options);
  });
}

cudaError_t twin::cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                          cudaJitOption *jitOptions, void **jitOptionValues,
                                          unsigned numJitOptions, cudaLibraryOption *libraryOptions,
                                          void ** /*libraryOptionValues*/,
                                          unsigned numLibraryOptions) {
  return entry([&] {
    checkOptions(libraryOptions, numLibraryOptions);
    load(library, codeInFile(path), {numJitOptions, jitOptions, jitOptionValues});
  });
}

cudaError_t twin::cudaLibraryUnload(cudaLibrary_t library) {
  return entry([&] { LibraryTable::instance().remove(library); });
}

cudaError_t twin::cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library,
                                       const char *name) {
  return entry([&] {
    const auto found = LibraryTable::instance().find(library);
    required(kernel) = reinterpret_cast<cudaKernel_t>(found->function(name, found->home)->id);
  });
}

cudaError_t twin::cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library) {
  return entry([&] {
    const auto found = LibraryTable::instance().find(library);
    required(count) = found->on(found->home).functions.size();
  });
}

cudaError_t twin::cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned count,
                                              cudaLibrary_t library) {
  return entry([&] {
    const auto found = LibraryTable::instance().find(library);
    const auto &functions = found->on(found->home).functions;
    require(kernels != nullptr);
    for (std::size_t index = 0; index < std::min<std::size_t>(count, functions.size()); ++index)
      kernels[index] = reinterpret_cast<cudaKernel_t>(functions[index]->id);
  });
}

cudaError_t twin::cudaLibraryGetGlobal(void **pointer, size_t *bytes, cudaLibrary_t library,
                                       const char *name) {
  return getVariable(pointer, bytes, library, name, /*onlyManaged=*/false);
}

cudaError_t twin::cudaLibraryGetManaged(void **pointer, size_t *bytes, cudaLibrary_t library,
                                        const char *name) {
  return getVariable(pointer, bytes, library, name, /*onlyManaged=*/true);
}

} // namespace heddle::cuda

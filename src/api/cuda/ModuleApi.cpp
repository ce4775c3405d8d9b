// Modules: libraries that belong to a context.

#include "api/cuda/Entry.h"
#include "api/cudacore/Library.h"
#include "api/cudacore/Twins.h"

using namespace heddle::cuda;

namespace {

/// A module and its library have one handle, so the library's calls serve both.
struct ContextModule {
  ContextModule(Context &context, std::shared_ptr<Library> library)
      : context(context), id(library->id) {
    static_cast<void>(LibraryTable::instance().add(std::move(library)));
  }
  ~ContextModule() {
    driver::anyTime([&] { return twin::cudaLibraryUnload(reinterpret_cast<CUlibrary>(id)); });
  }
  ContextModule(const ContextModule &) = delete;
  ContextModule &operator=(const ContextModule &) = delete;

  Context &context;
  const std::uintptr_t id;
};

using ModuleTable = HandleTable<CUmodule, ContextModule>;

CUlibrary libraryOf(CUmodule module) { return reinterpret_cast<CUlibrary>(module); }

void load(Context &context, CUmodule *module, std::string_view code, const JitOptions &options) {
  require(module != nullptr);
  *module = ModuleTable::instance().add(std::make_shared<ContextModule>(
      context, std::make_shared<Library>(context.device, code, options, Library::Scope::Device)));
}

} // namespace

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  return driver::inContext([&](Context &context) { load(context, module, codeInFile(path), {}); });
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues) {
  return driver::inContext([&](Context &context) {
    const JitOptions given(numOptions, options, optionValues);
    load(context, module, codeInMemory(image, given), given);
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return driver::entry([&] {
    Context::requireOrdinal(0);
    ModuleTable::instance().remove(module);
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
  // A kernel is compiled at its first launch.
  return driver::entry([&] { required(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return cuLibraryGetKernel(reinterpret_cast<CUkernel *>(function), libraryOf(module), name);
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
  return cuLibraryGetKernelCount(count, libraryOf(module));
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module) {
  return cuLibraryEnumerateKernels(reinterpret_cast<CUkernel *>(functions), count,
                                   libraryOf(module));
}

CUresult cuModuleGetGlobal(CUdeviceptr *pointer, size_t *bytes, CUmodule module, const char *name) {
  return cuLibraryGetGlobal(pointer, bytes, libraryOf(module), name);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
  return driver::inContext([&](Context &) {
    required(module) = reinterpret_cast<CUmodule>(LibraryTable::instance().find(library)->id);
  });
}

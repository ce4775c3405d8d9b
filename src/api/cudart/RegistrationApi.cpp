// The calls that clang puts in each CUDA source's constructor and destructor.

#include "api/cudacore/Context.h"

#include <cstdint>
#include <ranges>

using namespace heddle::cuda;

namespace {

/// What clang wraps around the bytes that it embeds.
struct Wrapper {
  std::int32_t magic;
  std::int32_t version;
  const void *container;
  const void *unused;
};

/// Null unless this is the program's first registration.
Program *newProgram(void **handle) {
  auto *program = reinterpret_cast<Program *>(handle);
  return program != nullptr && program->registrations == 1 ? program : nullptr;
}

} // namespace

extern "C" {

void **__cudaRegisterFatBinary(const Wrapper *wrapper) {
  Program *program = nullptr;
  entry([&] { program = &Registry::instance().open(wrapper->container); });
  return reinterpret_cast<void **>(program);
}

int __cudaRegisterFunction(void **handle, void *stub, const char * /*deviceFunction*/,
                           const char *name, int /*threadLimit*/, uint3 * /*threadId*/,
                           uint3 * /*blockId*/, dim3 * /*block*/, dim3 * /*grid*/,
                           int * /*warpSize*/) {
  return entry([&] {
    if (Program *program = newProgram(handle))
      program->kernels.push_back({stub, name});
  });
}

void __cudaRegisterVar(void **handle, void *shadow, const char * /*deviceAddress*/,
                       const char *name, int /*isExtern*/, std::size_t /*size*/, int /*isConstant*/,
                       int /*isGlobal*/) {
  entry([&] {
    if (Program *program = newProgram(handle))
      program->variables.push_back({shadow, name});
  });
}

void __cudaRegisterTexture(void **handle, void *shadow, const char *deviceAddress, const char *name,
                           int /*type*/, int /*readMode*/, int isExtern) {
  __cudaRegisterVar(handle, shadow, deviceAddress, name, isExtern, sizeof(textureReference), 0, 0);
}

void __cudaRegisterSurface(void **handle, void *shadow, const char *deviceAddress, const char *name,
                           int /*type*/, int isExtern) {
  __cudaRegisterVar(handle, shadow, deviceAddress, name, isExtern, sizeof(surfaceReference), 0, 0);
}

void __cudaRegisterFatBinaryEnd(void **handle) {
  entry([&] {
    Program *program = newProgram(handle);
    if (program == nullptr)
      return;
    Registry::instance().publish(*program);

    // The host may read a managed variable before its first call, so those cannot wait for one.
    if (program->variables.empty())
      return;
    heddle::Module module = program->read();
    if (hasManagedVariables(module))
      Context::of(0).modules.load(*program, std::move(module));
  });
}

void __cudaUnregisterFatBinary(void **handle) {
  // Its image is not about to go, and exit must not wait for a kernel that may never end.
  if (isProcessExiting())
    return;
  entry([&] {
    const auto program = Registry::instance().close(required(reinterpret_cast<Program *>(handle)));
    if (!program || !program->wasLoaded)
      return;
    // The first device comes last, since the others borrow its managed variables.
    for (Context *context : std::views::reverse(Context::all())) {
      if (context->isForked())
        continue;
      // Kernels in flight keep their module, but not the storage of its managed variables.
      const auto module = context->modules.unload(*program);
      if (module && program->isWatched && hasManagedVariables(module->description()))
        context->device.finish();
    }
  });
}

} // extern "C"

#include "device/cpu/KernelLoader.h"

#include "device/Demangle.h"
#include "module/CompilerLibrary.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Host.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <map>
#include <mutex>

namespace heddle::device::cpu {
namespace {

Digest keyOf(const Digest &module, std::string_view kernel, const KernelVariant &variant) {
  DigestBuilder key;
  key.add("kernel").add(compilerIdentity()).add(hostCpuIdentity()).add(module).add(kernel);
  key.add(variant.engine).add(variant.isa).add(variant.hugeGrid).add(variant.scheduleWarps);
  key.add(variant.partOfRange);
  for (const std::uint32_t extent : variant.blockSize)
    key.add(extent);
  key.add(variant.strategy.lanes).add(variant.strategy.order).add(variant.quickFrom);
  for (const auto &[which, bits] : variant.fixed)
    key.add(which.source).add(which.bytes).add(which.place).add(bits);
  return key.finish();
}

void explain(std::string_view kernel, const KernelVariant &variant, const abi::KernelImage &image) {
  const auto extent = [&](unsigned axis) {
    return variant.blockSize[axis] == 0 ? "any" : std::to_string(variant.blockSize[axis]);
  };
  std::string text = fmt::format("heddle: {}, blocks of {} x {} x {}", demangle(kernel), extent(0),
                                 extent(1), extent(2));
  const char *separator = ": ";
  for (const std::string &remark : split(image.explanation, "\n"))
    text += std::exchange(separator, "\n  ") + remark;
  text += '\n';
  std::fputs(text.c_str(), stderr);
}

class CachingLoader final : public KernelLoader {
public:
  explicit CachingLoader(const Settings &settings)
      : settings(settings), cache(settings.cacheDirectory, settings.cacheBytes) {}

  const abi::KernelImage &load(const Module &module, const Digest &digest, std::string_view kernel,
                               const KernelVariant &variant) override {
    const Digest key = keyOf(digest, kernel, variant);
    Entry &entry = entryFor(key);
    const std::scoped_lock held(entry.mutex);
    if (entry.image != nullptr)
      return *entry.image;

    if (settings.dumpStages.empty())
      if (std::optional<CacheFile> file = cache.find(key))
        entry.open(std::move(*file));
    if (entry.image == nullptr) {
      const std::string object = compile(module, kernel, variant);
      // The cache may lie on a file system that runs no code.
      if (!entry.open(cache.store(key, object)) && !entry.open(CacheFile::inMemory(object)))
        userError(fmt::format("cannot load the code of {}: {}", demangle(kernel), dlerror()));
    }
    if (settings.explain)
      explain(kernel, variant, *entry.image);
    return *entry.image;
  }

private:
  /// Code is never unloaded: a module that is loaded again finds it here.
  struct Entry {
    std::mutex mutex;
    std::optional<CacheFile> file;
    const abi::KernelImage *image = nullptr;

    bool open(CacheFile candidate) {
      void *library = dlopen(candidate.path().c_str(), RTLD_NOW | RTLD_LOCAL);
      if (library == nullptr)
        return false;
      candidate.loaded();
      file = std::move(candidate);
      image = static_cast<const abi::KernelImage *>(dlsym(library, abi::imageSymbol));
      if (image == nullptr)
        internalError("a compiled kernel has no image");
      return true;
    }
  };

  Entry &entryFor(const Digest &key) {
    const std::scoped_lock held(mutex);
    return entries[key.value];
  }

  [[nodiscard]] std::string compile(const Module &module, std::string_view kernel,
                                    const KernelVariant &variant) const {
    std::string object;
    runCompiler([&](const Compiler &compiler) {
      object = compiler.compileForCpu(module, kernel, variant, settings.dumpStages);
    });
    return object;
  }

  const Settings settings;
  const DiskCache cache;
  std::mutex mutex;
  std::map<decltype(Digest::value), Entry> entries;
};

} // namespace

Digest digestOf(const Module &module) {
  DigestBuilder digest;
  digest.add(module.language).add(module.code).add(module.variables.size());
  for (const Variable &variable : module.variables)
    digest.add(variable.name).add(variable.space);
  for (const std::string &function : module.addressedFunctions)
    digest.add(function);
  return digest.finish();
}

std::unique_ptr<KernelLoader> makeCachingLoader(const Settings &settings) {
  return std::make_unique<CachingLoader>(settings);
}

} // namespace heddle::device::cpu

#include "device/cpu/KernelLoader.h"

#include "device/Demangle.h"
#include "device/cpu/BackgroundLoading.h"
#include "device/cpu/Explain.h"
#include "module/CompilerLibrary.h"
#include "support/CacheClaim.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Host.h"
#include "support/Tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <utility>

namespace heddle::device::cpu {
namespace {

using Key = decltype(Digest::value);

/// Each takes mappings, and with no cache a descriptor, of which a process has only so many.
constexpr std::size_t maxIdleEntries = 256;

Digest keyOf(const KernelSource &kernel, const KernelVariant &variant) {
  DigestBuilder key;
  key.add("kernel").add(compilerIdentity()).add(hostCpuIdentity());
  key.add(kernel.digest).add(kernel.description.name);
  key.add(variant.engine).add(variant.isa).add(variant.hugeGrid).add(variant.scheduleWarps);
  key.add(variant.partOfRange).add(variant.debug);
  const auto [memory, definedness, races, synchronization, countedWordBytes] = variant.probes;
  key.add(memory).add(definedness).add(races).add(synchronization).add(countedWordBytes);
  for (const std::uint32_t extent : variant.blockSize)
    key.add(extent);
  key.add(variant.strategy.lanes).add(variant.strategy.order).add(variant.quickFrom);
  for (const auto &[which, bits] : variant.fixed)
    key.add(which.source).add(which.bytes).add(which.place).add(bits);
  return key.finish();
}

Digest noteKeyOf(const KernelSource &kernel, const KernelVariant &variant) {
  return DigestBuilder().add("note").add(keyOf(kernel, variant)).finish();
}

class CachingLoader final : public KernelLoader {
public:
  explicit CachingLoader(const Settings &settings)
      : settings(settings), cache(settings.cacheDirectory, settings.cacheBytes) {}

  std::shared_ptr<const void> hold(const Digest &module) override {
    std::vector<std::shared_ptr<Code>> unloaded; // The linker's lock is taken after ours has gone.
    const std::scoped_lock held(mutex);
    // Tools and debuggers know code by its address.
    if (!modules.contains(module.value) && !settings.debug && toolLibrary() == nullptr)
      unloaded = takeSurplus();
    const std::shared_ptr<Code> &code = codeOf(module);
    code->lastHeld = ++holdCount;
    return code;
  }

  const abi::KernelImage &load(const KernelSource &kernel, const KernelVariant &variant) override {
    Entry &entry = obtain(kernel, variant, false);
    if (settings.explain && !entry.isExplained.exchange(true))
      explainVariant(kernel, variant, *entry.image);
    return *entry.image;
  }

  const abi::KernelImage *tryLoad(const KernelSource &kernel,
                                  const KernelVariant &variant) noexcept override {
    try {
      requireIdleLinker();
      return obtain(kernel, variant, true).image;
    } catch (const std::exception &error) {
      // Our own bug is worth a report, though the program goes on.
      if (const auto *ours = dynamic_cast<const Error *>(&error);
          ours != nullptr && ours->kind() == Error::Kind::Internal)
        std::fprintf(stderr, "%s\n", error.what());
      return nullptr;
    }
  }

  void remember(const KernelSource &kernel, const KernelVariant &variant,
                std::string_view note) override {
    cache.write(noteKeyOf(kernel, variant), note);
  }

  std::string recall(const KernelSource &kernel, const KernelVariant &variant) override {
    return cache.read(noteKeyOf(kernel, variant)).value_or("");
  }

private:
  struct Entry {
    std::mutex mutex;
    std::optional<CacheFile> file;
    std::unique_ptr<void, int (*)(void *)> library{nullptr, dlclose};
    const abi::KernelImage *image = nullptr;
    std::atomic<bool> isExplained = false;

    bool open(CacheFile candidate) {
      library.reset(dlopen(candidate.path().c_str(), RTLD_NOW | RTLD_LOCAL));
      if (library == nullptr)
        return false;
      candidate.loaded();
      file = std::move(candidate);
      image = static_cast<const abi::KernelImage *>(dlsym(library.get(), abi::imageSymbol));
      if (image == nullptr)
        internalError("a compiled kernel has no image");
      return true;
    }
  };

  /// A module's. It outlasts the module, which may be loaded again.
  struct Code {
    std::map<Key, Entry> entries;
    std::uint64_t lastHeld = 0;
  };

  // These two are for the mutex's holder.
  const std::shared_ptr<Code> &codeOf(const Digest &module) {
    std::shared_ptr<Code> &code = modules[module.value];
    return code ? code : code = std::make_shared<Code>();
  }

  /// The oldest code that nobody holds, beyond what is kept.
  std::vector<std::shared_ptr<Code>> takeSurplus() {
    std::vector<decltype(modules)::iterator> idle;
    for (auto next = modules.begin(); next != modules.end(); ++next)
      if (next->second.use_count() == 1)
        idle.push_back(next);
    std::ranges::sort(idle, std::greater(), [](auto module) { return module->second->lastHeld; });
    std::vector<std::shared_ptr<Code>> surplus;
    for (std::size_t count = 0; const auto module : idle)
      if (count += module->second->entries.size(); count > maxIdleEntries)
        surplus.push_back(std::move(modules.extract(module).mapped()));
    return surplus;
  }

  Entry &entryFor(const KernelSource &kernel, const Digest &key) {
    const std::scoped_lock held(mutex);
    return codeOf(kernel.digest)->entries[key.value];
  }

  /// From memory or from the disk. The caller holds the entry's mutex.
  bool find(Entry &entry, const Digest &key) const {
    if (entry.image == nullptr && settings.dumpStages.empty())
      if (std::optional<CacheFile> file = cache.find(key))
        entry.open(std::move(*file));
    return entry.image != nullptr;
  }

  /// A small launch takes optimised code if there is some, and code that it has compiled is
  /// optimised unless the kernel is large. So each of the two requests may serve the other.
  Entry *findCounterpart(const KernelSource &kernel, KernelVariant variant) {
    if (!variant.fixed.empty() ||
        (variant.quickFrom != 0 && variant.quickFrom != largeKernelInstructions))
      return nullptr;
    variant.quickFrom = variant.quickFrom == 0 ? largeKernelInstructions : 0;
    const Digest key = keyOf(kernel, variant);
    Entry &entry = entryFor(kernel, key);
    const std::scoped_lock held(entry.mutex);
    return find(entry, key) && entry.image->provisional == 0 ? &entry : nullptr;
  }

  Entry &obtain(const KernelSource &kernel, const KernelVariant &variant, bool isOptional) {
    if (Entry *counterpart = findCounterpart(kernel, variant))
      return *counterpart;
    const Digest key = keyOf(kernel, variant);
    Entry &entry = entryFor(kernel, key);
    const std::scoped_lock held(entry.mutex);
    if (find(entry, key))
      return entry;
    const CacheClaim claim(settings.cacheDirectory, key);
    if (find(entry, key))
      return entry;

    const std::string &name = kernel.description.name;
    std::string object;
    runCompiler([&](const Compiler &compiler) {
      object = compiler.compileForCpu(kernel.module, name, variant, settings.dumpStages);
    });
    if (isOptional)
      requireIdleLinker();
    // The cache may lie on a file system that runs no code.
    if (!entry.open(cache.store(key, object)) && !entry.open(CacheFile::inMemory(object)))
      userError(fmt::format("cannot load the code of {}: {}", demangle(name), dlerror()));
    return entry;
  }

  const Settings settings;
  const DiskCache cache;
  std::mutex mutex;
  std::map<Key, std::shared_ptr<Code>> modules;
  std::uint64_t holdCount = 0;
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

#include "api/cudacore/BoundTextures.h"

#include "api/cudacore/Textures.h"

#include <cstring>
#include <map>

namespace heddle::cuda {
namespace {

struct Binding {
  Context *context;
  std::uintptr_t contextId;
  /// While the module lives, so does the host's variable.
  std::weak_ptr<device::LoadedModule> module;
  std::string name;
  cudaResourceDesc resource;
  std::size_t offset;
  textureReference seen;

  [[nodiscard]] bool isCurrent() const { return context->id == contextId && !module.expired(); }
};

struct Bindings {
  /// Never destroyed, because exit handlers may use it.
  static Bindings &instance() {
    static auto *const bindings = new Bindings;
    return *bindings;
  }

  std::atomic<bool> isInUse = false;
  std::mutex mutex;
  /// By the device too, since each has its own copy of the variable.
  std::map<std::pair<int, const textureReference *>, Binding> textures;
};

cudaTextureDesc settingsOf(const textureReference &texture) {
  cudaTextureDesc settings{};
  std::memcpy(settings.addressMode, texture.addressMode, sizeof settings.addressMode);
  settings.filterMode = texture.filterMode;
  settings.readMode = texture.__readMode;
  settings.sRGB = texture.sRGB;
  settings.normalizedCoords = texture.normalized;
  settings.mipmapFilterMode = texture.mipmapFilterMode;
  settings.mipmapLevelBias = texture.mipmapLevelBias;
  settings.minMipmapLevelClamp = texture.minMipmapLevelClamp;
  settings.maxMipmapLevelClamp = texture.maxMipmapLevelClamp;
  return settings;
}

/// The compiler leaves out a variable that no kernel uses, and a program may bind it all the same.
void publish(device::LoadedModule &module, std::string_view name, device::Descriptor descriptor) {
  if (module.findVariable(name))
    module.bind(name, std::move(descriptor));
}

void publish(const Binding &binding, device::LoadedModule &module) {
  publish(module, binding.name,
          describeTexture(*binding.context, binding.resource, settingsOf(binding.seen), nullptr,
                          Mismatch::Refuse));
}

} // namespace

void bindTexture(Context &context, const textureReference *texture,
                 const std::optional<cudaResourceDesc> &resource, std::size_t offset) {
  const auto [module, name] = context.modules.homeOf(texture, cudaErrorInvalidTexture);
  Bindings &bindings = Bindings::instance();
  const std::scoped_lock lock(bindings.mutex);
  if (!resource) {
    publish(*module, name, nullptr);
    bindings.textures.erase({context.ordinal, texture});
    return;
  }
  Binding binding{&context, context.id, module, std::string(name), *resource, offset, *texture};
  publish(binding, *module);
  bindings.textures.insert_or_assign({context.ordinal, texture}, std::move(binding));
  bindings.isInUse = true;
}

void bindSurface(Context &context, const surfaceReference *surface,
                 const cudaResourceDesc &resource) {
  const auto [module, name] = context.modules.homeOf(surface, cudaErrorInvalidSurface);
  publish(*module, name, describeSurface(resource));
}

std::size_t alignmentOffsetOf(Context &context, const textureReference *texture) {
  static_cast<void>(context.modules.homeOf(texture, cudaErrorInvalidTexture));
  Bindings &bindings = Bindings::instance();
  const std::scoped_lock lock(bindings.mutex);
  const auto found = bindings.textures.find({context.ordinal, texture});
  require(found != bindings.textures.end() && found->second.isCurrent(),
          cudaErrorInvalidTextureBinding);
  return found->second.offset;
}

void refreshTextures(const device::LoadedModule &module) {
  Bindings &bindings = Bindings::instance();
  if (!bindings.isInUse)
    return;
  const std::scoped_lock lock(bindings.mutex);
  for (auto &[key, binding] : bindings.textures) {
    const textureReference *texture = key.second;
    const auto home = binding.module.lock();
    if (home.get() != &module || !binding.isCurrent())
      continue;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): any change counts, and it has no gaps.
    if (std::memcmp(texture, &binding.seen, sizeof binding.seen) == 0)
      continue;
    Binding changed = binding;
    changed.seen = *texture;
    publish(changed, *home);
    binding = std::move(changed);
  }
}

} // namespace heddle::cuda

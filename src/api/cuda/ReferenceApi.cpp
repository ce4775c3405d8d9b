// Texture and surface references: a module's variables, and what is bound to them. Every change
// takes effect with the next launch.

#include "api/cuda/ImageTypes.h"
#include "api/cudacore/Library.h"

#include <algorithm>
#include <map>

using namespace heddle;
using namespace heddle::cuda;
using driver::arrayOf;

namespace {

struct State {
  std::optional<cudaResourceDesc> resource;
  /// Linear memory follows it, so the format may be set before or after the address.
  const ChannelFormat *format = &ChannelFormat::of(CU_AD_FORMAT_FLOAT, 1);
  CUDA_TEXTURE_DESC settings = [] {
    CUDA_TEXTURE_DESC clamping{};
    std::ranges::fill(clamping.addressMode, CU_TR_ADDRESS_MODE_CLAMP);
    return clamping;
  }();

  /// The resource, which must be of that type.
  [[nodiscard]] const auto &bound(cudaResourceType type) const {
    require(resource && resource->resType == type);
    return resource->res;
  }
};

struct Reference {
  /// Neither is set in one that cuTexRefCreate made, which no kernel can read.
  std::weak_ptr<device::LoadedModule> module;
  std::string name;
  const std::uintptr_t id = newId();
  std::mutex mutex;
  State state;
};

using TextureTable = HandleTable<CUtexref, Reference>;

/// A variable has one handle for as long as its module is loaded.
template <typename Handle>
Handle referenceTo(CUmodule handle, const char *name, Variable::Space space) {
  static auto &mutex = *new std::mutex;
  static auto &known = *new std::map<std::pair<CUmodule, std::string>, Handle>;
  auto &table = HandleTable<Handle, Reference>::instance();

  require(name != nullptr);
  const auto library = LibraryTable::instance().find(twinCast<CUlibrary>(handle));
  const auto module = library->on(library->home).module;
  require(std::ranges::any_of(module->description().variables,
                              [&](const Variable &variable) {
                                return variable.space == space && variable.name == name;
                              }),
          cudaErrorSymbolNotFound);

  const std::scoped_lock lock(mutex);
  if (const auto found = known.find({handle, name}); found != known.end())
    return found->second;
  std::erase_if(known, [&](const auto &item) {
    return table.find(item.second)->module.expired() && table.remove(item.second);
  });
  const auto reference = std::make_shared<Reference>();
  reference->module = module;
  reference->name = name;
  return known[{handle, name}] = table.add(reference);
}

template <typename Handle, typename Body>
CUresult with(Handle handle, const Body &body) {
  return driver::inContext([&](Context &context) {
    const auto reference = HandleTable<Handle, Reference>::instance().find(handle);
    const auto module = reference->module.lock();
    require(module || reference->name.empty(), cudaErrorInvalidResourceHandle);
    const std::scoped_lock lock(reference->mutex);
    body(context, *reference, module.get());
  });
}

template <typename Handle, typename Read>
CUresult get(Handle handle, const Read &read) {
  return with(handle, [&](Context &, const Reference &reference, const device::LoadedModule *) {
    read(reference.state);
  });
}

/// What was bound may have been freed since, which is no reason to refuse a new setting.
device::Descriptor describeIfAlive(Context &context, const cudaResourceDesc &resource,
                                   const cudaTextureDesc &settings) {
  try {
    return describeTexture(context, resource, settings, nullptr, Mismatch::Ignore);
  } catch (const Refusal &) {
    return nullptr;
  }
}

enum class Change : std::uint8_t { Setting, Resource };

/// `edit` changes a copy of the state, so that a refusal loses nothing.
template <typename Edit>
CUresult set(CUtexref handle, const Edit &edit, Change change = Change::Setting) {
  return with(handle, [&](Context &context, Reference &reference, device::LoadedModule *module) {
    State state = reference.state;
    edit(state);
    const cudaTextureDesc settings = driver::toRuntime(state.settings);
    device::Descriptor descriptor;
    if (state.resource && state.resource->resType == cudaResourceTypeLinear) {
      if (const auto texels = texelsIn(*state.resource, *state.format))
        descriptor = describeIfAlive(context, *texels, settings);
    } else if (state.resource && change == Change::Resource) {
      descriptor = describeTexture(context, *state.resource, settings, nullptr, Mismatch::Ignore);
    } else if (state.resource) {
      descriptor = describeIfAlive(context, *state.resource, settings);
    }
    if (module != nullptr)
      module->bind(reference.name, std::move(descriptor));
    reference.state = state;
  });
}

template <typename Handle>
CUresult setArray(CUtexref handle, Handle array, unsigned flags) {
  return set(
      handle,
      [&](State &state) {
        requireFlags(flags, CU_TRSA_OVERRIDE_FORMAT);
        state.format = &Array::find(arrayOf(array))->format;
        state.resource = resourceOf(arrayOf(array));
      },
      Change::Resource);
}

} // namespace

CUresult cuModuleGetTexRef(CUtexref *pTexRef, CUmodule hmod, const char *name) {
  return driver::inContext([&](Context &) {
    required(pTexRef) = referenceTo<CUtexref>(hmod, name, Variable::Space::Texture);
  });
}

CUresult cuTexRefCreate(CUtexref *pTexRef) {
  return driver::inContext([&](Context &) {
    CUtexref &result = required(pTexRef);
    result = TextureTable::instance().add(std::make_shared<Reference>());
  });
}

CUresult cuTexRefDestroy(CUtexref hTexRef) {
  return driver::entry([&] {
    require(TextureTable::instance().find(hTexRef)->name.empty());
    TextureTable::instance().remove(hTexRef);
  });
}

CUresult cuTexRefSetArray(CUtexref hTexRef, CUarray hArray, unsigned flags) {
  return setArray(hTexRef, hArray, flags);
}

CUresult cuTexRefGetArray(CUarray *phArray, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    required(phArray) = twinCast<CUarray>(state.bound(cudaResourceTypeArray).array.array);
  });
}

CUresult cuTexRefSetMipmappedArray(CUtexref hTexRef, CUmipmappedArray hMipmappedArray,
                                   unsigned flags) {
  return setArray(hTexRef, hMipmappedArray, flags);
}

CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *phMipmappedArray, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    required(phMipmappedArray) =
        twinCast<CUmipmappedArray>(state.bound(cudaResourceTypeMipmappedArray).mipmap.mipmap);
  });
}

CUresult cuTexRefSetAddress(size_t *byteOffset, CUtexref hTexRef, CUdeviceptr dptr, size_t bytes) {
  return set(hTexRef, [&](State &state) {
    state.resource = linearResource(Context::current(), pointerOf(dptr), bytes, byteOffset);
  });
}

CUresult cuTexRefSetAddress2D(CUtexref hTexRef, const CUDA_ARRAY_DESCRIPTOR *desc, CUdeviceptr dptr,
                              size_t pitch) {
  return set(
      hTexRef,
      [&](State &state) {
        state.format = &ChannelFormat::of(required(desc).Format, desc->NumChannels);
        state.resource = {cudaResourceTypePitch2D,
                          {.pitch2D = {pointerOf(dptr), state.format->runtime, desc->Width,
                                       desc->Height, pitch}}};
      },
      Change::Resource);
}

CUresult cuTexRefGetAddress(CUdeviceptr *pdptr, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    const bool isPitched = state.resource && state.resource->resType == cudaResourceTypePitch2D;
    required(pdptr) = addressOf(isPitched ? state.resource->res.pitch2D.devPtr
                                          : state.bound(cudaResourceTypeLinear).linear.devPtr);
  });
}

CUresult cuTexRefSetFormat(CUtexref hTexRef, CUarray_format fmt, int numPackedComponents) {
  return set(hTexRef,
             [&](State &state) { state.format = &ChannelFormat::of(fmt, numPackedComponents); });
}

CUresult cuTexRefGetFormat(CUarray_format *pFormat, int *pNumChannels, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    if (pFormat != nullptr)
      *pFormat = state.format->driver;
    if (pNumChannels != nullptr)
      *pNumChannels = static_cast<int>(state.format->channels);
  });
}

CUresult cuTexRefSetAddressMode(CUtexref hTexRef, int dim, CUaddress_mode am) {
  return set(hTexRef, [&](State &state) {
    require(dim >= 0 && dim < 3);
    requireUpTo(am, CU_TR_ADDRESS_MODE_BORDER);
    state.settings.addressMode[dim] = am;
  });
}

CUresult cuTexRefGetAddressMode(CUaddress_mode *pam, CUtexref hTexRef, int dim) {
  return get(hTexRef, [&](const State &state) {
    require(dim >= 0 && dim < 3);
    required(pam) = state.settings.addressMode[dim];
  });
}

CUresult cuTexRefSetFilterMode(CUtexref hTexRef, CUfilter_mode fm) {
  return set(hTexRef, [&](State &state) {
    requireUpTo(fm, CU_TR_FILTER_MODE_LINEAR);
    state.settings.filterMode = fm;
  });
}

CUresult cuTexRefGetFilterMode(CUfilter_mode *pfm, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) { required(pfm) = state.settings.filterMode; });
}

CUresult cuTexRefSetMipmapFilterMode(CUtexref hTexRef, CUfilter_mode fm) {
  return set(hTexRef, [&](State &state) {
    requireUpTo(fm, CU_TR_FILTER_MODE_LINEAR);
    state.settings.mipmapFilterMode = fm;
  });
}

CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *pfm, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) { required(pfm) = state.settings.mipmapFilterMode; });
}

CUresult cuTexRefSetMipmapLevelBias(CUtexref hTexRef, float bias) {
  return set(hTexRef, [&](State &state) { state.settings.mipmapLevelBias = bias; });
}

CUresult cuTexRefGetMipmapLevelBias(float *pbias, CUtexref hTexRef) {
  return get(hTexRef,
             [&](const State &state) { required(pbias) = state.settings.mipmapLevelBias; });
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref hTexRef, float minMipmapLevelClamp,
                                     float maxMipmapLevelClamp) {
  return set(hTexRef, [&](State &state) {
    state.settings.minMipmapLevelClamp = minMipmapLevelClamp;
    state.settings.maxMipmapLevelClamp = maxMipmapLevelClamp;
  });
}

CUresult cuTexRefGetMipmapLevelClamp(float *pminMipmapLevelClamp, float *pmaxMipmapLevelClamp,
                                     CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    required(pminMipmapLevelClamp) = state.settings.minMipmapLevelClamp;
    required(pmaxMipmapLevelClamp) = state.settings.maxMipmapLevelClamp;
  });
}

CUresult cuTexRefSetMaxAnisotropy(CUtexref hTexRef, unsigned maxAniso) {
  return set(hTexRef, [&](State &state) { state.settings.maxAnisotropy = maxAniso; });
}

CUresult cuTexRefGetMaxAnisotropy(int *pmaxAniso, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    required(pmaxAniso) = static_cast<int>(state.settings.maxAnisotropy);
  });
}

CUresult cuTexRefSetBorderColor(CUtexref hTexRef, float *pBorderColor) {
  return set(hTexRef, [&](State &state) {
    std::copy_n(&required(pBorderColor), 4, state.settings.borderColor);
  });
}

CUresult cuTexRefGetBorderColor(float *pBorderColor, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) {
    std::ranges::copy(state.settings.borderColor, &required(pBorderColor));
  });
}

CUresult cuTexRefSetFlags(CUtexref hTexRef, unsigned flags) {
  return set(hTexRef, [&](State &state) { state.settings.flags = flags; });
}

CUresult cuTexRefGetFlags(unsigned *pFlags, CUtexref hTexRef) {
  return get(hTexRef, [&](const State &state) { required(pFlags) = state.settings.flags; });
}

CUresult cuModuleGetSurfRef(CUsurfref *pSurfRef, CUmodule hmod, const char *name) {
  return driver::inContext([&](Context &) {
    required(pSurfRef) = referenceTo<CUsurfref>(hmod, name, Variable::Space::Surface);
  });
}

CUresult cuSurfRefSetArray(CUsurfref hSurfRef, CUarray hArray, unsigned flags) {
  return with(hSurfRef, [&](Context &, Reference &reference, device::LoadedModule *module) {
    require(flags == 0);
    const cudaResourceDesc resource = resourceOf(arrayOf(hArray));
    module->bind(reference.name, describeSurface(resource));
    reference.state.resource = resource;
  });
}

CUresult cuSurfRefGetArray(CUarray *phArray, CUsurfref hSurfRef) {
  return get(hSurfRef, [&](const State &state) {
    required(phArray) = twinCast<CUarray>(state.bound(cudaResourceTypeArray).array.array);
  });
}

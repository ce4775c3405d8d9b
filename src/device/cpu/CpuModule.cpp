#include "device/cpu/CpuModule.h"

#include "device/Image.h"
#include "device/cpu/ModelRules.h"
#include "support/Error.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace heddle::device::cpu {
namespace {

/// A program that goes on to more shapes than this is sweeping them, and compiling costs it more
/// than general code does.
constexpr std::size_t maxSpecialisedShapes = 6;

void setImage(Bindings &bindings, std::size_t index, Descriptor descriptor) {
  const Descriptor &held = bindings.images[index] =
      descriptor ? std::move(descriptor) : describeNothing();
  bindings.variables[index] = const_cast<image::Descriptor *>(held.get());
}

bool isPartOfRange(const Launch &launch) {
  const auto isWhole = [&](unsigned axis) {
    const abi::Range &range = *launch.range;
    return range.offset[axis] == 0 && range.blockSize[axis] == launch.block[axis] &&
           range.threads[axis] == std::uint64_t{launch.grid[axis]} * launch.block[axis];
  };
  return launch.range && !(isWhole(0) && isWhole(1) && isWhole(2));
}

} // namespace

CpuKernel::Code CpuKernel::codeFor(const Launch &launch, probe::Selection probes,
                                   KernelLoader &loader, const Settings &settings, Budget &budget) {
  KernelVariant variant{.engine = settings.engine,
                        .isa = settings.isa,
                        .blockSize = launch.block,
                        .hugeGrid = std::uint64_t{launch.grid[0]} * launch.block[0] > INT32_MAX,
                        .partOfRange = isPartOfRange(launch),
                        .scheduleWarps = settings.seed.has_value(),
                        .debug = settings.debug,
                        .probes = probes,
                        .strategy = settings.strategy};
  const std::scoped_lock held(mutex);
  auto loaded = std::ranges::find(variants, variant, &Loaded::variant);
  // The few blocks at the ends of ranges come in every size.
  const bool isRemainder = launch.range && launch.range->blockSize != launch.block;
  if (loaded == variants.end() && (isRemainder || variants.size() >= maxSpecialisedShapes)) {
    const bool isLinear = launch.block[1] == 1 && launch.block[2] == 1;
    variant.blockSize = isLinear ? Shape{0, 1, 1} : Shape{0, 0, 0};
    loaded = std::ranges::find(variants, variant, &Loaded::variant);
  }
  // The product of all six could overflow.
  const std::uint64_t blocks = std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  const std::uint64_t threads = std::min<std::uint64_t>(blocks, UINT32_MAX) * launch.block[0] *
                                launch.block[1] * launch.block[2];
  try {
    if (loaded == variants.end()) {
      const KernelSource source{owner.description(), owner.digest(), ownDescription};
      if (!code)
        code = loader.hold(owner.digest());
      loaded = variants.insert(loaded, {variant, nullptr});
      loaded->tuner = std::make_unique<Tuner>(source, variant, threads, loader, settings, budget);
    }
    if (Tuner *tuner = loaded->tuner.get())
      return {tuner->generalImage(threads), tuner->isActive() ? tuner : nullptr};
  } catch (const Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const std::bad_alloc &) {
    if (loaded != variants.end() && !loaded->tuner)
      variants.erase(loaded);
    throw;
  }
  throw Failure(Status::CompileFailed);
}

void CpuKernel::requireFeatures(const models::Model &model, const Settings &settings) {
  const std::scoped_lock held(mutex);
  try {
    if (!hasFeatures)
      hasFeatures =
          hasFeaturesFor(model, {owner.description(), owner.digest(), ownDescription}, settings);
  } catch (const Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    hasFeatures = false;
  }
  if (hasFeatures == false)
    throw Failure(Status::CompileFailed);
}

CpuModule::CpuModule(Module description, std::span<const HostVariable> hostVariables,
                     CpuMemory &memory)
    : module(std::move(description)), memory(memory), addresses(module.variables.size()),
      isBorrowed(addresses.size()) {
  for (const KernelDescription &kernel : module.kernels)
    kernelsByName.emplace(kernel.name, &kernels.emplace_back(*this, kernel));

  for (std::size_t index = 0; index < module.variables.size(); ++index) {
    const Variable &variable = module.variables[index];
    if (!variable.hasValidLayout() || !variable.hasValidRelocations(module.variables.size()))
      throw Failure(Status::InvalidModule);
    variablesByName.emplace(variable.name, index);
  }
  for (const HostVariable &host : hostVariables) {
    const auto found = variablesByName.find(host.name);
    if (found == variablesByName.end() ||
        module.variables[found->second].space != Variable::Space::Managed)
      throw Failure(Status::InvalidModule);
    addresses[found->second] = host.address;
    isBorrowed[found->second] = host.isBorrowed;
  }
  constantRange = place(true);
  globalRange = place(false);
  initialise();
  for (std::size_t index = 0; index < addresses.size(); ++index)
    if (!isBorrowed[index])
      memory.publish(allocationOf(index));
}

CpuModule::~CpuModule() {
  for (const void *address : addresses)
    memory.withdraw(address);
}

std::span<std::byte> CpuModule::place(bool constant) {
  std::vector<std::pair<std::size_t, std::size_t>> offsets;
  std::size_t bytes = 0;
  std::size_t strictest = 1;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const Variable &variable = module.variables[index];
    if (addresses[index] != nullptr || (variable.space == Variable::Space::Constant) != constant)
      continue;
    if (variable.size > memory.usage().total)
      throw Failure(Status::OutOfMemory);
    // Programs count on a global array being aligned as an allocation is.
    const std::size_t alignment =
        std::max<std::size_t>(variable.alignment, constant ? 1 : Memory::alignment);
    strictest = std::max(strictest, alignment);
    offsets.emplace_back(index, roundUp(bytes, alignment));
    bytes = offsets.back().second + std::max<std::size_t>(variable.size, 1);
  }
  if (offsets.empty())
    return {};
  std::byte *base =
      alignUp(storage.emplace_back(memory.takeStorage(bytes + strictest - 1)).get(), strictest);
  for (const auto &[index, offset] : offsets)
    addresses[index] = base + offset;
  return {base, bytes};
}

void CpuModule::initialise() {
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    if (isBorrowed[index])
      continue;
    const Variable &variable = module.variables[index];
    const std::span bytes(static_cast<std::byte *>(addresses[index]), variable.size);
    std::memcpy(bytes.data(), variable.initialBytes.data(), variable.initialBytes.size());
    const std::span rest = bytes.subspan(variable.initialBytes.size());
    if (contains(globalRange, bytes.data()))
      Mapping::zero(rest);
    else
      std::memset(rest.data(), 0, rest.size());

    for (const Relocation &relocation : variable.relocations) {
      const std::uint64_t address =
          reinterpret_cast<std::uintptr_t>(addresses[relocation.target]) + relocation.addend;
      std::memcpy(&bytes[relocation.offset], &address, sizeof address);
    }
  }

  auto unbound = std::make_shared<Bindings>(Bindings{addresses, {}});
  for (std::size_t index = 0; index < addresses.size(); ++index)
    if (module.variables[index].isImage())
      setImage(*unbound, index, nullptr);
  const std::scoped_lock held(bindingsMutex);
  currentBindings = std::move(unbound);
}

void CpuModule::bind(std::string_view name, Descriptor descriptor) {
  const auto found = variablesByName.find(name);
  if (found == variablesByName.end() || !module.variables[found->second].isImage())
    throw Failure(Status::InvalidValue);
  const std::scoped_lock held(bindingsMutex);
  auto changed = std::make_shared<Bindings>(*currentBindings);
  setImage(*changed, found->second, std::move(descriptor));
  currentBindings = std::move(changed);
}

std::shared_ptr<const Bindings> CpuModule::bindings() const {
  const std::scoped_lock held(bindingsMutex);
  return currentBindings;
}

std::unique_ptr<GridBarrier> CpuModule::makeGridBarrier(const Bindings &bound) const {
  auto barrier = std::make_unique<GridBarrier>();
  barrier->variables = bound.variables;
  if (const auto found = variablesByName.find(GridBarrier::variableName);
      found != variablesByName.end())
    barrier->variables[found->second] = &barrier->state;
  return barrier;
}

Kernel *CpuModule::findKernel(std::string_view name) {
  const auto found = kernelsByName.find(name);
  return found == kernelsByName.end() ? nullptr : found->second;
}

std::optional<Allocation> CpuModule::findVariable(std::string_view name) const {
  const auto found = variablesByName.find(name);
  if (found == variablesByName.end())
    return std::nullopt;
  return allocationOf(found->second);
}

Allocation CpuModule::allocationOf(std::size_t index) const {
  const Variable &variable = module.variables[index];
  return {.base = static_cast<std::byte *>(addresses[index]),
          .size = variable.size,
          .kind =
              variable.space == Variable::Space::Managed ? MemoryKind::Managed : MemoryKind::Device,
          .isVariable = true};
}

const Digest &CpuModule::digest() {
  std::call_once(digestOnce, [&] { ownDigest = digestOf(module); });
  return ownDigest;
}

} // namespace heddle::device::cpu

#include "device/nvidia/GpuModule.h"

#include "device/cpu/GridBarrier.h"
#include "device/nvidia/NvidiaDevice.h"
#include "module/CompilerLibrary.h"
#include "module/Container.h"
#include "module/PtxSymbols.h"

#include <algorithm>
#include <utility>

namespace heddle::device::nvidia {
namespace {

std::string ptxOf(const Module &module) {
  return compileOnce("ptx-for-device", writeContainer(module),
                     [&](const Compiler &compiler) { return compiler.emitPtxForDevice(module); });
}

} // namespace

void GpuKernel::attach(CUmodule loaded) {
  Gpu &gpu = module.device.gpu;
  gpu.call(&Driver::cuModuleGetFunction, &function, loaded,
           ptxSymbolOf(ownDescription.name).c_str());
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    gpu.call(&Driver::cuFuncGetAttribute, &value, which, function);
    return static_cast<unsigned>(value);
  };
  const Properties &properties = module.device.properties();
  if (const unsigned most = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
      most < properties.maxThreadsPerBlock)
    ownDescription.maxThreadsPerBlock = most;
  maxDynamicSharedBytes =
      properties.maxSharedBytesPerBlock - attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  allowedSharedBytes = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

void GpuKernel::allow(std::size_t dynamicSharedBytes) const {
  if (dynamicSharedBytes <= allowedSharedBytes)
    return;
  module.device.gpu.call(&Driver::cuFuncSetAttribute, function,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                         static_cast<int>(maxDynamicSharedBytes));
  allowedSharedBytes = maxDynamicSharedBytes;
}

unsigned GpuKernel::residentBlocks(unsigned threads, std::size_t dynamicSharedBytes) const {
  allow(dynamicSharedBytes);
  int blocks = 0;
  module.device.gpu.call(&Driver::cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function,
                         static_cast<int>(threads), dynamicSharedBytes);
  return blocks;
}

void GpuKernel::issue(CUstream stream, const Launch &launch, const Bindings &bindings) const {
  const auto [x, y, z] = launch.grid;
  const auto [width, height, depth] = launch.block;
  abi::Range range = launch.range.value_or(abi::Range{
      .offset = {},
      .threads = {std::uint64_t{x} * width, std::uint64_t{y} * height, std::uint64_t{z} * depth},
      .blocks = {x, y, z},
      .firstBlock = {},
      .blockSize = launch.block,
      .dimensions = 3});
  // The driver reads as many as the kernel takes.
  std::vector<void *> parameters;
  parameters.reserve(ownDescription.parameters.size() + 1);
  for (const Parameter &parameter : ownDescription.parameters)
    parameters.push_back(const_cast<std::byte *>(launch.arguments.data()) + parameter.offset);
  parameters.push_back(&range);

  Gpu &gpu = module.device.gpu;
  allow(launch.dynamicSharedBytes);
  const auto start = [&] {
    if (launch.cooperative)
      gpu.call(&Driver::cuLaunchCooperativeKernel, function, x, y, z, width, height, depth,
               launch.dynamicSharedBytes, stream, parameters.data());
    else
      gpu.call(&Driver::cuLaunchKernel, function, x, y, z, width, height, depth,
               launch.dynamicSharedBytes, stream, parameters.data(), nullptr);
  };
  if (launch.cooperative || bindings)
    module.inTurn(stream, launch.cooperative, bindings, start);
  else
    start();
}

GpuModule::GpuModule(NvidiaDevice &device, Module description,
                     std::span<const HostVariable> hostVariables)
    : device(device), module(std::move(description)), ptx(ptxOf(module)),
      places(module.variables.size()) {
  for (KernelDescription &kernel : module.kernels)
    kernelsByName.emplace(kernel.name, &kernels.emplace_back(*this, kernel));
  for (std::size_t index = 0; const Variable &variable : module.variables) {
    if (!variable.hasValidLayout() || !variable.hasValidRelocations(places.size()))
      throw Failure(Status::InvalidModule);
    variablesByName.emplace(variable.name, index++);
  }
  for (const HostVariable &host : hostVariables) {
    const std::optional<std::size_t> index = indexOf(host.name);
    if (!index || module.variables[*index].space != Variable::Space::Managed)
      throw Failure(Status::InvalidModule);
    places[*index].hostStorage = host.address;
  }
  load();
}

GpuModule::~GpuModule() {
  // Its kernels may still be running.
  if (Gpu &gpu = device.gpu; gpu.hasContext() && !gpu.health.isForked())
    gpu.attempt(&Driver::cuCtxSynchronize);
}

void GpuModule::loadCode() {
  Gpu &gpu = device.gpu;
  std::string log(std::size_t{16} << 10, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(log.size() - 1)};
  CUmodule handle = nullptr;
  const CUresult result = gpu.attempt(&Driver::cuModuleLoadDataEx, &handle, ptx.c_str(),
                                      options.size(), options.data(), values.data());
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    unsupported("a kernel with over 4,096 bytes of arguments, on a driver for CUDA 12.0",
                "install a later driver");
  if (result == CUDA_ERROR_INVALID_PTX || (result != CUDA_SUCCESS && log.front() != '\0'))
    userError(fmt::format("NVIDIA's driver refuses the module's PTX: {}", log.c_str()));
  gpu.check(result);
  if (ptx.find("vprintf") != std::string::npos)
    gpu.mayPrint = true;
  loaded = gpu.own(handle, &Driver::cuModuleUnload);
}

void GpuModule::load() {
  turnEnd = nullptr;
  inUse.clear();
  loadCode();
  // Now, because the driver may wait for the whole GPU when it first meets a function.
  for (GpuKernel &kernel : kernels)
    kernel.attach(loaded.get());
  for (std::size_t index = 0; index < places.size(); ++index)
    place(module.variables[index], places[index]);
  if (std::ranges::any_of(module.variables, &Variable::isImage)) {
    const Descriptor nothing = device.mirror(*describeNothing());
    auto unbound = std::make_shared<std::vector<Descriptor>>();
    for (const Variable &variable : module.variables)
      unbound->push_back(variable.isImage() ? nothing : nullptr);
    const std::scoped_lock held(bindingMutex);
    bound = std::move(unbound);
  }

  for (std::size_t index = 0; index < places.size(); ++index)
    for (const Relocation &relocation : module.variables[index].relocations)
      if (isLeftToRuntime(module, index, relocation)) {
        const CUdeviceptr address =
            numberOf(places[relocation.target].allocation.base) + relocation.addend;
        device.copyNow(places[index].allocation.base + relocation.offset, &address, sizeof address);
      }
}

std::shared_ptr<std::byte> GpuModule::storageOfManaged(const Variable &variable,
                                                       void *hostStorage) {
  if (hostStorage == nullptr)
    return device.ownMemory.take(std::max<std::size_t>(variable.size, 1), MemoryKind::Managed);
  try {
    return device.ownMemory.pin(hostStorage, variable.size);
  } catch (const Failure &failure) {
    // A driver that counts in pages has taken these with a neighbour.
    if (failure.status() != Status::AlreadyRegistered)
      throw;
    return {std::shared_ptr<void>(), static_cast<std::byte *>(hostStorage)};
  }
}

void GpuModule::place(const Variable &variable, Place &place) {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  device.gpu.call(&Driver::cuModuleGetGlobal, &address, &bytes, loaded.get(),
                  ptxSymbolOf(variable.name).c_str());
  place.symbol = reinterpret_cast<std::byte *>(address);
  place.allocation = {.base = place.symbol, .size = variable.size, .isVariable = true};

  std::shared_ptr<std::byte> storage;
  if (variable.isImage()) {
    place.allocation.size = bytes;
  } else if (isIndirect(variable)) {
    storage = storageOfManaged(variable, place.hostStorage);
    std::memset(storage.get(), 0, variable.size);
    std::memcpy(storage.get(), variable.initialBytes.data(), variable.initialBytes.size());
    place.allocation.base = storage.get();
    place.allocation.kind = MemoryKind::Managed;
    device.copyNow(place.symbol, static_cast<const void *>(&place.allocation.base), sizeof(void *));
  }
  place.publication = device.ownMemory.publish(place.allocation, std::move(storage));
}

std::optional<std::size_t> GpuModule::indexOf(std::string_view name) const {
  const auto found = variablesByName.find(name);
  return found != variablesByName.end() ? std::optional(found->second) : std::nullopt;
}

Kernel *GpuModule::findKernel(std::string_view name) {
  const auto found = kernelsByName.find(name);
  return found != kernelsByName.end() ? found->second : nullptr;
}

std::optional<Allocation> GpuModule::findVariable(std::string_view name) const {
  const std::optional<std::size_t> index = indexOf(name);
  return index ? std::optional(places[*index].allocation) : std::nullopt;
}

void GpuModule::bind(std::string_view name, Descriptor descriptor) {
  const std::optional<std::size_t> index = indexOf(name);
  if (!index || !module.variables[*index].isImage())
    throw Failure(Status::InvalidValue);
  Descriptor mirrored = device.mirror(*(descriptor ? descriptor : describeNothing()));
  Bindings before; // Freeing may wait for the GPU, so it goes after the lock.
  const std::scoped_lock held(bindingMutex);
  auto changed = std::make_shared<std::vector<Descriptor>>(*bound);
  (*changed)[*index] = std::move(mirrored);
  before = std::exchange(bound, std::move(changed));
}

Bindings GpuModule::bindings() const {
  const std::scoped_lock held(bindingMutex);
  return bound;
}

void GpuModule::showImages(CUstream stream, const Bindings &wanted) {
  Gpu &gpu = device.gpu;
  const Bindings shown = inUse.empty() ? nullptr : inUse.back();
  if (wanted == shown)
    return;
  if (!turnEnd || gpu.isReady(gpu.attempt(&Driver::cuEventQuery, turnEnd.get())))
    inUse.clear();
  inUse.push_back(wanted);
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Descriptor &image = (*wanted)[index];
    if (!image || (shown && image == (*shown)[index]))
      continue;
    // Unlike a copy from the host, these never wait for the stream.
    for (const unsigned half : {0, 1})
      gpu.call(&Driver::cuMemsetD32Async, numberOf(places[index].symbol) + (half * 4UL),
               static_cast<unsigned>(numberOf(image.get()) >> (half * 32)), 1, stream);
  }
}

void GpuModule::inTurn(CUstream stream, bool isCooperative, const Bindings &wanted,
                       const std::function<void()> &issue) {
  // The module has one copy of each of these, so the launches that use them run one at a time.
  const std::optional<Allocation> barrier =
      isCooperative ? findVariable(cpu::GridBarrier::variableName) : std::nullopt;
  Gpu &gpu = device.gpu;
  const std::scoped_lock held(turnMutex);
  if (turnEnd)
    gpu.call(&Driver::cuStreamWaitEvent, stream, turnEnd.get(), 0);
  showImages(stream, wanted);
  if (barrier)
    gpu.call(&Driver::cuMemsetD32Async,
             numberOf(barrier->base) + offsetof(cpu::GridBarrier::State, cooperative), 1, 1,
             stream);
  const auto end = [&] {
    if (barrier)
      gpu.call(&Driver::cuMemsetD8Async, numberOf(barrier->base), 0, barrier->size, stream);
    turnEnd = gpu.record(stream);
  };
  try {
    issue();
  } catch (const Failure &) {
    end();
    throw;
  }
  end();
}

} // namespace heddle::device::nvidia

#include "api/cudacore/Modules.h"

#include "api/cudacore/Library.h"

#include <algorithm>
#include <unordered_set>

namespace heddle::cuda {

bool hasManagedVariables(const Module &module) {
  return std::ranges::any_of(module.variables, [](const Variable &variable) {
    return variable.space == Variable::Space::Managed;
  });
}

std::shared_ptr<Function> Function::create(device::Device &device,
                                           std::shared_ptr<device::LoadedModule> module,
                                           device::Kernel &kernel) {
  auto function = std::make_shared<Function>();
  function->device = &device;
  function->module = std::move(module);
  function->kernel = &kernel;
  const std::size_t allowed = device.properties().defaultSharedBytesPerBlock;
  const std::size_t taken = kernel.description().staticSharedBytes;
  function->maxDynamicSharedBytes = allowed - std::min(allowed, taken);
  static_cast<void>(FunctionTable::instance().add(function));
  return function;
}

std::shared_ptr<Function> Modules::function(const void *stub) {
  std::unique_lock lock(mutex);
  if (const auto found = functions.find(stub); found != functions.end())
    return found->second;
  if (auto found = FunctionTable::instance().tryFind(
          static_cast<cudaFunction_t>(const_cast<void *>(stub)))) {
    if (found->device == &device)
      return found;
    lock.unlock();
    if (found->stub != nullptr)
      return function(found->stub);
    return LibraryTable::instance()
        .find(reinterpret_cast<cudaLibrary_t>(found->library))
        ->function(found->description().name.c_str(), device);
  }

  const auto symbol = Registry::instance().findKernel(stub);
  require(symbol.has_value(), cudaErrorInvalidDeviceFunction);
  const auto &module = moduleOf(*symbol->program);
  device::Kernel *kernel = module->findKernel(symbol->name);
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  symbol->program->watchForExit();

  auto function = Function::create(device, module, *kernel);
  function->stub = stub;
  functions.emplace(stub, function);
  return function;
}

device::Allocation Modules::variable(const void *shadow) {
  const auto symbol = Registry::instance().findVariable(shadow);
  require(symbol.has_value(), cudaErrorInvalidSymbol);
  const std::scoped_lock lock(mutex);
  const auto variable = moduleOf(*symbol->program)->findVariable(symbol->name);
  require(variable.has_value(), cudaErrorInvalidSymbol);
  return *variable;
}

std::pair<std::shared_ptr<device::LoadedModule>, std::string_view>
Modules::homeOf(const void *shadow, cudaError_t error) {
  const auto symbol = Registry::instance().findVariable(shadow);
  require(symbol.has_value(), error);
  const std::scoped_lock lock(mutex);
  return {moduleOf(*symbol->program), symbol->name};
}

void Modules::load(Program &program, Module module) {
  const std::scoped_lock lock(mutex);
  if (!modules.contains(&program))
    add(program, std::move(module));
}

std::shared_ptr<device::LoadedModule> Modules::unload(const Program &program) {
  const std::scoped_lock lock(mutex);
  auto node = modules.extract(&program);
  if (node.empty())
    return nullptr;
  for (const auto &kernel : program.kernels) {
    const auto found = functions.find(kernel.address);
    if (found != functions.end() && found->second->module == node.mapped()) {
      FunctionTable::instance().remove(found->second->handle());
      functions.erase(found);
    }
  }
  return std::move(node.mapped());
}

void Modules::resetAttributes() {
  const std::scoped_lock lock(mutex);
  for (const auto &[stub, function] : functions)
    FunctionTable::instance().remove(function->handle());
  functions.clear();
}

const std::shared_ptr<device::LoadedModule> &Modules::moduleOf(Program &program) {
  const auto found = modules.find(&program);
  return found != modules.end() ? found->second : add(program, program.read());
}

const std::shared_ptr<device::LoadedModule> &Modules::add(Program &program, Module module) {
  // Host code reads and writes a managed variable's shadow, so that has to be its storage.
  // The first device has had it since the program was registered, and the others borrow it.
  std::unordered_set<std::string_view> managed;
  for (const Variable &variable : module.variables)
    if (variable.space == Variable::Space::Managed)
      managed.insert(variable.name);
  std::vector<device::HostVariable> storage;
  for (const auto &[address, name] : program.variables)
    if (managed.contains(name))
      storage.push_back({.name = name, .address = address, .isBorrowed = ordinal != 0});

  auto loaded = device.load(std::move(module), storage);
  program.wasLoaded = true;
  return modules.emplace(&program, std::move(loaded)).first->second;
}

} // namespace heddle::cuda
